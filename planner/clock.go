package planner

import (
	"context"
	"time"
)

const (
	// Verifying, reviewing and writing a plan take about finishPerShard, which is kept back from the time
	// limit. It is never more than a third of that limit.
	finishPerShard = 3 * time.Microsecond
	// leastTime is what a step gets when those before it have used up the limit.
	leastTime = 50 * time.Millisecond
	// The shares of the time that is left which a choice of primaries and a schedule may take.
	promotionShare, scheduleShare = 0.125, 0.1
)

// clock shares a time limit out among the steps of a run. Its zero value has no limit.
type clock struct {
	deadline time.Time
	least    time.Duration
}

func newClock(r *Request) clock {
	limit := r.Options.TimeLimit
	if limit == 0 {
		return clock{}
	}
	finish := min(limit/3, finishPerShard*time.Duration(len(r.Problem.Shards)))
	return clock{deadline: r.Started.Add(limit - finish), least: min(limit, leastTime)}
}

// timeFor returns a share of the time that is left, or 0 if there is no limit.
func (c clock) timeFor(share float64) time.Duration {
	if c.deadline.IsZero() {
		return 0
	}
	return max(c.least, time.Duration(share*float64(time.Until(c.deadline))))
}

// within returns a context that also ends after a share of the time that is left.
func (c clock) within(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	if c.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.timeFor(share))
}
