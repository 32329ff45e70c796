package planner

import (
	"cmp"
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
	pl.overloads = true
	options, start := pl.forRepair(), c.Solution
	options.Effort *= repairEffort
	if len(start.Plan.Waves) == options.Waves {
		start.Plan = pl.still.Plan
	}
	repaired := pl.extend(ctx, start, options, false)
	if repaired != nil && urgent(repaired).Compare(urgent(c)) < 0 {
		return repaired
	}
	pl.overloads = false
	return c
}

// extend adds to a plan the moves that a search finds for the cluster as the plan leaves it, within the waves
// and the budgets that are left. With pin, no shard of the plan moves again. It returns nil if that makes no valid plan.
func (pl *planning) extend(ctx context.Context, start model.Solution, options model.Options, pin bool) *candidate {
	plan := &start.Plan
	plan.Promotions = plan.PromotionsAfter(0)
	after := pl.problem.After(plan)
	for _, move := range slices.Concat(plan.Waves...) {
		after.Shards[move.Shard].Pinned = pin
	}
	options.Rules = options.Left(pl.Problem, plan)
	options = pl.forSearch(ctx, options, 1, false)
	more, err := pl.solve(ctx, after, options)
	if err != nil {
		return nil
	}
	// Where the waves have run out, the new moves join the last ones that have room for them.
	waves := slices.Clone(plan.Waves)
	first := min(len(waves), pl.options.Waves-len(more.Plan.Waves))
	for i, wave := range more.Plan.Waves {
		if first+i == len(waves) {
			waves = append(waves, nil)
		}
		waves[first+i] = slices.Concat(waves[first+i], wave)
	}
	if first < len(plan.Waves) {
		waves = salvage(constraints.NewLimits(pl.Problem.Promoted(plan.Promotions), pl.options.PlanningRules()), waves)
	}
	plan.Waves, plan.Returned = waves, more.Plan.Returned
	if !pl.allows(plan) {
		return nil
	}
	pl.chooseSenders(plan)
	start.Stopped, start.Curve = cmp.Or(start.Stopped, more.Stopped), nil
	start.Evaluations += more.Evaluations
	return pl.promoteAfter(ctx, pl.measure(start))
}
