package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// slowestCopy, in bytes a second, sets the deadline of a copy whose progress the engine does not tell.
	slowestCopy = 1 << 20
	// A copy that has started over more often than mostRestarts advances only by getting further than ever.
	mostRestarts = 2
	// A move that the cluster has given up, as it does when a node restarts, is sent again mostResends times.
	mostResends = 2
)

// flight is one of the plan's moves under way.
type flight struct {
	bytes    int64
	seen     Copy      // at the last poll
	advanced time.Time // when that last changed
	furthest int64     // that it has ever come
	restarts int
	gauge
}

// setOut notes that the cluster has taken a move. Only from then on is a later run a resumption.
func (r *runner) setOut(t *task) error {
	now, adopted := time.Now(), t.state == running
	t.state, r.watch.busy = running, now
	if r.flights[t.Move] == nil {
		r.flights[t.Move] = &flight{bytes: t.bytes, advanced: now, gauge: gauge{polled: now, adopted: adopted}}
		r.audit("move started", t, "by_an_earlier_run", adopted)
	}
	delete(r.attempts, t.Move)
	return r.marker.begin()
}

// audit records a step of a move.
func (r *runner) audit(event string, t *task, more ...any) {
	r.Audit.Info(event, append([]any{"shard", t.Group, "from", t.row.From, "to", t.row.To, "bytes", t.bytes}, more...)...)
}

// endFlight notes that a move is no longer in flight, and how that came about.
func (r *runner) endFlight(t *task, state taskState, outcome string) {
	t.state = state
	delete(r.flights, t.Move)
	r.audit("move ended", t, "outcome", outcome)
}

// follow brings the tasks up to date with a placement.
func (r *runner) follow(ctx context.Context, p *Placement) error {
	if r.checks.first != nil {
		return nil
	}
	inFlight := trafficOf(p)
	for _, t := range r.rest.tasks {
		if t.state != running && !t.ready() {
			continue
		}
		c, arriving := p.arriving(t.Move)
		arriving = arriving && c.Node == t.From
		atSource, atTarget := p.restsOn(t.Group, t.From), p.restsOn(t.Group, t.To)
		// A move may have begun although its reply was lost.
		if t.state == pending && (arriving || atTarget && !atSource && r.attempts[t.Move] != nil) {
			if err := r.setOut(t); err != nil {
				return err
			}
		}
		switch {
		case t.state == pending:
			r.checks.due = r.checks.due || (!atSource || atTarget) && inFlight.groups[t.Group] == 0
		case arriving:
			if err := r.advance(ctx, t, c, p, inFlight); err != nil {
				return err
			}
		case atTarget:
			f := r.flights[t.Move]
			r.speed.land(f, r.speed.rate(p.route(t.Move), inFlight), f.seen.Unmeasured && f.total.seconds > settleSeconds)
			r.outcome.Moves++
			r.outcome.Bytes += t.bytes
			r.record.made = append(r.record.made, t.Move)
			r.record.spend(t.bytes)
			r.endFlight(t, ended, "landed")
		case atSource:
			r.endFlight(t, pending, "given up by the cluster")
			r.attempt(t).givenUp = time.Now()
			if r.resent[t.Move] == mostResends {
				r.fail(t, fmt.Errorf("%s failed: the cluster gave it up %d times; look at the disk and the log of %s", r.describe(t.Move), mostResends+1, r.name(t.To)))
			}
		default: // a check tells whether the copy is still needed
			r.endFlight(t, pending, "its copy is gone")
			r.checks.due = true
		}
	}
	return r.finishOthers(ctx, p)
}

// finishOthers ends the moves that a run of another plan left in flight, as every check counts on.
func (r *runner) finishOthers(ctx context.Context, p *Placement) error {
	finisher, finishes := r.driver.(Finisher)
	for move, c := range p.inFlight() {
		if finishes && c.Ready && c.Failure == "" && r.flights[move] == nil {
			if err := finisher.Finish(ctx, move); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance sees to a copy in flight: it measures it, ends it if it is ready, and gives it up if it stalls.
func (r *runner) advance(ctx context.Context, t *task, c Copy, p *Placement, inFlight *traffic) error {
	f, limit := r.flights[t.Move], r.Stall
	finisher, finishes := r.driver.(Finisher)
	if r.watch.outage != nil {
		f.advanced = time.Now()
		// Left alone, a copy that is still empty could become its group's primary. The driver keeps any other.
		if _, present := p.Members[t.From]; finishes && !present && r.driver.Cancel(ctx, t.Move) == nil {
			r.endFlight(t, pending, "cancelled")
			return nil
		}
	}
	if c.Unmeasured {
		c.Copied, c.Phase = f.seen.Copied, f.seen.Phase
		limit += time.Duration(f.bytes/slowestCopy) * time.Second
	}
	r.speed.measure(f, c.Copied, r.speed.rate(p.route(t.Move), inFlight))
	if c.Copied < f.seen.Copied {
		f.restarts++
	}
	if c.Copied > f.furthest || c.advancedFrom(f.seen) && f.restarts <= mostRestarts {
		f.advanced = time.Now()
	}
	f.seen, f.furthest = c, max(f.furthest, c.Copied)
	if c.Failure != "" || time.Since(f.advanced) > limit {
		err := fmt.Errorf("%s has made no progress for %v; look at the disk and the log of %s", r.describe(t.Move), limit, r.name(t.To))
		if c.Failure != "" {
			err = fmt.Errorf("%s cannot succeed: %s", r.describe(t.Move), c.Failure)
		} else if c.Ready {
			return fmt.Errorf("%s has its copy, but the old one is not gone after %v; look at the log of %s", r.describe(t.Move), limit, r.name(t.From))
		}
		if failed := r.driver.Cancel(ctx, t.Move); failed != nil {
			return errors.Join(err, fmt.Errorf("it could not be cancelled: %w", failed))
		}
		r.endFlight(t, pending, "cancelled")
		r.fail(t, fmt.Errorf("%w. It was cancelled, and the copy stays where it was", err))
		return nil
	}
	if finishes && c.Ready {
		return finisher.Finish(ctx, t.Move)
	}
	return nil
}

// errHalted ends the moves of a run in which one has failed.
var errHalted = errors.New("a move has failed")

// fail drops a move that points to a fault in the cluster. The run then starts only the moves that it
// owes, and ends with that error.
func (r *runner) fail(t *task, err error) {
	r.failure = cmp.Or(r.failure, err)
	r.drop(t.Group, err)
}
