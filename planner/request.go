package planner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sra/sra/model"
	"github.com/sra/sra/nls"
	"github.com/sra/sra/sra"
)

// Algorithm names a search.
type Algorithm string

// The searches.
const (
	SRA Algorithm = "sra"
	NLS Algorithm = "nls"
)

// Request asks for a plan, with the choices that are not among the options.
type Request struct {
	Problem   *model.Problem
	Options   model.Options
	Algorithm Algorithm // "" is SRA
	// Started is the moment from which Options.TimeLimit counts. Zero is the call of Solve.
	Started time.Time
	// Bare leaves out the bounds and the review, for a caller that only compares plans.
	Bare bool
	// From, if set, is an earlier plan. As little of it changes as the problem and the options allow.
	From *model.Plan

	// The vetoed shards were taken out of From, or out of a plan before it, by hand. They stay where they are if they can.
	vetoed      []model.ShardID
	deletedRows int // of From itself
	// sameSnapshot says that From was made for this very problem. If it unbalances the cluster, someone means it to.
	sameSnapshot bool
}

// RequestError is a request that cannot be run as it stands: the user's to correct.
type RequestError struct{ Err error }

func (e *RequestError) Error() string { return e.Err.Error() }
func (e *RequestError) Unwrap() error { return e.Err }

// The steps of a run, which Options.Observe is told of as phases.
const (
	PhaseRead   = "reading"
	PhaseBound  = "lower bound"
	PhaseSearch = "searching" // until the solver reports phases of its own
	PhaseVerify = "verifying"
	PhaseWrite  = "writing"
)

// prepare validates the request, and puts its options in the form that a result and a checkpoint record.
func (r *Request) prepare() error {
	if r.Algorithm != "" && r.Algorithm != SRA && r.Algorithm != NLS {
		return &RequestError{fmt.Errorf("algorithm is %q; give %s or %s", r.Algorithm, SRA, NLS)}
	}
	if err := r.Problem.Validate(); err != nil {
		return &RequestError{err}
	}
	if err := r.Options.Validate(r.Problem); err != nil {
		return &RequestError{err}
	}
	r.Algorithm, r.Started = cmp.Or(r.Algorithm, SRA), cmp.Or(r.Started, time.Now())
	r.Options.Rules = r.Options.InUnitsOf(r.Problem)
	if !r.Options.Foresees(r.Problem) {
		r.Options.Horizon = 0
	}
	return nil
}

func newPlanning(r Request) (*planning, error) {
	if err := r.prepare(); err != nil {
		return nil, err
	}
	r.Options.Waves = r.Options.PlanningRules().Waves // a result records a number
	pl := &planning{Request: r, clock: newClock(&r), problem: r.Problem.Ahead(&r.Options), options: r.Options}
	pl.options.Window = 0
	pl.fixedOverhead = float64(fixedMoves * model.NewCost(model.NewMeasure(pl.problem), &pl.options).MeanPrice())
	return pl, nil
}

func (r *Request) solve(ctx context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	if r.Algorithm == NLS {
		return nls.Solve(ctx, p, options)
	}
	return sra.Solve(ctx, p, options)
}

func announce(options *model.Options, phase string) {
	if options.Observe != nil {
		options.Observe(model.Progress{Phase: phase})
	}
}
