package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// sourceExcess returns, per move, how many points above the target its source still is when its turn
// comes. In that order the hottest machines cool together. A machine first sends what cools it most,
// and unassigned shards come before all.
func sourceExcess(limits *constraints.Limits, moves []model.Move) []float64 {
	p := limits.Problem
	loads := p.Loads(p.Homes())
	// hottest returns the resource in which m is furthest above the target, and by how many points.
	hottest := func(m model.MachineID) (resource int, points float64) {
		points = math.Inf(-1)
		for r, load := range loads.Row(int(m)) {
			above := limits.Measure.Deviation(m, r, load)
			if slice := p.Resources[r].Slice; slice != nil && slice.Peak && above > limits.SafeDeviation(m, r) {
				above += 100 // a disk that is about to pass its limit comes before any that is merely hot
			}
			if above > points && p.Resources[r].Weight > 0 {
				resource, points = r, above
			}
		}
		return resource, points
	}
	relief := make([]float64, len(moves))
	for row, move := range moves {
		if move.From != model.Unassigned {
			r, _ := hottest(move.From)
			relief[row] = limits.Measure.Utilization(move.From, r, p.Demand.Row(int(move.Shard))[r])
		}
	}
	urgency := make([]float64, len(moves))
	for _, row := range descending(relief) {
		move := moves[row]
		if move.From == model.Unassigned {
			urgency[row] = math.Inf(1)
			continue
		}
		_, urgency[row] = hottest(move.From)
		if move.From == p.Shards[move.Shard].Home {
			loads.Subtract(int(move.From), p.Demand.Row(int(move.Shard)))
		}
	}
	return urgency
}

// inherit makes each move as urgent as any that waits for it.
func (g *Graph) inherit(urgency []float64) []float64 {
	for row := range slices.Backward(g.Moves) {
		for _, need := range g.Needs(row) {
			urgency[need] = max(urgency[need], urgency[row])
		}
	}
	return urgency
}

// descending returns the rows by falling value, and equal ones in order.
func descending(values []float64) []int32 { return sortRows(values, -1) }

// ascending returns the rows by rising value, and equal ones in order.
func ascending(values []float64) []int32 { return sortRows(values, 1) }

func sortRows(values []float64, sign int) []int32 {
	order := make([]int32, len(values))
	for row := range order {
		order[row] = int32(row)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if values[a] != values[b] {
			return sign * cmp.Compare(values[a], values[b])
		}
		return cmp.Compare(a, b)
	})
	return order
}

// ranks returns the place of each row in an order.
func ranks(order []int32) []int32 {
	rank := make([]int32, len(order))
	for place, row := range order {
		rank[row] = int32(place)
	}
	return rank
}
