package planner

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// repairEffort is the share of the effort that goes to a repair on top of a finished plan.
const repairEffort = 0.25

// forRepair returns the options of a search that only repairs.
func (pl *planning) forRepair() model.Options {
	options := pl.options
	options.Pure, options.RepairOnly, options.Survive, options.Resume = false, true, "", nil
	options.MayOverload = pl.overloads
	return options
}

// repairPastMargin adds the repairs that take a machine past its capacity for a while, in a resource that is
// not transient. Ceilings and count ranges are not worth that.
func (pl *planning) repairPastMargin(ctx context.Context, c *candidate) *candidate {
	urgent := func(c *candidate) *model.Severity {
		severity := c.severity
		clear(severity[model.RankCeiling:])
		return &severity
	}
	hasMargin := func(r model.Resource) bool { return !r.Transient && !r.BalanceOnly }
	if urgent(c).None() || pl.options.Pure || ctx.Err() != nil || !slices.ContainsFunc(pl.Problem.Resources, hasMargin) {
		return c
	}
	earlierIsSafe := pl.From == nil || pl.allows(pl.From)
	pl.overloads = true
	options, start := pl.forRepair(), c.Solution
	options.Effort *= repairEffort
	if len(start.Plan.Waves) == options.Waves {
		start.Plan = pl.still.Plan
	}
	repaired := pl.extend(ctx, start, options, nil)
	if !earlierIsSafe && pl.allows(pl.From) { // it may be just such a repair
		kept := pl.keepAndAdd(ctx, nil)
		if !repaired.repairsMore(kept) {
			repaired = kept
		}
	}
	if repaired != nil && urgent(repaired).Compare(urgent(c)) < 0 {
		return repaired
	}
	pl.overloads = false
	return c
}

// extend adds to a plan the moves that a search finds for the cluster as the plan leaves it, within the waves
// and the budgets that are left. The settled shards stay where they then are. It returns nil if that makes no valid plan.
func (pl *planning) extend(ctx context.Context, start model.Solution, options model.Options, settled []model.ShardID) *candidate {
	plan := &start.Plan
	plan.Promotions = plan.PromotionsAfter(0)
	after := pl.problem.After(plan)
	for _, s := range settled {
		after.Shards[s].Pinned = true
	}
	options.Rules = options.Left(pl.Problem, plan)
	more, err := pl.solve(ctx, after, pl.forSearch(ctx, options, 1, false))
	if err != nil {
		return nil
	}
	start.Stopped, start.Curve = more.Stopped, nil
	start.Evaluations += more.Evaluations
	plan.Returned = more.Plan.Returned

	// The new moves join the plan's last wave where they can, since each wave takes time. That is no reason
	// to pass the margin.
	rules := pl.options.PlanningRules()
	later := slices.Concat(plan.Waves, more.Plan.Waves)
	joined := later
	if last := len(plan.Waves) - 1; last >= 0 && len(more.Plan.Waves) > 0 {
		joined = slices.Concat(later[:last], [][]model.Move{slices.Concat(later[last], later[last+1])}, later[last+2:])
	}
	plan.Waves = salvage(constraints.NewLimits(pl.problem.Promoted(plan.Promotions), rules), joined)
	if whole := (model.Plan{Waves: later}); plan.Moves() < whole.Moves() && len(later) <= rules.Waves {
		plan.Waves = later
	}
	if !pl.allows(plan) {
		return nil
	}
	return pl.complete(ctx, start)
}
