package execute

import (
	"cmp"
	"context"
	"time"
)

// Options pace a run. Start from DefaultOptions.
type Options struct {
	// Window, unless 0, is the time within which every copy must end. What does not fit is left.
	Window time.Duration
	// Stall is how long a copy in flight may make no progress.
	Stall time.Duration

	Poll time.Duration // the least time between two polls
	// Recheck is the age from which the last check of the plan no longer lets a move start.
	Recheck time.Duration
	// Grace is how long a cluster with nothing in flight may stay below its starting health, or leave
	// a copy on an excluded node. A lack of room gets that and the cluster's Lag.
	Grace time.Duration

	Observe func(Progress)
	Note    func(format string, args ...any)
}

// DefaultOptions returns the options of a plain `sra apply`, which report to nobody.
func DefaultOptions() Options {
	return Options{
		Stall: 5 * time.Minute, Poll: 500 * time.Millisecond, Recheck: 30 * time.Second, Grace: 15 * time.Second,
		Observe: func(Progress) {}, Note: func(string, ...any) {},
	}
}

// Progress is a view of a run. Its totals are what was left when the run began.
type Progress struct {
	Landed, Moves int
	Running       int
	Copied, Bytes int64
	TimeLeft      time.Duration // at the speed measured so far; 0 if unknown
	WaitsFor      string        // such as "a backup", if that holds up a move
}

// Outcome is what a run did that finished, or that stopped at the end of its window.
type Outcome struct {
	Moves      int      `json:"moves"`
	Bytes      int64    `json:"bytes"`
	Promotions int      `json:"promotions"`
	Retries    int      `json:"refusals_retried"`
	Seconds    float64  `json:"seconds"`
	Released   []string `json:"nodes_released"` // empty, and excluded if the engine can: they can be given back
	Finished   bool     `json:"finished"`
	MovesLeft  int      `json:"moves_left"`
	BytesLeft  int64    `json:"bytes_left"`
	Paused     bool     `json:"balancer_paused"` // still, so that an unfinished plan keeps its progress
	// Advice says what the balancer will do until the next run, if that matters.
	Advice string `json:"-"`
}

// runner is a run under way.
type runner struct {
	Options
	*Plan
	driver    Driver
	allocator Allocator // nil if the driver is none
	start     *Cluster
	deadline  time.Time // of the window, or zero
	outcome   Outcome

	rest     *remainder
	checks   checks
	flights  map[Move]*flight
	attempts map[Move]*attempts
	waitsFor string
	speed    speed
	watch    watch
}

// Run carries out the rest of the plan. However it ends, it restores the balancer, also after a run
// that crashed; only a plan that outlasts its window, or a drain that is interrupted, leaves it paused.
func (p *Plan) Run(ctx context.Context, driver Driver, options Options) (*Outcome, error) {
	lock, err := p.marker.lock()
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	began := time.Now()
	r := &runner{Options: options, Plan: p, driver: driver, flights: map[Move]*flight{}, attempts: map[Move]*attempts{}}
	r.allocator, _ = driver.(Allocator)
	r.outcome.Released = []string{}
	if options.Window > 0 {
		r.deadline = began.Add(options.Window)
	}
	err = r.run(ctx)
	r.outcome.Finished = err == nil
	if err == nil {
		err = r.resume(ctx)
	} else {
		err = r.stop(ctx, err)
	}
	if r.outcome.Finished || !p.marker.begun() {
		p.marker.remove()
	}
	if err != nil {
		return nil, err
	}
	r.outcome.Seconds = time.Since(began).Seconds()
	return &r.outcome, nil
}

func (r *runner) run(ctx context.Context) error {
	if r.allocator != nil {
		// An interrupt must not leave it unknown whether the pause took effect.
		if err := r.allocator.Pause(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	// The balancer may have gone on while the user read the first status. An interrupt waits for
	// this one, which tells whether a drain has progress to keep.
	began := time.Now()
	status, err := r.Status(context.WithoutCancel(ctx), r.driver)
	if err != nil {
		return err
	}
	r.start, r.rest = status.rest.cluster, status.rest
	if err := cmp.Or(ctx.Err(), status.Obstacle); err != nil {
		return err
	}
	r.checks.done(began)
	if len(status.admit) > 0 {
		if err := r.allocator.Admit(context.WithoutCancel(ctx), status.admit, r.borrowed); err != nil {
			return err
		}
	}
	if err := r.carryOut(ctx, status.rest, r.result.After); err != nil {
		return err
	}
	if err := r.promote(ctx); err != nil {
		return err
	}
	return r.release(ctx)
}

// resume restores the balancer, also after an interrupt.
func (r *runner) resume(ctx context.Context) error {
	if r.allocator == nil {
		return nil
	}
	return r.allocator.Resume(context.WithoutCancel(ctx))
}
