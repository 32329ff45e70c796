package planner

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

const (
	// adjustEffort is the share of the effort that goes to the moves which are added to an earlier plan.
	adjustEffort = 0.25
	// Each such move has to be approved anew, so it must gain addedPrice times what a move usually must.
	addedPrice = 2
	// Unless they repair something or gain polishShare of the cost, at most addedPerDropped replace a move that is dropped.
	addedPerDropped = 12
)

// adjust keeps as much of an earlier plan as the rules allow, and adds what is then clearly worth adding.
// Repairs come before the earlier moves. Where nothing of the plan is of use, it plans afresh.
func (pl *planning) adjust(ctx context.Context) (*candidate, error) {
	best := pl.keepAndAdd(ctx, nil)
	if best == nil || !best.severity.None() {
		repair, err := pl.repairAlone(ctx)
		if err != nil {
			return nil, err
		}
		if repair.repairsMore(best) {
			best = bestOf(best, pl.keepAndAdd(ctx, repair.Plan.Waves))
		}
		if repair.repairsMore(best) { // the earlier moves are in its way
			best = repair
		}
	}
	if best == nil || pl.still.repairsMore(best) {
		return pl.afresh(ctx)
	}
	best = bestOf(best, pl.withinWindow(ctx, pl.repairPastMargin(ctx, best)))
	return pl.unlessSpoilt(ctx, best), nil
}

// unlessSpoilt returns an adjusted plan, or else a new one that keeps only the vetoes. That is where the load has
// changed so that the plan does harm, or where it now leaves a machine too full and the new one does not.
func (pl *planning) unlessSpoilt(ctx context.Context, adjusted *candidate) *candidate {
	harmful := !pl.sameSnapshot && pl.harms(adjusted)
	fallsShort := pl.leavesTooFull(&adjusted.Plan) && !pl.leavesTooFull(pl.From)
	if !harmful && !fallsShort {
		return adjusted
	}
	anew := *pl
	anew.problem, anew.overloads = pl.problem.After(&model.Plan{}), false // a copy
	for _, s := range pl.vetoed {
		anew.problem.Shards[s].Pinned = true
	}
	anew.standStill(ctx)
	fresh, err := anew.afresh(ctx)
	if err != nil || adjusted.repairsMore(fresh) || !harmful && pl.leavesTooFull(&fresh.Plan) {
		return adjusted
	}
	*pl = anew
	return fresh
}

func (pl *planning) leavesTooFull(plan *model.Plan) bool {
	p := pl.Problem.Promoted(plan.Promotions)
	return len(constraints.NewLimits(p, pl.rules()).AboveFillLimit(p.Loads(plan.Placement(p)), 1)) > 0
}

// harms reports whether a plan repairs nothing and leaves the cluster worse than it is, even if its moves were free.
func (pl *planning) harms(c *candidate) bool {
	if c.Plan.Moves() == 0 || c.repairsMore(pl.still) || !pl.allows(&pl.still.Plan) {
		return false
	}
	ended := *pl
	ended.problem = pl.problem.After(&c.Plan)
	return ended.measure(model.Solution{Plan: model.Plan{Returned: c.Plan.Returned}}).cost > pl.still.cost
}

// keepAndAdd returns a plan that starts with the waves of a repair, goes on with what is safe of the earlier
// plan, and ends with any moves that are worth a new approval. It returns nil if there is no valid one.
func (pl *planning) keepAndAdd(ctx context.Context, repair [][]model.Move) *candidate {
	start := model.Solution{Stopped: model.StopConverged, Plan: model.Plan{Promotions: pl.still.Plan.Promotions, Returned: pl.From.Returned}}
	start.Plan.Waves = slices.Concat(repair, without(pl.From.Waves, repair))
	limits := constraints.NewLimits(pl.problem.Promoted(start.Plan.Promotions), pl.options.PlanningRules())
	if !pl.allows(&start.Plan) {
		start.Plan.Waves = salvage(limits, pl.mostGainFirst(limits, start.Plan.Waves))
	}
	var kept *candidate
	if pl.allows(&start.Plan) {
		kept = pl.withinWindow(ctx, pl.complete(ctx, start), slices.Concat(repair...)...)
	}

	settled := pl.settled(limits, &start.Plan)
	addUpTo := func(moves int) *candidate {
		options := pl.options
		options.Effort, options.MinGain, options.MaxMoves = options.Effort*adjustEffort, options.MinGain*addedPrice, moves
		return pl.withinWindow(ctx, pl.extend(ctx, start, options, settled), slices.Concat(repair...)...)
	}
	longer := addUpTo(pl.options.MaxMoves)
	if kept == nil {
		return longer
	}
	gainsAtMost := func(points float64) bool {
		return longer != nil && longer.severity.Compare(&kept.severity) == 0 && kept.cost-longer.cost <= points
	}
	dropped := max(0, pl.From.Moves()+pl.deletedRows-kept.Plan.Moves())
	if most := kept.Plan.Moves() + addedPerDropped*dropped; gainsAtMost(polishShare*kept.cost) && longer.Plan.Moves() > most {
		longer = addUpTo(most)
	}
	if gainsAtMost(pl.fixedOverhead) {
		return kept
	}
	return bestOf(kept, longer)
}

// settled lists the shards that no added move may take: the vetoed ones, and those that a plan has
// brought where the earlier one did.
func (pl *planning) settled(limits *constraints.Limits, plan *model.Plan) []model.ShardID {
	settled := slices.DeleteFunc(slices.Clone(pl.vetoed), func(s model.ShardID) bool { return mustMove(limits, s) })
	ends := pl.From.Placement(pl.Problem)
	for s, m := range plan.Placement(pl.Problem) {
		if m == ends[s] && m != pl.Problem.Shards[s].Home {
			settled = append(settled, model.ShardID(s))
		}
	}
	return settled
}

func mustMove(limits *constraints.Limits, s model.ShardID) bool {
	home := limits.Problem.Shards[s].Home
	return home == model.Unassigned || limits.MustLeave(s, home)
}

// without returns a copy of some waves, less the moves of the shards that other waves move.
func without(waves, others [][]model.Move) (rest [][]model.Move) {
	taken := map[model.ShardID]bool{}
	for _, move := range slices.Concat(others...) {
		taken[move.Shard] = true
	}
	for _, wave := range waves {
		wave = slices.DeleteFunc(slices.Clone(wave), func(move model.Move) bool { return taken[move.Shard] })
		if len(wave) > 0 {
			rest = append(rest, wave)
		}
	}
	return rest
}

// mostGainFirst sorts each wave by what a move alone would gain for its price, after those that must be made.
// A budget that is tighter than before then keeps the moves that matter.
func (pl *planning) mostGainFirst(limits *constraints.Limits, waves [][]model.Move) [][]model.Move {
	p, cost := limits.Problem, model.NewCost(limits.Measure, &pl.options)
	loads := p.Loads(p.Homes())
	fall := func(m model.MachineID, r int, change int64) float64 {
		load := loads.Row(int(m))[r]
		return cost.OfLoad(m, r, load) - cost.OfLoad(m, r, load+change)
	}
	worth := func(move model.Move) (gain float64) {
		if mustMove(limits, move.Shard) {
			return math.Inf(1)
		}
		for r, amount := range p.Demand.Row(int(move.Shard)) {
			gain += fall(p.Shards[move.Shard].Home, r, -amount) + fall(move.To, r, amount)
		}
		return gain / cmp.Or(cost.OfMove(move), 1)
	}
	sorted := make([][]model.Move, len(waves))
	for i, wave := range waves {
		sorted[i] = slices.SortedStableFunc(slices.Values(wave), func(a, b model.Move) int { return cmp.Compare(worth(b), worth(a)) })
	}
	return sorted
}
