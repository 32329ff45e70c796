package execute

import (
	"context"
	"log/slog"
	"time"
)

// Options pace a run. Start from DefaultOptions.
type Options struct {
	// Window, unless 0, is the time within which every copy must end. What does not fit is left.
	Window time.Duration
	// Stall is how long a copy in flight may make no progress, and how long a node may be away, a
	// lost copy may not recover, the cluster may not answer, or allocation may be frozen.
	Stall time.Duration

	Poll time.Duration // the least time between two polls
	// Recheck is the age from which the last check of the plan no longer lets a move start.
	Recheck time.Duration
	// Grace is how long the cluster gets to begin a recovery, or to drop a copy from an excluded node.
	// A lack of room gets that and the cluster's Lag.
	Grace time.Duration

	Observe func(Progress)
	Note    func(format string, args ...any)
	Audit   *slog.Logger // gets a record for each step of a move
}

// DefaultOptions returns the options of a plain `sra apply`, which report to nobody.
func DefaultOptions() Options {
	return Options{
		Stall: 5 * time.Minute, Poll: 500 * time.Millisecond, Recheck: 2 * time.Second, Grace: 15 * time.Second,
		Observe: func(Progress) {}, Note: func(string, ...any) {}, Audit: slog.New(slog.DiscardHandler),
	}
}

// Progress is a view of a run. Its totals are what was left when the run began.
type Progress struct {
	Landed, Moves int
	Running       int
	Copied, Bytes int64
	TimeLeft      time.Duration // at the speed measured so far; 0 if unknown
	PausedSince   time.Time     // of the balancer, or zero
	WaitsFor      string        // such as "a backup", if that holds up a move
}

// Outcome is what a run did.
type Outcome struct {
	Moves      int       `json:"moves"`
	Bytes      int64     `json:"bytes"`
	Promotions int       `json:"promotions"`
	Retries    int       `json:"refusals_retried"`
	Dropped    []Dropped `json:"dropped"`
	TakenBack  int       `json:"taken_back"` // moves whose other halves could not follow; Moves counts both ways
	Seconds    float64   `json:"seconds"`
	Released   []string  `json:"nodes_released"` // empty, and excluded if the engine can: they can be given back
	Finished   bool      `json:"finished"`
	MovesLeft  int       `json:"moves_left"`
	BytesLeft  int64     `json:"bytes_left"`
	Paused     bool      `json:"balancer_paused"` // still, so that an unfinished plan keeps its progress
	Restored   bool      `json:"-"`               // the run has ended a pause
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

	rest       *remainder
	record     record
	checks     checks
	flights    map[Move]*flight
	attempts   map[Move]*attempts
	resent     map[Move]int // after the cluster had given them up
	waitsFor   string
	failure    error // of the first move that failed
	takingBack bool  // the run has stopped, but for that
	speed      speed
	watch      watch
}

// Run carries out the rest of the plan. It returns an outcome even with an error. It restores the
// balancer, also after a run that crashed, unless that would refill a node that is being emptied or
// undo a plan that has outlasted its window.
func (p *Plan) Run(ctx context.Context, driver Driver, options Options) (*Outcome, error) {
	began := time.Now()
	r := &runner{Options: options, Plan: p, driver: driver, flights: map[Move]*flight{}, attempts: map[Move]*attempts{}, resent: map[Move]int{}}
	r.allocator, _ = driver.(Allocator)
	r.outcome.Released, r.outcome.Dropped = []string{}, []Dropped{}
	if options.Window > 0 {
		r.deadline = began.Add(options.Window)
	}
	lock, err := p.marker.lock()
	if err != nil {
		return &r.outcome, err
	}
	defer lock.Close()
	err = r.run(ctx)
	if err == nil {
		err = r.resume(ctx)
		r.outcome.Finished = true
	} else {
		err = r.stop(ctx, err)
	}
	if r.outcome.Finished || !p.marker.begun() {
		p.marker.remove()
	}
	r.outcome.TakenBack, r.outcome.Seconds = len(r.record.takenBack), time.Since(began).Seconds()
	return &r.outcome, err
}

func (r *runner) run(ctx context.Context) (err error) {
	// An interrupt waits for this look, which tells whether a drain has progress to keep, and must
	// not leave it unknown whether the pause took effect.
	steady := context.WithoutCancel(ctx)
	r.start, err = r.inspect(steady, r.driver)
	if err != nil {
		return err
	}
	resuming, found := r.marker.begun(), r.start.Placement
	r.rest = r.locate(r.start, r.result.Plan, resuming)
	r.watch = watch{last: found, usual: &Placement{Health: min(found.Health, Yellow)}}
	if r.allocator != nil {
		if err := r.allocator.Pause(steady); err != nil {
			return err
		}
		if found.Paused {
			r.Note("took over the pause of the balancer that an earlier run left")
		} else {
			r.Note("paused the balancer")
		}
	}
	if err := r.carryOut(ctx, r.result.Plan, resuming); err != nil {
		return err
	}
	if len(r.outcome.Dropped) > 0 && !r.marker.begun() {
		return nothingLeft(r.outcome.Dropped)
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
	err := r.allocator.Resume(context.WithoutCancel(ctx))
	r.outcome.Paused, r.outcome.Restored = err != nil, err == nil
	return err
}
