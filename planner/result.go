package planner

import (
	"context"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

type (
	// Metrics are the figures of a plan, as metrics.json has them. WithinLimits is the verdict.
	Metrics = result.Metrics
	// Schedule says when each move runs, and which moves it needs.
	Schedule = schedule.Schedule
)

// Result is a verified plan and its figures.
type Result struct {
	model.Solution
	Replay   *constraints.Replay
	Schedule *Schedule // nil if no bandwidth is known
	Metrics  Metrics
	Report   *report.Input // writes the summary and the page; nil until Review
	// Checkpoint, given as Options.Resume, continues a run that was interrupted.
	Checkpoint model.Checkpoint

	peaks [][]peak.Bound // by pool and resource; nil if none hold
}

// Verify gives the result for a plan that was made elsewhere, if it obeys the rules.
func (r Request) Verify(ctx context.Context, plan model.Plan) (*Result, error) {
	pl, err := newPlanning(r)
	if err != nil {
		return nil, err
	}
	if _, err := constraints.Verify(r.Problem, pl.options.Rules, &plan); err != nil {
		return nil, err
	}
	pl.standStill(ctx)
	given := pl.measure(model.Solution{Plan: plan})
	pl.schedule(ctx, given)
	return pl.verify(given)
}

// verify replays a plan, checks its schedule, and works out its figures.
func (pl *planning) verify(c *candidate) (*Result, error) {
	replay, err := constraints.Verify(pl.Problem, pl.options.Rules, &c.Plan)
	if err != nil {
		return nil, err
	}
	outcome := &Result{Solution: c.Solution, Replay: replay, Schedule: c.schedule, Checkpoint: pl.checkpoint}
	if c.schedule == nil {
		outcome.Metrics = newMetrics(&pl.Request, c, replay)
		return outcome, nil
	}
	limits, network := pl.scheduling(&c.Plan)
	c.schedule.RaisePeaks(limits, &c.Plan, replay.Peak)
	outcome.Metrics = newMetrics(&pl.Request, c, replay)
	outcome.addDuration(network)
	return outcome, schedule.Check(limits, &c.Plan, c.schedule.Needs)
}

// schedule gives a plan its schedule, if it has none and a bandwidth is known.
func (pl *planning) schedule(ctx context.Context, c *candidate) {
	if c.schedule != nil || !pl.options.Timed(pl.Problem) {
		return
	}
	ctx, cancel := pl.within(ctx, scheduleShare)
	defer cancel()
	limits, network := pl.scheduling(&c.Plan)
	if pl.problem != pl.Problem && pl.allows(&c.Plan) { // then the order too leaves room to grow
		limits = constraints.NewLimits(pl.problem.Promoted(c.Plan.PromotionsAfter(0)), limits.Rules)
	}
	c.schedule = schedule.New(ctx, limits, &c.Plan, network)
}

// scheduling returns what a schedule keeps to, the margin included. No role changes hands while the moves run.
func (pl *planning) scheduling(plan *model.Plan) (*constraints.Limits, *model.Network) {
	p := pl.Problem.Promoted(plan.PromotionsAfter(0))
	return marginLimits(p, &pl.options), model.NewNetwork(p, &pl.options.Timing)
}

func (r *Result) addDuration(network *model.Network) {
	m, p := &r.Metrics, r.Replay.Limits.Problem
	m.DurationSeconds = &r.Schedule.Duration
	if b, copied := r.Schedule.Bottleneck, &p.Resources[network.Copied]; b.Machine != model.Unassigned {
		m.Bottleneck = &result.Bottleneck{
			Machine: p.Machines[b.Machine].ID, Resource: copied.Name, Sent: copied.Value(b.Sent), Received: copied.Value(b.Received),
			Bandwidth: network.Rate(b.Machine) * copied.Value(1), Seconds: b.Seconds,
		}
	}
}

// noteInterrupt records an interrupt, whichever step it came in.
func (r *Result) noteInterrupt(ctx context.Context) {
	if ctx.Err() != nil {
		r.Stopped, r.Metrics.Stopped = model.StopInterrupted, model.StopInterrupted
	}
}
