package execute

import (
	"context"
	"slices"
	"time"

	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
)

// checks pace the checks of the plan, each of which reads the whole cluster.
type checks struct {
	last, next time.Time // when the last ended, and when another is affordable
	due        bool      // no move starts until one has passed
	failing    time.Time // since when they fail, or zero
}

func (c *checks) done(began time.Time) {
	c.last = time.Now()
	c.next = c.last.Add(lookShare * c.last.Sub(began))
}

// carryOut ends when each copy has been seen on its target. A cluster that has come to rest proves
// nothing: a move that fails leaves it at rest too. after is where the moves leave the copies, or nil.
func (r *runner) carryOut(ctx context.Context, rest *remainder, after *model.Problem) error {
	if err := r.take(rest); err != nil {
		return err
	}
	overrun := false
	return r.pollUntil(ctx, func(p *Placement, well bool) (bool, error) {
		if err := r.follow(ctx, p); err != nil {
			return false, err
		}
		var err error
		if well && r.needsCheck(p) {
			p, err = r.recheck(ctx, after)
			if err != nil {
				return false, err
			}
		}
		if well && !r.checks.due && p.Health <= r.start.Placement.Health {
			err = r.send(ctx, p)
		}
		if !overrun && len(r.flights) > 0 && r.windowOver() {
			overrun = true
			r.Note("the window is over, but copying was slower than measured; waiting for the copies in flight")
		}
		r.Observe(r.progress())
		return well && !slices.ContainsFunc(r.rest.tasks, func(t *task) bool { return t.state != ended }), err
	})
}

// take makes the tasks of a check the run's own.
func (r *runner) take(rest *remainder) error {
	r.rest = rest
	r.speed.use(rest)
	earlier := r.attempts
	r.attempts = map[Move]*attempts{}
	for _, t := range rest.tasks {
		if tried := earlier[t.Move]; tried != nil {
			r.attempts[t.Move] = tried
		}
		if t.state == running {
			if err := r.setOut(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// needsCheck is true if a move that could start now relies on room that others have freed since the
// last check, or on a check that is old.
func (r *runner) needsCheck(p *Placement) bool {
	// A run that would stand idle does not wait for its turn.
	if idle := len(r.flights) == 0 && r.checks.failing.IsZero() && len(r.attempts) == 0; !idle && time.Now().Before(r.checks.next) {
		return false
	}
	old, inFlight := time.Since(r.checks.last) > r.Recheck, trafficOf(p)
	return r.checks.due || slices.ContainsFunc(r.rest.tasks, func(t *task) bool {
		return (old || len(t.needs) > 0) && t.ready() && r.hasRoom(t, p, inFlight)
	})
}

// recheck verifies and schedules the moves that have not ended. A node deletes a copy some time
// after it has left, and a cluster can change while it is read, so those failures get patience.
func (r *runner) recheck(ctx context.Context, after *model.Problem) (*Placement, error) {
	defer r.checks.done(time.Now())
	cluster, err := r.driver.Inspect(ctx, View{Borrowed: r.borrowed})
	if err != nil {
		return nil, r.postpone(err)
	}
	if err := cluster.Placement.damageSince(r.start); err != nil {
		return nil, err
	}
	if err := r.follow(ctx, cluster.Placement); err != nil {
		return nil, err
	}
	tasks := only(r.rest.tasks, func(t *task) bool { return t.state != ended })
	plan := progress.Plan{After: after}
	for _, t := range tasks {
		plan.Moves = append(plan.Moves, t.row)
	}
	rest := r.locate(cluster, plan, false)
	if err := r.verify(rest); lacksOnlyRoom(err) {
		return nil, r.postpone(err)
	} else if err != nil {
		return nil, err
	}
	for row, state := range rest.States {
		if state == progress.Gone || state == progress.Done {
			r.Note("skipped %s: the cluster has deleted or placed that copy by itself, or the move is no longer needed", r.describe(tasks[row].Move))
			delete(r.flights, tasks[row].Move)
		}
	}
	r.checks.due, r.checks.failing = false, time.Time{}
	return cluster.Placement, r.take(rest)
}

// postpone holds all moves back until a later check, and returns err once that is no use.
func (r *runner) postpone(err error) error {
	r.checks.due = true
	if r.checks.failing.IsZero() {
		r.checks.failing = time.Now()
	} else if r.outOfPatience(r.checks.failing) {
		return err
	}
	return nil
}

func (r *runner) progress() Progress {
	landed, copied := r.outcome.Moves, r.outcome.Bytes
	p := Progress{Landed: landed, Moves: landed, Running: len(r.flights), Copied: copied, Bytes: copied, WaitsFor: r.waitsFor}
	for _, t := range r.rest.tasks {
		if t.state != ended {
			p.Moves, p.Bytes = p.Moves+1, p.Bytes+t.bytes
		}
	}
	for _, f := range r.flights {
		p.Copied += min(f.seen.Copied, f.bytes)
	}
	if left := p.Moves - p.Landed; left > 0 && r.speed.known() {
		share := float64(p.Bytes-p.Copied) / float64(max(1, r.rest.bytes))
		p.TimeLeft = r.speed.duration(share*r.rest.seconds, float64(left)/float64(r.caps.Total))
	}
	return p
}
