package planner

import (
	"context"
	"fmt"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/primary"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
	"github.com/sra/sra/nls"
	"github.com/sra/sra/sra"
)

// Algorithm names a solver.
type Algorithm string

// The solvers.
const (
	SRA Algorithm = "sra"
	NLS Algorithm = "nls"
)

// Request asks for one run.
type Request struct {
	Problem   *model.Problem
	Algorithm Algorithm
	Options   model.Options
	// Started is the moment from which Options.TimeLimit counts. Zero is the call of Solve.
	Started time.Time
	// SkipBound leaves the bounds at 0, and all of the time to the solver.
	SkipBound bool

	noMargin bool // for the search; the plan is still judged by it
}

// RequestError is a request that cannot be run as it stands: the user's to correct.
type RequestError struct{ Err error }

func (e *RequestError) Error() string { return e.Err.Error() }
func (e *RequestError) Unwrap() error { return e.Err }

// Result is a verified plan and its figures.
type Result struct {
	Solution *model.Solution
	Replay   *constraints.Replay
	Schedule *schedule.Schedule // nil if no bandwidth is known
	Metrics  result.Metrics
	Report   *report.Input // set by a Job

	searched time.Time      // when the solver returned
	peaks    [][]peak.Bound // by pool and resource; nil if none hold
}

// The steps of a run, which Options.Observe is told of as phases.
const (
	PhaseRead   = "reading"
	PhaseBound  = "lower bound"
	PhaseSearch = "searching" // until the solver reports phases of its own
	PhaseVerify = "verifying"
	PhaseWrite  = "writing"
)

// leastSearch is the time that a solver gets when reading and the bound have used up the limit.
const leastSearch = 50 * time.Millisecond

// Solve plans a rebalance of p, as `sra solve` does. A cancelled ctx gives the best plan so far and no error.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*Result, error) {
	return Request{Problem: p, Algorithm: SRA, Options: options}.Solve(ctx)
}

// Solve runs the request in memory.
func (r Request) Solve(ctx context.Context) (*Result, error) {
	if r.Started.IsZero() {
		r.Started = time.Now()
	}
	r.Options.Waves = r.Options.PlanningRules().Waves // a result records a number
	solve, err := r.solver()
	if err != nil {
		return nil, err
	}
	p, options := r.Problem, r.Options
	if r.noMargin {
		options.FillLimit = withoutMargin(p, options.FillLimit)
	}

	boundStarted := time.Now()
	certificate := r.prove(ctx, options)
	options.LowerBound = certificate.Imbalance

	searchStarted := time.Now()
	if limit := options.TimeLimit; limit > 0 {
		options.TimeLimit = max(limit-time.Since(r.Started), min(limit, leastSearch))
	}
	search := r.search
	if options.Window > 0 {
		search = r.searchWindow
	}
	outcome, err := search(ctx, solve, options)
	if err != nil {
		return nil, err
	}
	outcome.certify(certificate)
	outcome.Metrics.Seconds = result.Seconds{
		Bound: searchStarted.Sub(boundStarted).Seconds(), Search: outcome.searched.Sub(searchStarted).Seconds(), Total: time.Since(r.Started).Seconds(),
	}
	return outcome, nil
}

// search runs the solver once.
func (r *Request) search(ctx context.Context, solve solver, options model.Options) (*Result, error) {
	announce(&options, PhaseSearch)
	solution, err := primary.Solve(ctx, r.Problem, options, solve)
	if err != nil {
		return nil, err
	}
	searched := time.Now()
	announce(&options, PhaseVerify)
	outcome, err := r.Verify(solution)
	if err != nil {
		return nil, fmt.Errorf("the solver has a bug, and its plan is withheld: %w", err)
	}
	outcome.searched = searched
	return outcome, nil
}

// Verify replays the plan of a solution, measures it, and schedules it if a bandwidth is known.
func (r *Request) Verify(solution *model.Solution) (*Result, error) {
	return r.verify(solution, nil)
}

// verify is Verify for a plan that may have a schedule already.
func (r *Request) verify(solution *model.Solution, timed *schedule.Schedule) (*Result, error) {
	replay, err := constraints.Verify(r.Problem, r.Options.Rules, &solution.Plan)
	if err != nil {
		return nil, err
	}
	outcome := &Result{Solution: solution, Replay: replay, Schedule: timed, Metrics: newMetrics(r, solution, replay)}
	if r.Options.Timed(r.Problem) {
		err = outcome.addSchedule(r.scheduling(&solution.Plan))
	}
	return outcome, err
}

type solver func(context.Context, *model.Problem, model.Options) (*model.Solution, error)

// solver checks the request and returns the solver that it names.
func (r *Request) solver() (solver, error) {
	solve, known := map[Algorithm]solver{SRA: sra.Solve, NLS: nls.Solve}[r.Algorithm]
	if !known {
		return nil, &RequestError{fmt.Errorf("algorithm is %q; give %s or %s", r.Algorithm, SRA, NLS)}
	}
	if err := r.Options.Validate(r.Problem); err != nil {
		return nil, &RequestError{err}
	}
	return solve, nil
}

func announce(options *model.Options, phase string) {
	if options.Observe != nil {
		options.Observe(model.Progress{Phase: phase})
	}
}
