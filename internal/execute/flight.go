package execute

import (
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
	}
	delete(r.attempts, t.Move)
	return r.marker.begin()
}

// follow brings the tasks up to date with a placement.
func (r *runner) follow(ctx context.Context, p *Placement) error {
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
			r.speed.land(r.flights[t.Move], r.speed.rate(p.route(t.Move), inFlight), p.Unmeasured)
			t.state, r.outcome.Moves, r.outcome.Bytes = ended, r.outcome.Moves+1, r.outcome.Bytes+t.bytes
			delete(r.flights, t.Move)
		case atSource:
			return fmt.Errorf("%s failed: the cluster gave it up before the copy had started there; look at the disk and the log of %s", r.describe(t.Move), r.name(t.To))
		default: // a check tells whether the copy is still needed
			t.state, r.checks.due = pending, true
			delete(r.flights, t.Move)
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
	if p.Unmeasured {
		c.Copied, c.Phase = f.seen.Copied, f.seen.Phase
		limit += time.Duration(f.bytes/slowestCopy) * time.Second
	}
	r.speed.measure(f, c.Copied, r.speed.rate(p.route(t.Move), inFlight))
	if c.Copied < f.seen.Copied {
		f.restarts++
	}
	if c.Copied > f.furthest || c != f.seen && f.restarts <= mostRestarts {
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
		t.state = pending
		delete(r.flights, t.Move)
		return fmt.Errorf("%w. It was cancelled, and the copy stays where it was", err)
	}
	if finisher, finishes := r.driver.(Finisher); finishes && c.Ready {
		return finisher.Finish(ctx, t.Move)
	}
	return nil
}
