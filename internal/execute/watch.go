package execute

import (
	"context"
	"fmt"
	"time"
)

const (
	lookShare    = 5 // keeps the reading of a large cluster to a fraction of its manager's time
	longestPause = 15 * time.Second
)

// watch is what a run remembers from poll to poll about the cluster as a whole.
type watch struct {
	busy     time.Time // when a copy was last in flight, or a move was waiting for other work
	advanced time.Time // when a copy last started, advanced or ended
	ailing   time.Time // since when health is below the start with nothing in flight, or zero
	copies   map[Move]Copy
}

// pollUntil shows the placement to step, again and again until that is finished or harm is seen.
// The cluster is not well while, say, a new index lacks its replicas.
func (r *runner) pollUntil(ctx context.Context, step func(p *Placement, well bool) (finished bool, err error)) error {
	r.watch.busy, r.watch.advanced = time.Now(), time.Now()
	for {
		began := time.Now()
		p, err := r.driver.Poll(ctx)
		if err != nil {
			return err
		}
		pause := min(max(r.Poll, lookShare*time.Since(began)), longestPause)
		r.notice(p)
		well, err := r.checkHealth(p)
		if err != nil {
			return err
		}
		if finished, err := step(p, well); finished || err != nil {
			return err
		}
		if len(r.flights) == 0 {
			if err := r.checkOthers(p); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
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
	w.copies = copies
}

func (r *runner) checkHealth(p *Placement) (well bool, err error) {
	if err := p.damageSince(r.start); err != nil {
		return false, err
	}
	w, usual := &r.watch, r.start.Placement.Health
	if p.Health > usual && w.ailing.IsZero() {
		r.Note("the cluster is %s; no new move starts until it is %s again", p.Health, usual)
	}
	switch {
	case p.Health <= usual:
		w.ailing = time.Time{}
	case w.ailing.IsZero() || len(w.copies) > 0:
		w.ailing = time.Now()
	case time.Since(w.ailing) > r.Grace:
		return false, fmt.Errorf("the cluster's health fell from %s to %s, and it is not recovering", usual, p.Health)
	}
	return p.Health <= usual, nil
}

// checkOthers ends a run that has no copy of its own in flight, and so is waiting for the cluster's.
func (r *runner) checkOthers(p *Placement) error {
	if r.windowOver() {
		return errWindow
	}
	limit := r.Stall
	if p.Unmeasured { // any copy may be the one in flight
		var largest int64
		for s := range r.rest.Problem.Shards {
			largest = max(largest, r.rest.Problem.Demand.Row(s)[r.rest.disk])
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
