package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// retriesPerPoll keeps moves that were refused before from flooding the cluster with trials.
const retriesPerPoll = 2

// sender decides, for one placement, which moves may start.
type sender struct {
	*runner
	placement *Placement
	inFlight  *traffic
	owed      *commitment
	late      int // moves that only the window holds back
}

func (r *runner) newSender(p *Placement) *sender {
	return &sender{runner: r, placement: p, inFlight: trafficOf(p), owed: r.commitments()}
}

// send starts the moves that the plan, the caps and the window allow: those that are owed, then the
// most urgent, then those that have waited longest since a refusal.
func (r *runner) send(ctx context.Context, p *Placement) error {
	s, tasks := r.newSender(p), only(r.rest.tasks, (*task).ready)
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Or(s.lastRefused(a).Compare(s.lastRefused(b)), s.rank(a)-s.rank(b)) })
	ready, failed := len(tasks), 0
	// A task may become ready when another is sent, so those follow.
	for _, t := range append(tasks, only(r.rest.tasks, func(t *task) bool { return len(t.after) > 0 && !t.ready() })...) {
		again := r.attempts[t.Move] != nil
		// One with needs relies on room that no check has seen yet.
		if r.checks.due || len(t.needs) > 0 || again && failed == retriesPerPoll || !s.mayStart(t) {
			continue
		}
		if err := s.try(ctx, t); err != nil {
			return err
		}
		if again && t.isPending() {
			failed++
		}
	}
	if len(r.attempts) == 0 {
		r.waitsFor = ""
	}
	switch {
	case len(r.flights) > 0 || r.checks.due:
	case r.failure != nil:
		return errHalted
	case s.late > 0 && s.late == ready && s.inFlight.total == 0: // later there will be still less time
		return errWindow
	}
	return nil
}

func (s *sender) lastRefused(t *task) time.Time {
	if tried := s.attempts[t.Move]; tried != nil {
		return tried.last
	}
	return time.Time{}
}

func (s *sender) rank(t *task) int {
	if s.owed.has[t] {
		return 0
	}
	return 1
}

// mayStart asks everything but the cluster.
func (s *sender) mayStart(t *task) bool {
	tried := s.attempts[t.Move]
	// A node that lags behind the manager shows a move as given up, so the cluster has time to show it again.
	if !t.ready() || tried != nil && time.Since(tried.givenUp) < s.Grace || !s.hasRoom(t, s.placement, s.inFlight) {
		return false
	}
	if !s.owed.has[t] && s.failure != nil {
		return false
	}
	late := !s.fitsWindow(t)
	if late {
		s.late++
	}
	return !late
}

// try starts a move, unless the cluster objects to it or to one that would have to follow it.
func (s *sender) try(ctx context.Context, t *task) error {
	for _, partner := range s.owed.with(t) {
		if partner == t || s.allocator == nil {
			continue
		}
		err := s.allocator.Weigh(ctx, partner.Move)
		// Before the moves that it needs, any other objection to it is to be expected.
		if refusal, refused := errors.AsType[*Refusal](err); err != nil && (!refused || partner.ready() || refusal.Wait != "") {
			s.attempt(t)
			return s.refused(partner, err)
		}
	}
	if err := s.driver.Start(ctx, t.Move); err != nil {
		return s.refused(t, err)
	}
	if tried := s.attempts[t.Move]; tried != nil && !tried.givenUp.IsZero() {
		s.resent[t.Move]++
	}
	s.owed.add(t)
	s.inFlight.add(s.placement.route(t.Move), 1)
	return s.setOut(t)
}

// attempt notes that a move was tried just now.
func (r *runner) attempt(t *task) *attempts {
	if r.attempts[t.Move] == nil {
		r.attempts[t.Move] = &attempts{first: time.Now()}
	}
	r.attempts[t.Move].last = time.Now()
	return r.attempts[t.Move]
}

// refused waits for an objection that may pass, and drops the move for any other.
func (r *runner) refused(t *task, err error) error {
	tried := r.attempt(t)
	refusal, refused := errors.AsType[*Refusal](err)
	if !refused {
		return fmt.Errorf("while sending %s: %w", r.describe(t.Move), err)
	}
	err = fmt.Errorf("the cluster refuses %s: %w", r.describe(t.Move), err)
	switch {
	case refusal.Wait != "" && !r.takingBack:
		if r.waitsFor != refusal.Wait {
			r.Note("%s waits for %s, as will any other that would disturb it or that it must follow; the rest go on", r.describe(t.Move), refusal.Wait)
		}
		r.waitsFor, r.watch.busy, r.watch.advanced = refusal.Wait, time.Now(), time.Now()
	case !refusal.Retry || tried.retried && r.outOfPatience(tried.first):
		r.drop(t.Group, err)
	case !tried.retried:
		tried.retried = true
		r.outcome.Retries++
		r.Note("will retry, for up to %v once nothing is in flight: %v", r.start.Lag+r.Grace, err)
	}
	return nil
}
