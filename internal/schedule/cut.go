package schedule

import (
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Cut returns the plan and its schedule without the moves that end after that many seconds. Where half
// of a swap would overload a machine, it is left out too. Verify both: they may miss the quota or a
// count range.
func (s *Schedule) Cut(limits *constraints.Limits, plan *model.Plan, network *model.Network, seconds float64) (model.Plan, *Schedule) {
	r, drop := newRows(plan), make([]bool, len(s.Moves))
	for row, end := range s.End {
		drop[row] = end > seconds
	}
	for vital := s.vital(plan); r.dropOverloads(limits, drop, vital); {
		for row := range drop {
			drop[row] = drop[row] || slices.ContainsFunc(s.Needs(row), func(need int32) bool { return drop[need] })
		}
	}
	cut := model.Plan{Waves: make([][]model.Move, len(plan.Waves)), Returned: plan.Returned}
	kept, renumbered := &Schedule{Graph: &Graph{needs: lists{starts: []int32{0}}}}, make([]int32, len(drop))
	for row, move := range s.Moves {
		if drop[row] {
			continue
		}
		renumbered[row] = int32(len(kept.Moves))
		for _, need := range s.Needs(row) {
			kept.needs.values = append(kept.needs.values, renumbered[need])
		}
		kept.needs.starts = append(kept.needs.starts, int32(len(kept.needs.values)))
		kept.Moves, kept.Start, kept.End = append(kept.Moves, move), append(kept.Start, s.Start[row]), append(kept.End, s.End[row])
		kept.Duration, cut.Waves[r.waves[row]] = max(kept.Duration, s.End[row]), append(cut.Waves[r.waves[row]], move)
	}
	cut.Waves = slices.DeleteFunc(cut.Waves, func(wave []model.Move) bool { return len(wave) == 0 })
	kept.Bottleneck = newRoutes(limits.Problem, kept.Moves, network).bottleneck()
	return cut, kept
}

// vital marks the moves that empty a returned machine, and all that those need.
func (g *Graph) vital(plan *model.Plan) []bool {
	vital := make([]bool, len(g.Moves))
	for row, move := range slices.Backward(g.Moves) {
		if _, returned := slices.BinarySearch(plan.Returned, move.From); returned || vital[row] {
			vital[row] = true
			for _, need := range g.Needs(row) {
				vital[need] = true
			}
		}
	}
	return vital
}

// dropOverloads drops an arrival wherever a wave of the moves that are left ends over a limit, and
// reports whether it dropped any.
func (r rows) dropOverloads(limits *constraints.Limits, drop, vital []bool) (dropped bool) {
	p := limits.Problem
	after := p.Loads(p.Homes())
	for first, end := 0, 0; first < len(r.moves); first = end {
		before := after.Clone()
		for ; end < len(r.moves) && r.waves[end] == r.waves[first]; end++ {
			if move := r.moves[end]; !drop[end] {
				after.Add(int(move.To), p.Demand.Row(int(move.Shard)))
				if move.From != model.Unassigned {
					after.Subtract(int(move.From), p.Demand.Row(int(move.Shard)))
				}
			}
		}
		for row := first; row < end; row++ {
			move := r.moves[row]
			for resource, amount := range p.Demand.Row(int(move.Shard)) {
				was, is := before.Row(int(move.To))[resource], after.Row(int(move.To))[resource]
				if !drop[row] && !vital[row] && amount > 0 && !limits.Fits(move.To, resource, was, 0, is) {
					drop[row], dropped = true, true
					after.Subtract(int(move.To), p.Demand.Row(int(move.Shard)))
				}
			}
		}
	}
	return dropped
}

// returnsFirst makes the moves that empty a returned machine the most urgent. A plan cannot be cut
// short before they have ended.
func (r rows) returnsFirst(urgency []float64, plan *model.Plan) {
	for row, move := range r.moves {
		if _, returned := slices.BinarySearch(plan.Returned, move.From); returned {
			urgency[row] = math.Inf(1)
		}
	}
}
