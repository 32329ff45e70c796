package bench

import (
	"context"
	"math"
	"os"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// Outcome is what one run measured. It is an entry of the cache.
type Outcome struct {
	Key         string        `json:"key"`
	Fingerprint string        `json:"fingerprint"`
	Solver      Solver        `json:"solver"`
	Options     model.Options `json:"options"`
	Leaves      int           `json:"leaves"`
	Borrowed    int           `json:"borrowed"`
	Shards      int           `json:"shards"`

	Before float64 `json:"imbalance_before"`
	// Imbalance is that of the verified plan or, from the lower bound's run, the bound.
	Imbalance   float64               `json:"imbalance"`
	Severity    model.Severity        `json:"severity"` // of the violations that remain
	Moves       int                   `json:"moves"`
	Waves       int                   `json:"waves"`
	Stopped     model.StopReason      `json:"stopped"`
	Evaluations int64                 `json:"evaluations"`
	Seconds     float64               `json:"seconds"` // of the search alone
	PeakMemory  uint64                `json:"peak_memory_bytes"`
	Operators   []model.OperatorCount `json:"operators,omitempty"`
	Trace       Trace                 `json:"trace"`

	Host string `json:"host"`
	Part string `json:"part"`
}

// execute makes one run. The solver gets all of the time: the lower bound is a run of its own.
func execute(ctx context.Context, p *model.Problem, solver Solver, options model.Options) (*Outcome, error) {
	outcome := &Outcome{Solver: solver, Options: options, Leaves: len(datasets.Serving(p)), Borrowed: len(p.Borrowed()), Shards: len(p.Shards)}
	outcome.Host, _ = os.Hostname() // a label only

	var err error
	outcome.PeakMemory = peakMemory(func() {
		if solver == LowerBound {
			outcome.prove(ctx, p)
		} else {
			err = outcome.solve(ctx, p)
		}
	})
	if ctx.Err() != nil {
		return nil, ErrInterrupted // a search cut short is no measurement
	}
	return outcome, err
}

func (o *Outcome) prove(ctx context.Context, p *model.Problem) {
	started := time.Now()
	budget := bound.Budget{Effort: o.Options.Effort, TimeLimit: o.Options.TimeLimit, Threads: o.Options.Threads}
	o.Imbalance = bound.Compute(ctx, p, o.Options.PlanningRules(), budget).Value
	o.Seconds = time.Since(started).Seconds()
}

func (o *Outcome) solve(ctx context.Context, p *model.Problem) error {
	started, options := time.Now(), o.Options
	options.Observe = func(progress model.Progress) {
		if progress.Checkpoint != nil {
			o.Trace.observe(time.Since(started).Seconds(), progress.Imbalance)
		}
	}
	result, err := planner.Request{Problem: p, Algorithm: o.Solver.algorithm(), Options: options, Bare: true}.Solve(ctx)
	if err != nil {
		return err
	}
	metrics := &result.Metrics
	o.Severity, o.Operators = result.Replay.SeverityAfter, result.Operators
	o.Before, o.Imbalance = metrics.ImbalanceBefore, metrics.ImbalanceAfter
	o.Moves, o.Waves, o.Stopped = metrics.Moves, metrics.Waves, metrics.Stopped
	o.Evaluations, o.Seconds = metrics.Evaluations, metrics.Seconds.Search
	o.Trace = append(o.Trace, Moment{Seconds: time.Since(started).Seconds(), Imbalance: o.Imbalance})
	return nil
}

// Trace is the course of a search: its best valid plan over time. The last moment is the result.
type Trace []Moment

// Moment is a point of a Trace.
type Moment struct {
	Seconds   float64 `json:"seconds"`
	Imbalance float64 `json:"imbalance"`
}

// traceResolution is the least relative change that a trace records. It keeps a trace short
// however long the search.
const traceResolution = 0.002

func (t *Trace) observe(seconds, imbalance float64) {
	if n := len(*t); n == 0 || math.Abs(imbalance-(*t)[n-1].Imbalance) > traceResolution*imbalance {
		*t = append(*t, Moment{Seconds: seconds, Imbalance: imbalance})
	}
}

// Reached returns when the search fell to level for good. It may rise on the way, as repair comes
// before balance.
func (t Trace) Reached(level float64) (seconds float64, ok bool) {
	for i := len(t) - 1; i >= 0 && AtMost(t[i].Imbalance, level); i-- {
		seconds, ok = t[i].Seconds, true
	}
	return seconds, ok
}

// AtMost compares imbalances, which are sums that differ by rounding with their order.
func AtMost(imbalance, level float64) bool { return imbalance <= level+1e-9*max(1, level) }

// Speed returns the evaluations per second, on all threads together.
func (o *Outcome) Speed() float64 {
	if o.Seconds == 0 {
		return 0
	}
	return float64(o.Evaluations) / o.Seconds
}
