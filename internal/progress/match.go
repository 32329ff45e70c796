package progress

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// match gives each row its state and its copy.
func (s *Status) match(groups []*group) {
	for _, g := range groups {
		s.markPast(g)
	}
	s.markRoundTrips(groups)
	lost := make([][]int, len(groups))
	for i, g := range groups {
		lost[i] = s.confirm(g)
	}
	current := s.currentWave()
	for i, g := range groups {
		end := s.holders(g)
		for _, row := range g.rows {
			if move := s.plan.Moves[row]; s.States[row] == Left && len(end[move.From]) > 0 {
				s.Copies[row] = end.move(move.From, move.To, s.Copies[row])
			}
		}
		s.correct(g, end, lost[i], current)
	}
}

// markPast marks as done the fewest moves that let all the others run. One move cannot be judged
// alone, as later ones may refill its source and empty its target. But a move that cannot run is
// past, and so is each earlier move of its group that shares a machine with it.
func (s *Status) markPast(g *group) {
	reached := map[string]int{} // by machine: the last wave in which a past move touches it
	underWay, byID := s.firstUnderWay(g), s.pastByID(g)
	for again := true; again; {
		again = false
		held, pending := s.holders(g), map[string]int{} // by machine: the first wave that is taken for left
		for _, row := range g.rows {
			move := s.plan.Moves[row]
			if s.States[row] == Done {
				continue
			}
			runs := row != underWay && !byID[row] && len(held[move.From]) > 0 && len(held[move.To]) == 0 && move.Wave >= max(reached[move.From], reached[move.To])
			if runs {
				held.move(move.From, move.To, NoCopy)
			} else {
				s.States[row] = Done
			}
			for _, machine := range []string{move.From, move.To} {
				if runs {
					pending[machine] = cmp.Or(pending[machine], move.Wave)
				} else if machine != "" {
					reached[machine] = max(reached[machine], move.Wave)
					again = again || 0 < pending[machine] && pending[machine] < move.Wave
				}
			}
			if again {
				break
			}
		}
	}
}

// pastByID returns the rows that have brought the shards of their ids to where those are. Only that
// tells whether copies have traded machines. It returns none if some id is off its path, as the ids
// have then been given out anew.
func (s *Status) pastByID(g *group) map[int]bool {
	past, reached := map[int]bool{}, map[model.ShardID]bool{}
	for _, row := range g.rows {
		shard, move := s.Copies[row], s.plan.Moves[row]
		if shard == NoCopy {
			return nil
		}
		past[row] = !reached[shard] && s.destination(shard) != move.From
		reached[shard] = !past[row] || s.destination(shard) == move.To
	}
	if slices.ContainsFunc(g.rows, func(row int) bool { return !reached[s.Copies[row]] }) {
		return nil
	}
	return past
}

// firstUnderWay returns the group's first row that a copy in flight is making, or -1. Only that
// tells a copy on its way back from one that has not set out.
func (s *Status) firstUnderWay(g *group) int {
	for _, row := range g.rows {
		for _, shard := range g.copies {
			flight, moving := s.flights[shard]
			if move := s.plan.Moves[row]; moving && MachineID(s.Problem, flight.From) == move.From && MachineID(s.Problem, flight.To) == move.To {
				return row
			}
		}
	}
	return -1
}

// markRoundTrips decides on moves that bring their shards back to where they are, which look the
// same before and after. They only make room for others, so they are done once the earlier waves are.
func (s *Status) markRoundTrips(groups []*group) {
	if !slices.Contains(s.States, Done) {
		return
	}
	var trips [][]int
	firstLeft := model.MaxWaves
	for _, g := range groups {
		open := map[model.ShardID][]int{} // the rows left that have not brought their shard back
		for _, row := range g.rows {
			shard := s.Copies[row]
			if s.States[row] != Left {
				continue
			}
			open[shard] = append(open[shard], row)
			if to := s.plan.Moves[row].To; shard != NoCopy && s.destination(shard) == to && s.plan.Moves[open[shard][0]].From == to {
				trips = append(trips, open[shard])
				delete(open, shard)
			}
		}
		for _, rows := range open {
			firstLeft = min(firstLeft, s.plan.Moves[rows[0]].Wave)
		}
	}
	for _, trip := range trips {
		if s.plan.Moves[trip[len(trip)-1]].Wave <= firstLeft {
			for _, row := range trip {
				s.States[row] = Done
			}
		}
	}
}

// confirm undoes the past moves, last first, to see that each has brought a copy to its target. It
// returns the rows that have not, although they are needed: their copies are lost to the plan.
func (s *Status) confirm(g *group) (lost []int) {
	held, undone, planned := s.holders(g), map[model.ShardID]bool{}, len(g.goal)
	for _, row := range slices.Backward(g.rows) {
		move, named := s.plan.Moves[row], s.Copies[row]
		switch arrived := len(held[move.To]) > 0; {
		case s.States[row] == Left:
		case arrived && move.From != "" && slices.Contains(held[move.From], named) && !s.options.Correct:
			s.States[row] = Left // another replica has taken its place, as Verify will say
		case arrived:
			shard := held.move(move.To, move.From, named)
			if _, moving := s.flights[shard]; moving && !undone[shard] {
				s.States[row] = Running
			}
			s.Copies[row], undone[shard] = shard, true
		default:
			s.States[row], s.Copies[row] = Gone, NoCopy
			deleted := len(g.copies) < planned || planned == 0 && named == NoCopy
			placedByCluster := s.options.Age == Newer && (move.From == "" || s.drained(move.From))
			if deleted || placedByCluster {
				g.goal = slices.DeleteFunc(g.goal, func(machine string) bool { return machine == move.To })
			} else {
				lost = append(lost, row)
			}
		}
	}
	return lost
}
