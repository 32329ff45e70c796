package planner

import (
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/model"
)

// Running a plan costs more than its moves, since someone approves it and watches it. That overhead
// also keeps a second search from making a plan of the little that the first one missed.
const (
	// Any plan with moves pays the price of fixedMoves more.
	fixedMoves = 2
	// One that only polishes also pays polishShare of the cost of making no move, and at least leastPolish
	// points. That part falls to nothing as the plan brings some machine clearRelief points closer to its target.
	polishShare, leastPolish, clearRelief = 0.2, 2, 3
	// It is at most polishSizes times the size of the shards that move, so a small budget still buys the best few.
	polishSizes = 2
)

// candidate is a plan with the planner's one measure of it: first its violations, then its cost.
type candidate struct {
	model.Solution
	severity model.Severity
	cost     float64

	deviations [][]float64 // of the kept machines at the end, by pool × resource, in rising order
	uneven     float64     // the part of the cost that is for uneven numbers of primaries
	survivors  []float64   // the highest deviation after a loss, by resource; nil unless the plan is to survive one
	schedule   *Schedule   // nil until it is needed
	dropped    bool        // it stands in for a plan with moves that was no better
}

// measure prices a plan that obeys the rules.
func (pl *planning) measure(solution model.Solution) *candidate {
	plan, options := &solution.Plan, &pl.options
	p := pl.problem.Promoted(plan.Promotions)
	limits := constraints.NewLimits(p, options.PlanningRules())
	cost, at, kept := model.NewCost(limits.Measure, options), plan.Placement(p), p.Kept(plan.Returned)
	c := &candidate{
		Solution: solution, severity: constraints.Severity(limits, at, kept), cost: limits.CostOf(options, plan),
		deviations: limits.Deviations(p.Loads(at), kept),
	}
	for _, deviations := range c.deviations {
		slices.Sort(deviations)
	}
	if options.BalancesAnyPrimaries(p) {
		c.uneven = cost.PrimaryCounts(options, at).Cost()
	}
	if options.Survive != "" {
		losses := failure.NewTable(limits, options.Survive, cost, at)
		c.cost += losses.Cost()
		c.survivors = losses.Highest()
	}
	if plan.Moves() > 0 && pl.paysOverhead(&c.severity) {
		c.cost += pl.fixedOverhead + c.polishing(pl.still, limits.Measure, cost)
	}
	return c
}

// paysOverhead reports whether a plan that ends with those violations pays for being run. A repair must be run anyway.
func (pl *planning) paysOverhead(severity *model.Severity) bool {
	return !pl.options.Pure && !pl.options.RepairOnly && severity.Compare(&pl.still.severity) >= 0
}

// withOverhead raises a bound on the cost of any plan without violations by the least that running it costs.
func (pl *planning) withOverhead(bound float64) float64 {
	if bound == 0 || !pl.paysOverhead(&model.Severity{}) {
		return bound
	}
	return min(pl.still.cost, bound+pl.fixedOverhead)
}

// polishing returns the part of the overhead that a plan pays for being little better than the one without moves.
func (c *candidate) polishing(still *candidate, measure *model.Measure, cost *model.Cost) float64 {
	if c.uneven < still.uneven/2 {
		return 0 // even primaries were asked for, however few points the shards weigh
	}
	size := 0.0
	for _, wave := range c.Plan.Waves {
		for _, move := range wave {
			size += max(measure.Size(move.Shard), measure.MeanSize())
		}
	}
	polish := max(leastPolish, min(polishShare*still.cost, polishSizes*size))
	return float64(polish * max(0, 1-c.relief(still, cost)/clearRelief))
}

// relief ranks the machines of each pool by their load, with the plan and without, and returns the most
// points by which any rank comes closer to the tolerance. So two machines that swap their loads gain nothing.
// The hottest survivor of a loss counts as one more rank.
func (c *candidate) relief(still *candidate, cost *model.Cost) (most float64) {
	for i, after := range c.deviations {
		before, r := still.deviations[i], i%len(cost.Weights)
		for rank := 0; rank < min(len(before), len(after)) && cost.Weights[r] > 0; rank++ {
			most = max(most, math.Abs(before[rank])-max(math.Abs(after[rank]), cost.Tolerances[r]))
		}
	}
	for r, after := range c.survivors {
		most = max(most, still.survivors[r]-after)
	}
	return most
}

// repairsMore reports whether a plan leaves fewer violations than another. Either may be nil, which is no plan.
func (c *candidate) repairsMore(other *candidate) bool {
	return c != nil && (other == nil || c.severity.Compare(&other.severity) < 0)
}

// better reports whether a plan repairs more than another, or as much for less. Either may be nil.
func (c *candidate) better(other *candidate) bool {
	return c.repairsMore(other) || c != nil && !other.repairsMore(c) && c.cost < other.cost
}

// bestOf returns the better of two plans, and the first if they are equal. Either may be nil.
func bestOf(first, second *candidate) *candidate {
	if second.better(first) {
		return second
	}
	return first
}

// inPlaceOf returns the plan without moves as the answer of the search that found another.
func (c *candidate) inPlaceOf(found *candidate) *candidate {
	answer := *c
	answer.Solution, answer.dropped = found.Solution, true
	answer.Plan, answer.Curve = c.Plan, nil
	return &answer
}
