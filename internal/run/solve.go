package run

import (
	"context"
	"fmt"
	"time"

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
	// SkipBound leaves the lower bound at 0, and all of the time to the solver.
	SkipBound bool
}

// RequestError is a request that cannot be run as it stands: the user's to correct.
type RequestError struct{ Err error }

func (e *RequestError) Error() string { return e.Err.Error() }
func (e *RequestError) Unwrap() error { return e.Err }

// Result is a verified plan and its figures.
type Result struct {
	Solution *model.Solution
	Metrics  Metrics
}

// Metrics is the content of metrics.json.
type Metrics struct {
	ImbalanceBefore float64          `json:"imbalance_before"`
	ImbalanceAfter  float64          `json:"imbalance_after"`
	LowerBound      *float64         `json:"lower_bound"` // nil while violations remain
	Moves           int              `json:"moves"`
	Waves           int              `json:"waves"`
	Stopped         model.StopReason `json:"stopped"`
	Evaluations     int64            `json:"evaluations"`
	Seconds         Seconds          `json:"seconds"`
}

// Seconds is the wall-clock time of a run, up to the writing of its files.
type Seconds struct {
	Bound  float64 `json:"bound"`
	Search float64 `json:"search"`
	Total  float64 `json:"total"`
}

// Solve runs a request in memory. A cancelled ctx gives the best plan so far and no error.
func Solve(ctx context.Context, request Request) (*Result, error) {
	solve := sra.Solve
	switch request.Algorithm {
	case SRA:
	case NLS:
		solve = nls.Solve
	default:
		return nil, &RequestError{fmt.Errorf("algorithm is %q; give %s or %s", request.Algorithm, SRA, NLS)}
	}
	if err := request.Options.Validate(request.Problem); err != nil {
		return nil, &RequestError{err}
	}
	started := time.Now()
	solution, err := solve(ctx, request.Problem, request.Options)
	if err != nil {
		return nil, err
	}
	measure, seconds := model.NewMeasure(request.Problem), time.Since(started).Seconds()
	return &Result{Solution: solution, Metrics: Metrics{
		ImbalanceBefore: measure.ImbalanceBefore(), ImbalanceAfter: measure.ImbalanceAfter(&solution.Plan),
		Moves: solution.Plan.Moves(), Waves: len(solution.Plan.Waves), Stopped: solution.Stopped,
		Evaluations: solution.Evaluations, Seconds: Seconds{Search: seconds, Total: seconds},
	}}, nil
}
