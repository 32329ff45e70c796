package primary

import (
	"context"
	"slices"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// timeShare is how many times shorter than the time limit each of the two choices must be.
const timeShare = 8

// Matters reports whether a plan may make promotions, and has anything to gain by them.
func Matters(p *model.Problem, options *model.Options) bool {
	return options.Promotes(p) && (p.PrimaryDemand.Values != nil || options.BalancesAnyPrimaries(p)) && p.Primaries() != nil
}

// Choose returns the best promotions that it finds for the cluster with each shard s on at[s], as
// promotions that follow a wave.
func Choose(ctx context.Context, p *model.Problem, options *model.Options, at []model.MachineID, kept []bool, wave int) []model.Promotion {
	if !Matters(p, options) {
		return nil
	}
	if options.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.TimeLimit/timeShare)
		defer cancel()
	}
	r := newRoles(constraints.NewLimits(p, options.PlanningRules()), options, at, kept)
	if !r.tryEveryChoice() {
		r.improve(ctx)
	}
	return r.promotions(wave)
}

// Opening returns the promotions that come before the first wave.
func Opening(ctx context.Context, p *model.Problem, options *model.Options) []model.Promotion {
	if !Matters(p, options) {
		return nil
	}
	return Choose(ctx, p, options, p.Homes(), p.Kept(p.Borrowed()), 0)
}

// Solve runs a solver on the problem as the opening promotions leave it, in which each role's demand
// moves with its copy. Then it chooses the primaries again, for the placement that the moves leave.
func Solve(ctx context.Context, p *model.Problem, options model.Options, solve func(context.Context, *model.Problem, model.Options) (*model.Solution, error)) (*model.Solution, error) {
	if !Matters(p, &options) {
		return solve(ctx, p, options)
	}
	began, searching := time.Now(), options
	opening := Opening(ctx, p, &options)
	if limit := options.TimeLimit; limit > 0 {
		spent := time.Since(began) // the second choice takes about as long
		searching.TimeLimit = max(limit-2*spent, limit/2)
	}
	promoted := p.Promoted(opening)
	solution, err := solve(ctx, promoted, searching)
	if err != nil {
		return nil, err
	}
	plan := &solution.Plan
	plan.Promotions = opening
	if len(plan.Waves) > 0 {
		closing := Choose(ctx, promoted, &options, plan.Placement(p), p.Kept(plan.Returned), len(plan.Waves))
		plan.Promotions = slices.Concat(opening, closing)
		merged := *plan
		merged.Promotions = merge(opening, closing)
		if len(merged.Promotions) < len(plan.Promotions) && options.Window == 0 {
			if _, err := constraints.Verify(p, options.PlanningRules(), &merged); err == nil {
				*plan = merged
			}
		}
	}
	if alone := (model.Plan{Returned: p.Borrowed(), Promotions: opening}); len(plan.Waves) > 0 && !options.Pure && suffices(p, &options, &alone, plan) {
		*plan, solution.Curve, solution.Dropped = alone, nil, true
	}
	if len(solution.Curve) > 0 {
		solution.Curve[len(solution.Curve)-1].Imbalance = model.NewMeasure(p).ImbalanceAfter(plan)
	}
	return solution, nil
}

// merge makes one promotion, or none, of a group's two. The moves then run without the first, which
// may leave them too little room, and changes the machine that they are read from.
func merge(opening, closing []model.Promotion) (merged []model.Promotion) {
	closing = slices.Clone(closing)
	handsOn := map[model.ShardID]*model.Promotion{}
	for i := range closing {
		handsOn[closing[i].From] = &closing[i]
	}
	for _, promotion := range opening {
		if second := handsOn[promotion.To]; second != nil {
			second.From = promotion.From
		} else {
			merged = append(merged, promotion)
		}
	}
	return append(merged, slices.DeleteFunc(closing, func(p model.Promotion) bool { return p.From == p.To })...)
}
