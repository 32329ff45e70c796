package bound

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// meter tells how much of a budget is spent, in nanoseconds. With a time limit it reads the clock.
// Otherwise it adds up the steps that the algorithms count, each about a nanosecond of one core,
// so that the result depends on neither the hardware nor the threads.
type meter struct {
	ctx     context.Context
	start   time.Time // zero without a time limit
	steps   atomic.Int64
	threads int
}

func (m *meter) count(steps int) { m.steps.Add(int64(steps)) }

func (m *meter) now() float64 {
	if m.start.IsZero() {
		return float64(m.steps.Load())
	}
	return float64(time.Since(m.start))
}

// before reports whether work may go on that has to stop at end.
func (m *meter) before(end float64) bool { return m.ctx.Err() == nil && m.now() < end }

// share returns the moment at which a fraction of what is left before end is spent.
func (m *meter) share(end, fraction float64) float64 {
	now := m.now()
	return now + (end-now)*fraction
}

// spread calls job on each of n items, from up to m.threads workers, and counts the steps that it
// returns. It gives up, and returns false, if the context ends.
func (m *meter) spread(n int, job func(worker, item int) int) bool {
	const batch = 16
	var next atomic.Int64
	run := func(worker int) {
		steps := 0
		for m.ctx.Err() == nil {
			first := int(next.Add(batch)) - batch
			if first >= n {
				break
			}
			for item := first; item < min(first+batch, n); item++ {
				steps += job(worker, item)
			}
		}
		m.count(steps)
	}
	var workers sync.WaitGroup
	for worker := 1; worker < min(m.threads, n/(4*batch)); worker++ {
		workers.Go(func() { run(worker) })
	}
	run(0)
	workers.Wait()
	return m.ctx.Err() == nil
}
