package execute

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
)

// refusedRecheck multiplies Options.Recheck for a move that the cluster has refused, which may wait for hours.
const refusedRecheck = 15

// checks pace the checks of the plan, each of which reads the whole cluster.
type checks struct {
	last, next time.Time // when the last ended, and when another is affordable
	due        bool      // no move starts until one has passed
	failing    time.Time // since when they fail, or zero

	first   *progress.Plan // the moves to check, until a check has made tasks of them
	correct bool           // that check is to fetch the copies that have strayed
	after   *model.Problem // where the moves leave the copies, or nil
}

func (c *checks) done(began time.Time) {
	c.last = time.Now()
	c.next = c.last.Add(lookShare * c.last.Sub(began))
}

// carryOut ends when each copy has been seen on its target, or its move has been dropped. A cluster
// that has come to rest proves nothing: a move that fails leaves it at rest too.
func (r *runner) carryOut(ctx context.Context, plan progress.Plan, correct bool) error {
	r.checks = checks{due: true, first: &plan, correct: correct, after: plan.After}
	overrun := false
	err := r.pollUntil(ctx, func(p *Placement, well bool) (bool, error) {
		err := r.follow(ctx, p)
		if err == nil && well && r.needsCheck(p) {
			p, err = r.recheck(ctx)
		}
		if err == nil && well && !r.checks.due {
			err = r.send(ctx, p)
		}
		if !overrun && len(r.flights) > 0 && r.windowOver() {
			overrun = true
			r.Note("the window is over, but copying was slower than measured; waiting for the copies in flight, and for the other halves of their swaps")
		}
		r.Observe(r.progress())
		unfinished := slices.ContainsFunc(r.rest.tasks, func(t *task) bool { return t.state != ended })
		return err == nil && well && !r.checks.due && !unfinished && !p.anyNeedsRun(r.driver), err
	})
	if err == nil && r.failure != nil {
		return errHalted
	}
	return err
}

// needsCheck is true if a move that could start now relies on room that others have freed since the
// last check, or on a check that is old.
func (r *runner) needsCheck(p *Placement) bool {
	// A run that would stand idle does not wait for its turn.
	if idle := len(r.flights) == 0 && r.checks.failing.IsZero() && len(r.attempts) == 0; !idle && time.Now().Before(r.checks.next) {
		return false
	}
	if r.checks.due {
		return true
	}
	s, age := r.newSender(p), time.Since(r.checks.last)
	return slices.ContainsFunc(r.rest.tasks, func(t *task) bool {
		old := age > r.Recheck && (r.attempts[t.Move] == nil || age > refusedRecheck*r.Recheck)
		return len(t.needs) > 0 && t.ready() && r.hasRoom(t, p, s.inFlight) || old && s.mayStart(t)
	})
}

// recheck verifies, amends and schedules the moves that have not ended. A node deletes a copy some time
// after it has left, and a cluster can change while it is read, so those failures get patience.
func (r *runner) recheck(ctx context.Context) (*Placement, error) {
	defer r.checks.done(time.Now())
	r.checks.due = true
	patient := r.checks.failing.IsZero() || !r.outOfPatience(r.checks.failing)
	r.checks.failing = cmp.Or(r.checks.failing, time.Now())
	cluster, err := r.driver.Inspect(ctx, View{Borrowed: r.borrowed})
	if err != nil && patient {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if well, err := r.assess(cluster.Placement); !well {
		return nil, err
	}
	if err := r.follow(ctx, cluster.Placement); err != nil {
		return nil, err
	}
	plan := cmp.Or(r.checks.first, r.rowsLeft())
	rest, err := r.check(cluster, *plan, r.record, r.checks.correct, patient && r.marker.begun())
	if errors.Is(err, errNoRoomYet) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return cluster.Placement, r.take(ctx, rest)
}

func (r *runner) rowsLeft() *progress.Plan {
	plan := &progress.Plan{After: r.checks.after}
	for _, t := range r.rest.tasks {
		if t.state != ended {
			plan.Moves = append(plan.Moves, t.row)
		}
	}
	return plan
}

// take makes the tasks of a check the run's own.
func (r *runner) take(ctx context.Context, rest *remainder) error {
	first := r.checks.first != nil
	if !first {
		for _, row := range rest.skipped {
			r.Note("skipped %s: the cluster has deleted or placed that copy by itself, or the move is no longer needed", r.describeRow(row))
		}
	}
	r.noteDropped(rest.dropped)
	for _, group := range rest.record.takenBack[len(r.record.takenBack):] {
		r.Note("taking back the move of %s: the other half of its swap cannot follow", model.Printable(group))
	}
	r.rest, r.record = rest, rest.record
	r.checks = checks{after: r.checks.after}
	r.speed.use(rest)
	tried, flights := r.attempts, r.flights
	r.attempts, r.flights = map[Move]*attempts{}, map[Move]*flight{}
	for _, t := range rest.tasks {
		if tried[t.Move] != nil {
			r.attempts[t.Move] = tried[t.Move]
		}
		if t.state == running {
			r.flights[t.Move] = flights[t.Move]
			if err := r.setOut(t); err != nil {
				return err
			}
		}
	}
	if admit := r.toAdmit(rest); first && len(admit) > 0 {
		return r.allocator.Admit(context.WithoutCancel(ctx), admit, r.borrowed)
	}
	return nil
}

// drop gives up a group's pending moves. The next check drops those that relied on them.
func (r *runner) drop(group string, cause error) {
	goes := func(t *task) bool { return t.Group == group && t.isPending() }
	var dropped []Dropped
	for _, t := range only(r.rest.tasks, goes) {
		dropped = append(dropped, r.dropOf(t.row, cause))
	}
	r.noteDropped(dropped)
	r.rest.tasks = only(r.rest.tasks, func(t *task) bool { return !goes(t) })
	r.checks.due = true
}

func (r *runner) noteDropped(dropped []Dropped) {
	for _, d := range dropped {
		r.Note("dropped %v", d)
		r.Audit.Info("move dropped", "shard", d.Shard, "from", d.From, "to", d.To, "reason", d.Reason)
	}
	r.outcome.Dropped = append(r.outcome.Dropped, dropped...)
}

func (r *runner) progress() Progress {
	landed, copied := r.outcome.Moves, r.outcome.Bytes
	p := Progress{Landed: landed, Moves: landed, Running: len(r.flights), Copied: copied, Bytes: copied, WaitsFor: r.waitsFor}
	p.PausedSince = r.watch.last.PausedSince
	if r.watch.outage != nil || !r.watch.unsettled.IsZero() {
		p.WaitsFor = "the cluster"
	}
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
