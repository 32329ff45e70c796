package schedule

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Cut returns the plan and its schedule without the moves that end after that many seconds. The repairs that
// are named go first, with the moves that cannot be done without. Where half of a swap would overload a machine
// or miss a count range, it is left out too. Verify the plan, which may still miss the quota, and Check the needs.
func (s *Schedule) Cut(ctx context.Context, limits *constraints.Limits, plan *model.Plan, network *model.Network, seconds float64, repairs ...model.Move) (model.Plan, *Schedule) {
	r, drop := newRows(plan), make([]bool, len(s.Moves))
	vital, first := r.vital(limits, plan, repairs), r.slight(limits.Problem, network)
	for row := range first {
		first[row] = first[row] || vital[row]
	}
	if slices.Contains(first, true) {
		s = build(ctx, limits, plan, network, first)
	}
	for row, end := range s.End {
		drop[row] = end > seconds
	}
	vital = s.withNeeds(vital)
	for r.dropOverloads(limits, drop, vital) || limits.Problem.Ranged() && r.counts(limits, drop).mend(network, drop, vital) {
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

// vital marks the repairs, and the moves of a shard that may not stay where it is.
func (r rows) vital(limits *constraints.Limits, plan *model.Plan, repairs []model.Move) []bool {
	vital, named := make([]bool, len(r.moves)), map[model.Move]bool{}
	for _, move := range repairs {
		named[move] = true
	}
	for row, move := range r.moves {
		_, returned := slices.BinarySearch(plan.Returned, move.From)
		vital[row] = named[move] || returned || move.From == model.Unassigned || limits.MustLeave(move.Shard, move.From)
	}
	return vital
}

// withNeeds marks the rows that are marked, and all that those need.
func (g *Graph) withNeeds(marked []bool) []bool {
	marked = slices.Clone(marked)
	for row := range slices.Backward(marked) {
		for _, need := range g.Needs(row) {
			marked[need] = marked[need] || marked[row]
		}
	}
	return marked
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
