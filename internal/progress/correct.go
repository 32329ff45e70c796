package progress

import (
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// correct pairs the copies that would end off the plan with the machines that would lack one. end
// is where the moves left put them. A lost row that no corrective move replaces is a fault.
func (s *Status) correct(g *group, end holders, lost []int, currentWave int) {
	var strays []Move
	shards := map[string]model.ShardID{}
	for machine, copies := range end {
		if machine != "" && len(copies) > 0 && !slices.Contains(g.goal, machine) {
			strays, shards[machine] = append(strays, Move{Shard: s.Problem.Shards[copies[0]].ID, From: machine}), copies[0]
		}
	}
	slices.SortFunc(strays, func(a, b Move) int { return strings.Compare(a.From, b.From) })
	zone := func(machine string) model.ZoneID { return s.Problem.Machines[s.machines[machine]].Zone }
	replaced := map[string]bool{} // by the plan's shard id, which all hops of a copy share
	for _, to := range g.goal {
		if _, known := s.machines[to]; !known || to == "" || s.drained(to) || len(end[to]) > 0 || len(strays) == 0 {
			continue
		}
		i := max(0, slices.IndexFunc(strays, func(stray Move) bool { return zone(stray.From) == zone(to) }))
		move := Move{currentWave, strays[i].Shard, strays[i].From, to}
		strays = slices.Delete(strays, i, i+1)
		s.Strays++
		if !s.options.Correct {
			continue
		}
		for _, row := range g.rows {
			// The plan has made room on the target, and cleared it of other replicas, only by then.
			if planned := s.plan.Moves[row]; planned.To == to && slices.Contains(lost, row) {
				move.Wave, replaced[planned.Shard] = max(move.Wave, planned.Wave), true
			}
		}
		s.Corrective = append(s.Corrective, move)
		s.resolve(move, shards[move.From])
	}
	for _, row := range lost {
		if move := s.plan.Moves[row]; !replaced[move.Shard] {
			s.States[row] = Left
			s.reportLost(g, move)
		}
	}
}

func (s *Status) reportLost(g *group, move Move) {
	places := make([]string, len(g.copies))
	for i, shard := range g.copies {
		places[i] = placeName(s.destination(shard))
	}
	subject := "is"
	if len(places) > 1 {
		subject = "its group is"
	}
	s.faultf(move.Wave, constraints.Violation{Shard: move.Shard, Group: g.group}, "shard %s is to leave %s for %s, but %s on %s",
		model.Printable(move.Shard), placeName(move.From), placeName(move.To), subject, strings.Join(places, ", "))
}
