package planner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/primary"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

// Solve plans a rebalance of p. Start the options from model.DefaultOptions. A cancelled ctx gives the
// best plan so far and no error.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*Result, error) {
	return Request{Problem: p, Options: options}.Solve(ctx)
}

// Solve is the function of that name, for a request.
func (r Request) Solve(ctx context.Context) (*Result, error) {
	outcome, err := r.plan(ctx)
	if err == nil && !r.Bare {
		outcome.Review()
	}
	return outcome, err
}

// planning is one run of the pipeline.
type planning struct {
	Request
	clock
	// problem and options are what a search is given, and what plans are measured by. The options have
	// no window, since a plan is as good whether it was made for one or not.
	problem *model.Problem
	options model.Options
	// still is the best plan without moves. Every search starts from the roles that it leaves.
	still *candidate
	// fixedOverhead is the part of the cost of running a plan that no plan is spared.
	fixedOverhead float64
	// overloads says that a repair was found only by passing the capacity of a resource that is not transient.
	overloads bool
	// checkpoint is where the last search that can be resumed ended.
	checkpoint model.Checkpoint
}

// plan is the whole pipeline.
func (r Request) plan(ctx context.Context) (*Result, error) {
	pl, err := newPlanning(r)
	if err != nil {
		return nil, err
	}
	boundStarted := time.Now()
	certificate := pl.prove(ctx)
	pl.options.LowerBound = certificate.Imbalance

	searchStarted := time.Now()
	pl.standStill(ctx)
	pl.options.Resume = pl.withinRules(r.Options.Resume)
	var best *candidate
	if r.From != nil {
		best, err = pl.adjust(ctx)
	} else {
		best, err = pl.afresh(ctx)
	}
	if err != nil {
		return nil, err
	}
	searchEnded := time.Now()

	announce(&pl.options, PhaseVerify)
	pl.schedule(ctx, best)
	outcome, err := pl.verify(best)
	if err != nil {
		return nil, fmt.Errorf("the planner has a bug, and its plan is withheld: %w", err)
	}
	certificate.Cost = pl.withOverhead(certificate.Cost)
	outcome.certify(certificate)
	outcome.noteInterrupt(ctx)
	outcome.Metrics.Seconds = result.Seconds{
		Bound: searchStarted.Sub(boundStarted).Seconds(), Search: searchEnded.Sub(searchStarted).Seconds(), Total: time.Since(pl.Started).Seconds(),
	}
	return outcome, nil
}

// standStill finds the best plan without moves: the empty one, or one of promotions alone.
func (pl *planning) standStill(ctx context.Context) {
	empty := model.Plan{Returned: pl.problem.Borrowed()}
	if resume := pl.Options.Resume; resume != nil {
		empty.Promotions = resume.Plan.Promotions // its moves were chosen for those roles
	}
	pl.still = pl.measure(model.Solution{Plan: empty})
	if len(empty.Promotions) == 0 {
		pl.still = pl.promoteAfter(ctx, pl.still)
	}
}

// afresh returns the best plan, whatever it has in common with an earlier one.
func (pl *planning) afresh(ctx context.Context) (*candidate, error) {
	if pl.Options.Window > 0 {
		return pl.fitWindow(ctx)
	}
	return pl.plain(ctx, pl.options, 1)
}

// plain returns the best plan for the options, whatever time it takes to run.
func (pl *planning) plain(ctx context.Context, options model.Options, share float64) (*candidate, error) {
	found, err := pl.search(ctx, options, share)
	if err != nil {
		return nil, err
	}
	return pl.repairPastMargin(ctx, found), nil
}

// search runs the solver once, for that share of the time that is left, and chooses the primaries for
// the placement that it finds. It returns the plan without moves if that is no worse.
func (pl *planning) search(ctx context.Context, options model.Options, share float64) (*candidate, error) {
	announce(&options, PhaseSearch)
	opening := pl.still.Plan.Promotions
	resumable := options.RepairOnly == pl.options.RepairOnly // or it is a repair on the side
	solution, err := pl.solve(ctx, pl.problem.Promoted(opening), pl.forSearch(ctx, options, share, resumable))
	if err != nil {
		return nil, err
	}
	solution.Plan.Promotions = opening
	if options.Horizon > 0 {
		solution.Curve = nil // its imbalance is not that of the snapshot
	}
	if resumable {
		pl.searchEnded(ctx, solution.Plan)
	}

	found := pl.complete(ctx, *solution)
	if found.Plan.Moves() == 0 || found.better(pl.still) || !pl.allows(&pl.still.Plan) {
		return found, nil
	}
	return pl.still.inPlaceOf(found), nil
}

// complete orders the moves of a plan, chooses the primaries for the placement that they leave, and measures it.
func (pl *planning) complete(ctx context.Context, solution model.Solution) *candidate {
	p := pl.Problem.Promoted(solution.Plan.Promotions)
	schedule.ChooseSenders(p, &solution.Plan, model.NewNetwork(p, &pl.options.Timing))
	c := pl.measure(solution)
	if c.Plan.Moves() == 0 {
		return c
	}
	return pl.mergePromotions(pl.promoteAfter(ctx, c))
}

// promoteAfter adds the best promotions after the last wave of a plan, if they make it better.
func (pl *planning) promoteAfter(ctx context.Context, c *candidate) *candidate {
	if !primary.Matters(pl.problem, &pl.options) {
		return c
	}
	ctx, cancel := pl.within(ctx, promotionShare)
	defer cancel()
	promoted := c.Solution
	promoted.Plan.Promotions = slices.Concat(c.Plan.Promotions, primary.Choose(ctx, pl.problem, &pl.options, &c.Plan))
	return bestOf(c, pl.measure(promoted))
}

// mergePromotions spares a group the first of two promotions, where the moves can do without it.
func (pl *planning) mergePromotions(c *candidate) *candidate {
	merged := c.Solution
	merged.Plan.Promotions = primary.Merge(c.Plan.PromotionsAfter(0), c.Plan.PromotionsAfter(len(c.Plan.Waves)))
	if len(merged.Plan.Promotions) == len(c.Plan.Promotions) || !pl.allows(&merged.Plan) {
		return c
	}
	return bestOf(c, pl.measure(merged))
}

// allows reports whether a plan obeys the rules, and keeps the margin.
func (pl *planning) allows(plan *model.Plan) bool {
	_, err := constraints.Verify(pl.problem, pl.rules(), plan)
	return err == nil
}

// rules are those that plans are held to.
func (pl *planning) rules() model.Rules {
	rules := pl.options.PlanningRules()
	rules.MayOverload = pl.overloads
	return rules
}
