// Package pace tells how far a search or a bound has come: by the clock if it has a time limit, and
// otherwise by the work that it counts. A unit of work is about a nanosecond on one core of a recent
// server. Being a count and not a time, it gives the same result on any hardware and any threads.
package pace

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// grace is how long the passes that finish a job may go on after an interrupt or the time limit.
const grace = 400 * time.Millisecond

// Budget is what a job may spend.
type Budget struct {
	Work    float64 // with a time limit, an estimate
	Threads int
	// Limit, unless 0, is the time from Start after which the job is over. It has until Deadline to finish.
	Limit           time.Duration
	Start, Deadline time.Time
	Ahead           float64 // the share that was done before a resumed job started
	Reserved        float64 // the share that is kept back until Pace.Release
}

// Pace follows one job through its budget.
type Pace struct {
	Budget
	ctx   context.Context
	spent int64
}

// New starts a job, which ends early if ctx does.
func New(ctx context.Context, budget Budget) *Pace {
	budget.Work = min(max(1, budget.Work), 1e18)
	return &Pace{Budget: budget, ctx: ctx}
}

// Done returns the share of the job that is over, leaving out what is reserved. It is 1 or more after an interrupt.
func (p *Pace) Done() float64 { return p.Overall() / (1 - p.Reserved) }

// Release adds the share that was reserved. Done falls to match.
func (p *Pace) Release() { p.Reserved = 0 }

// Overall returns the share of the whole budget that is spent.
func (p *Pace) Overall() float64 {
	switch {
	case p.Interrupted():
		return 1
	case p.Timed():
		return p.Ahead + float64(time.Since(p.Start))/float64(p.Limit)
	default:
		return p.Ahead + float64(p.spent)/p.Work
	}
}

// Interrupted reports whether the caller wants the job to end now.
func (p *Pace) Interrupted() bool { return p.ctx.Err() != nil }

// Late reports whether the job has been interrupted, or its time is up. Any thread may call it.
func (p *Pace) Late() bool { return p.Interrupted() || p.Timed() && p.Done() >= 1 }

// Overdue reports whether even the passes that finish a job have to end: a short grace has passed
// since an interrupt or the deadline. Only one thread may call it.
func (p *Pace) Overdue() bool {
	if p.Interrupted() && (p.Deadline.IsZero() || time.Until(p.Deadline) > 0) {
		p.Deadline = time.Now()
	}
	return !p.Deadline.IsZero() && time.Since(p.Deadline) > grace
}

// Timed reports whether the job has a time limit.
func (p *Pace) Timed() bool { return p.Limit > 0 }

// Spent returns the work done.
func (p *Pace) Spent() int64 { return p.spent }

// Spend records work done. Only one thread may call it.
func (p *Pace) Spend(work int64) { p.spent += work }

// Parallel calls job on each of n items, and spends the work that it returns. Each of up to so many
// workers takes a batch of items at a time. It gives up, and returns false, on an interrupt.
func (p *Pace) Parallel(workers, n, batch int, job func(worker, item int) int64) bool {
	var next, work atomic.Int64
	run := func(worker int) {
		for !p.Interrupted() {
			first, sum := int(next.Add(int64(batch)))-batch, int64(0)
			if first >= n {
				return
			}
			for item := first; item < min(first+batch, n); item++ {
				sum += job(worker, item)
			}
			work.Add(sum)
		}
	}
	var running sync.WaitGroup
	for worker := 1; worker < min(workers, n/batch); worker++ {
		running.Go(func() { run(worker) })
	}
	run(0)
	running.Wait()
	p.Spend(work.Load())
	return !p.Interrupted()
}

// Stage is a part of a job with its own progress from 0 to 1.
type Stage struct {
	Pace     *Pace
	from, to float64 // shares of the whole job
}

// Stage returns the next part of the job: the given share of all that is left.
func (p *Pace) Stage(share float64) Stage { return p.Span(0, 1).Rest(share) }

// StageOf returns the next part of the job, for about that much work.
func (p *Pace) StageOf(work int64) Stage {
	return p.Stage(min(1, float64(work)/max(1, p.Span(0, 1).Left())))
}

// Span returns the part of the job between two shares of the whole, which may have begun.
func (p *Pace) Span(from, to float64) Stage { return Stage{p, from, to} }

// Part returns the part of the stage between two shares of it.
func (s Stage) Part(from, to float64) Stage {
	return Stage{s.Pace, s.from + float64(from*(s.to-s.from)), s.from + float64(to*(s.to-s.from))}
}

// Rest returns the next part of the stage: the given share of what is left of it.
func (s Stage) Rest(share float64) Stage {
	from := s.Progress()
	return s.Part(from, from+float64(share*(1-from)))
}

// Progress returns the share of the stage that is over, from 0 to 1.
func (s Stage) Progress() float64 {
	done := s.Pace.Done()
	if done >= s.to {
		return 1
	}
	return max(0, done-s.from) / (s.to - s.from)
}

// Over reports whether the stage has ended.
func (s Stage) Over() bool { return s.Progress() >= 1 }

// Work returns the work that the whole stage has.
func (s Stage) Work() float64 { return (s.to - s.from) * (1 - s.Pace.Reserved) * s.Pace.Work }

// Left returns the work that the stage has left. It is below 0 by as much as the stage has overrun.
func (s Stage) Left() float64 {
	if s.Pace.Interrupted() {
		return math.Inf(-1)
	}
	return s.Pace.Span(s.Pace.Done(), s.to).Work()
}
