package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/model"
)

const (
	lookShare    = 5  // keeps the reading of a large cluster to a fraction of its manager's time
	longestPause = 30 // times Options.Poll
)

// watch is what a run remembers from poll to poll about the cluster as a whole.
type watch struct {
	last     *Placement
	busy     time.Time // when a copy was last in flight, or the run was waiting for other work
	advanced time.Time // when a copy last started, advanced or ended
	copies   map[Move]Copy
	took     [3]time.Duration // by the last polls

	outage error     // a node is away, the cluster does not answer, or allocation is frozen; or nil
	began  time.Time // of that outage
	// usual is the last placement whose missing copies the run has accepted, and unsettled is when the
	// cluster last worked on others, or zero if it has no others.
	usual     *Placement
	unsettled time.Time
}

// pollUntil shows the placement to step, again and again until that is finished or the cluster is
// given up. While the cluster is not well, no move may start.
func (r *runner) pollUntil(ctx context.Context, step func(p *Placement, well bool) (finished bool, err error)) error {
	r.watch.busy, r.watch.advanced = time.Now(), time.Now()
	for {
		began := time.Now()
		p, err := r.driver.Poll(ctx)
		pause, finished := r.pauseAfter(p, time.Since(began)), false
		if err == nil {
			finished, err = r.look(p, step)
		}
		if errors.Is(err, rest.ErrUnavailable) {
			finished, err = false, r.await(err)
		}
		if finished || err != nil {
			return err
		}
		if err := rest.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// pauseAfter paces the polls by how long they take, unless a move waits only for the run to end it. A
// single slow one does not count: Solr holds a node's metrics back for seconds while a new core recovers.
func (r *runner) pauseAfter(p *Placement, took time.Duration) time.Duration {
	r.watch.took = [...]time.Duration{took, r.watch.took[0], r.watch.took[1]}
	if p != nil {
		for _, c := range p.inFlight() {
			if c.Whole {
				return r.Poll
			}
		}
	}
	return min(max(r.Poll, lookShare*slices.Min(r.watch.took[:])), longestPause*r.Poll)
}

func (r *runner) look(p *Placement, step func(p *Placement, well bool) (bool, error)) (finished bool, err error) {
	r.notice(p)
	well, err := r.assess(p)
	if err != nil {
		return false, err
	}
	finished, err = step(p, well)
	if !finished && err == nil && len(r.flights) == 0 {
		err = r.checkOthers()
	}
	return finished, err
}

// notice sets the clocks by the copies in flight, the cluster's own too.
func (r *runner) notice(p *Placement) {
	w, copies := &r.watch, map[Move]Copy{}
	for move, c := range p.inFlight() {
		copies[move], w.busy = c, time.Now()
		if c != w.copies[move] {
			w.advanced = time.Now()
		}
	}
	if len(copies) != len(w.copies) {
		w.advanced = time.Now()
	}
	w.last, w.copies = p, copies
}

// assess reports whether moves may start. It is an error if the cluster has had its time to get well.
func (r *runner) assess(p *Placement) (well bool, err error) {
	w := &r.watch
	if outage := r.outageIn(p, r.start); outage != nil {
		return false, r.await(outage)
	}
	if w.outage != nil {
		r.Note("the cluster is back")
		w.outage = nil
	}
	recovering, damage := r.recovering(p), p.damageSince(w.usual)
	switch {
	case recovering == "" && damage == nil && p.Health <= w.usual.Health:
		w.unsettled = time.Time{}
		return true, nil
	case recovering != "":
		if w.unsettled.IsZero() {
			r.Note("shard %s is recovering; no move starts while the cluster is at that", model.Printable(recovering))
		}
		w.unsettled = time.Now()
	case w.unsettled.IsZero():
		w.unsettled = time.Now()
	}
	w.busy = time.Now()
	quiet := time.Since(w.unsettled)
	harm := p.harmSince(r.start.Placement)
	if harm != nil && quiet > r.Stall {
		return false, fmt.Errorf("%w, and nothing has recovered for %v", harm, r.Stall)
	}
	if harm != nil || recovering != "" || quiet <= r.Grace {
		return false, nil //nolint:nilerr // the harm still has time to pass
	}
	if groups := p.exceeding(r.start.Placement, isHomeless); len(groups) > 0 {
		r.Note("shard %s has a copy that the cluster does not place; the run goes on", model.Printable(groups[0]))
	}
	w.usual, w.unsettled = p, time.Time{}
	return true, nil
}

// outageIn names a node of the plan or of start that is away, or a freeze or a restart.
func (p *Plan) outageIn(now *Placement, start *Cluster) error {
	for _, node := range start.Nodes {
		if _, present := now.Members[node.ID]; !present {
			return fmt.Errorf("node %q has left the cluster", start.Placement.Members[node.ID])
		}
	}
	for _, node := range p.kept {
		if _, present := now.Members[node]; !present {
			return fmt.Errorf("node %s %w", p.name(node), errAbsent)
		}
	}
	if reason := cmp.Or(now.Frozen, now.Restarting); reason != "" {
		return errors.New(reason)
	}
	return nil
}

// errAbsent is said of a node that may have been removed since the snapshot.
var errAbsent = errors.New("is not in the cluster")

// await gives an outage its time to pass, and returns an error when that is up.
func (r *runner) await(outage error) error {
	w := &r.watch
	if w.outage == nil {
		w.began = time.Now()
		r.Note("%v; waiting up to %v for that to pass", outage, r.Stall)
	}
	w.outage, w.busy, w.advanced, w.unsettled = outage, time.Now(), time.Now(), time.Now()
	w.usual = &Placement{Health: w.usual.Health} // a node that is back needs a moment to offer its copies
	r.checks.due = true
	switch {
	case time.Since(w.began) <= r.Stall:
		return nil
	case errors.Is(outage, errAbsent):
		return &StaleError{outage}
	}
	return fmt.Errorf("%w, and that has not passed within %v", outage, r.Stall)
}

// recovering returns a group for which the cluster itself is making a missing copy, or "".
func (r *runner) recovering(p *Placement) string {
	for move := range p.inFlight() {
		if move.From == "" && r.flights[move] == nil && r.attempts[move] == nil {
			return move.Group
		}
	}
	return ""
}

// checkOthers ends a run that has no copy of its own in flight, and so is waiting for the cluster's.
func (r *runner) checkOthers() error {
	if r.windowOver() {
		return errWindow
	}
	limit, problem := r.Stall, r.start.Problem
	if slices.ContainsFunc(slices.Collect(maps.Values(r.watch.copies)), func(c Copy) bool { return c.Unmeasured }) {
		var largest int64 // any copy may be the one in flight
		for s := range problem.Shards {
			largest = max(largest, problem.Demand.Row(s)[r.rest.disk])
		}
		limit += time.Duration(largest/slowestCopy) * time.Second
	}
	if time.Since(r.watch.advanced) > limit {
		for move := range r.watch.copies {
			return fmt.Errorf("%s, which the cluster began itself, holds the run up and has made no progress for %v", r.describe(move), limit)
		}
	}
	return nil
}

// outOfPatience reports whether a lack of room that was first seen then has had its time to pass.
func (r *runner) outOfPatience(since time.Time) bool {
	return min(time.Since(since), time.Since(r.watch.busy)) > r.start.Lag+r.Grace
}

// AwaitRestart waits, for up to Options.Stall, while the cluster looks as it does during a restart.
// A plan made then would spread the shards over too few nodes. It changes nothing.
func AwaitRestart(ctx context.Context, driver Driver, options Options) error {
	for began, said := time.Now(), false; time.Since(began) < options.Stall; said = true {
		p, err := driver.Poll(ctx)
		if err != nil {
			return err
		}
		reason := cmp.Or(p.Frozen, p.Restarting)
		if damage := p.damageSince(&Placement{}); reason == "" && damage != nil {
			reason = damage.Error()
		}
		if reason == "" {
			return nil
		}
		if !said {
			options.Note("%s; waiting up to %v for that to pass", reason, options.Stall)
		}
		if err := rest.Sleep(ctx, min(options.Stall, lookShare*options.Poll)); err != nil {
			return err
		}
	}
	return nil
}
