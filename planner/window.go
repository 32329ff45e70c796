package planner

import (
	"context"
	"errors"
	"fmt"

	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

const (
	// A schedule is taken to be idleShare longer than its busiest machine's traffic, until one has been made.
	idleShare = 1.1
	// A search has missed if it leaves more than unusedShare of the window, or if its cost rises by more than
	// cutShare when it is cut. Where shards are large, leaving out one move can undo the sense of others.
	unusedShare, cutShare = 0.2, 0.15
	// The shares of the time that is left for the plain plan, and for the repair alone.
	plainShare, repairShare = 0.25, 0.3
)

// fittingEfforts are the shares of the effort for the searches that fit a window. The first, short one learns
// how much traffic fills it. Those after the second are made only while the last has missed.
var fittingEfforts = [...]float64{0.2, 0.7, 0.3, 0.3, 0.3}

// fitWindow returns the best plan whose schedule ends within the window: the plain plan if that does.
// A window never costs a repair, so where the best plan repairs less, or unbalances the cluster
// to repair it, it starts again from the repair alone.
func (pl *planning) fitWindow(ctx context.Context) (*candidate, error) {
	options := pl.options
	if options.Resume != nil {
		options.TrafficSeconds = options.Resume.TrafficSeconds
	}
	plain, err := pl.plain(ctx, options, plainShare)
	if err != nil {
		return nil, err
	}
	if pl.fits(ctx, plain) && options.TrafficSeconds == 0 && pl.deadline.IsZero() {
		return plain, nil
	}
	best, err := pl.closeIn(ctx, options, plain)
	if err != nil {
		return nil, err
	}
	unrepaired := best == nil || !best.severity.None()
	repairedDearly := !unrepaired && !pl.still.severity.None() && best.cost > pl.still.cost
	if ctx.Err() == nil && (unrepaired || repairedDearly) {
		repair, err := pl.repairFirst(ctx, best)
		if err != nil {
			return nil, err
		}
		best = bestOf(best, repair)
	}
	if pl.allows(&pl.still.Plan) {
		best = bestOf(best, pl.still.inPlaceOf(plain))
	}
	if best == nil {
		return nil, fmt.Errorf("%w within the window; give a longer one", model.ErrQuota)
	}
	return best, nil
}

// closeIn returns the best plan that fits, of the last one found and of a few more searches, or nil. A search
// bounds only each machine's own traffic, and machines also wait for each other. So each search gets
// the traffic with which the one before it would have filled the window.
func (pl *planning) closeIn(ctx context.Context, options model.Options, last *candidate) (*candidate, error) {
	best := pl.withinWindow(ctx, last)
	options.Resume = nil // its plan may have too much traffic
	effort, missed, aim := options.Effort, true, 1.0
	for i, share := range fittingEfforts {
		interrupted, settled := ctx.Err() != nil, i > 1 && !missed
		if interrupted || settled || last.schedule.Duration == 0 {
			return best, nil //nolint:nilerr // an interrupt gives the best plan so far
		}
		options.Effort, options.TrafficSeconds = share*effort, aim*last.schedule.Bottleneck.Seconds/pl.length(last)
		found, err := pl.search(ctx, options, share)
		if errors.Is(err, model.ErrQuota) {
			return best, nil // so little traffic cannot pay the quota
		}
		if err != nil {
			return nil, err
		}
		cut := pl.withinWindow(ctx, found)
		spoilt := found.repairsMore(cut) || cut.cost > (1+cutShare)*found.cost
		if spoilt && i > 0 {
			aim /= idleShare
		}
		best, last, missed = bestOf(best, cut), found, spoilt || pl.length(found) < 1-unusedShare
	}
	return best, nil
}

// repairAlone returns the repair that copies least and fits the window, if there is one. It returns nil if none pays the quota.
func (pl *planning) repairAlone(ctx context.Context) (*candidate, error) {
	options := pl.forRepair()
	repair, err := pl.search(ctx, options, repairShare)
	if errors.Is(err, model.ErrQuota) {
		return nil, nil
	}
	if err != nil || pl.Options.Window == 0 || pl.fits(ctx, repair) {
		return repair, err
	}
	return pl.closeIn(ctx, options, repair)
}

// repairFirst starts from the repair alone. If that repairs more than the best plan so far, the time that
// it leaves goes to balance.
func (pl *planning) repairFirst(ctx context.Context, best *candidate) (*candidate, error) {
	repair, err := pl.repairAlone(ctx)
	if !repair.repairsMore(best) || pl.options.RepairOnly {
		return repair, err
	}
	options := pl.options
	options.Resume = &model.Checkpoint{Plan: repair.Plan}
	options.TrafficSeconds = max(repair.schedule.Bottleneck.Seconds, pl.Options.Window.Seconds()/idleShare)
	balanced, err := pl.search(ctx, options, 1)
	if err != nil {
		return repair, nil //nolint:nilerr // the repair stands, even if a search cannot start from it
	}
	return bestOf(repair, pl.withinWindow(ctx, balanced)), nil
}

// length returns the share of the window that a scheduled plan takes.
func (pl *planning) length(c *candidate) float64 {
	return c.schedule.Duration / pl.Options.Window.Seconds()
}

// fits schedules a plan, and reports whether it ends within the window.
func (pl *planning) fits(ctx context.Context, c *candidate) bool {
	pl.schedule(ctx, c)
	return c.schedule.Duration <= pl.Options.Window.Seconds()
}

// withinWindow leaves out the moves that end too late, which are often very few. Any repairs that are
// named run first. It returns nil if the rest is no valid plan, or if c is nil.
func (pl *planning) withinWindow(ctx context.Context, c *candidate, repairs ...model.Move) *candidate {
	if c == nil || pl.Options.Window == 0 || pl.fits(ctx, c) {
		return c
	}
	scheduling, cancel := pl.within(ctx, scheduleShare)
	defer cancel()
	limits, network := pl.scheduling(&c.Plan)
	plan, timed := c.schedule.Cut(scheduling, limits, &c.Plan, network, pl.Options.Window.Seconds(), repairs...)
	plan.Promotions = c.Plan.PromotionsAfter(0)
	if plan.Moves() == 0 || !pl.allows(&plan) {
		return nil
	}
	solution := c.Solution
	solution.Plan, solution.Curve = plan, nil
	cut := pl.promoteAfter(ctx, pl.measure(solution))
	// The moves that are left may keep lower peaks in their waves than the needs of the whole plan allowed.
	if plan.Moves() < c.Plan.Moves() && schedule.Check(limits, &plan, timed.Needs) != nil {
		return pl.withinWindow(ctx, cut, repairs...)
	}
	cut.schedule = timed
	return cut
}
