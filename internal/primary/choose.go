package primary

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Matters reports whether a plan may make promotions, and has anything to gain by them.
func Matters(p *model.Problem, options *model.Options) bool {
	return options.Promotes(p) && (p.PrimaryDemand.Values != nil || options.BalancesAnyPrimaries(p)) && p.Primaries() != nil
}

// Choose returns the best promotions that it finds to follow the last wave of a plan for p, or the
// best so far when ctx ends.
func Choose(ctx context.Context, p *model.Problem, options *model.Options, plan *model.Plan) []model.Promotion {
	limits := constraints.NewLimits(p.Promoted(plan.Promotions), options.PlanningRules())
	r := newRoles(limits, options, plan.Placement(p), p.Kept(plan.Returned))
	if !r.tryEveryChoice() {
		r.improve(ctx)
	}
	return r.promotions(len(plan.Waves))
}

// Merge makes one promotion, or none, of the two that a group has before and after the moves. The moves
// then run without the first, which may leave them too little room.
func Merge(opening, closing []model.Promotion) (merged []model.Promotion) {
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
