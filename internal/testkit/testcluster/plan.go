package testcluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

// Machine returns the machine of p with that id.
func Machine(p *model.Problem, id string) model.MachineID {
	m, found := p.FindMachine(id)
	if !found {
		panic("testcluster: no machine " + id)
	}
	return m
}

// Shard returns the shard of p with that id.
func Shard(p *model.Problem, id string) model.ShardID {
	s, found := p.FindShard(id)
	if !found {
		panic("testcluster: no shard " + id)
	}
	return s
}

// Plan builds a plan from a line such as "A2>B A3>C; D1>A", where a semicolon ends a wave and
// each shard leaves from where the earlier waves put it. It returns the machines named.
func Plan(p *model.Problem, text string, returned ...string) *model.Plan {
	plan := &model.Plan{}
	for moves := range strings.SplitSeq(text, ";") {
		var wave []model.Move
		at := plan.Placement(p)
		for move := range strings.FieldsSeq(moves) {
			shard, to, _ := strings.Cut(move, ">")
			s := Shard(p, shard)
			wave = append(wave, model.Move{Shard: s, From: at[s], To: Machine(p, to)})
		}
		if len(wave) > 0 {
			slices.SortStableFunc(wave, func(a, b model.Move) int { return cmp.Compare(a.Shard, b.Shard) })
			plan.Waves = append(plan.Waves, wave)
		}
	}
	for _, id := range returned {
		plan.Returned = append(plan.Returned, Machine(p, id))
	}
	slices.Sort(plan.Returned)
	return plan
}

// FormatPlan writes the moves of a plan as Plan reads them.
func FormatPlan(p *model.Problem, plan *model.Plan) string {
	var waves []string
	for _, wave := range plan.Waves {
		var moves []string
		for _, move := range wave {
			moves = append(moves, p.ShardName(move.Shard)+">"+p.MachineName(move.To))
		}
		waves = append(waves, strings.Join(moves, " "))
	}
	return strings.Join(waves, "; ")
}
