package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	lastPoll   = 10 * time.Second // for the look at a cluster that may no longer answer
	movesShown = 8
)

// stop cleans up after a run that has not finished, and returns an error that says what it leaves
// behind. The end of the window is no error.
func (r *runner) stop(ctx context.Context, cause error) error {
	interrupted, atWindow := ctx.Err() != nil, errors.Is(cause, errWindow)
	if interrupted {
		cause, atWindow = errors.New("interrupted; run it again to resume"), false
	}
	if r.rest == nil {
		return errors.Join(cause, r.resume(ctx))
	}
	inFlight := r.leaveFlights(ctx)
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastPoll)
	defer cancel()
	draining := r.draining(brief)
	// The balancer would undo half a plan, and copy outside the window. Excluding a node that holds
	// shards would set the cluster copying too.
	halfway := r.start.Balancing && r.marker.begun()
	var stillPaused error
	r.outcome.Paused = halfway && atWindow || len(draining) > 0 && interrupted
	if !r.outcome.Paused {
		stillPaused = r.resume(ctx)
	}
	switch nodes := strings.Join(r.names(draining), ", "); {
	case r.outcome.Paused:
		harm := "move shards back"
		if len(draining) > 0 {
			harm = "refill " + nodes
		}
		r.outcome.Advice = "The balancer stays paused, or it would " + harm + ". A run that finishes restores it, and so does `sra apply --abort`."
	case stillPaused != nil || errors.Is(cause, ErrTakenOver):
	case len(draining) > 0:
		r.outcome.Advice = "The balancer is on again, and may refill " + nodes + "."
	case halfway:
		r.outcome.Advice = "The balancer is on again, and may move shards before the next run."
	}
	left := r.progress()
	r.outcome.MovesLeft, r.outcome.BytesLeft = left.Moves-left.Landed, left.Bytes-r.outcome.Bytes
	if atWindow {
		if r.outcome.Moves+r.outcome.Promotions > 0 || r.waitsFor != "" || r.windowOver() {
			return stillPaused
		}
		cause = fmt.Errorf("none of the moves that can start would end within the window of %v; give a longer one", r.Window)
	}
	var advice error
	if r.outcome.Advice != "" {
		advice = errors.New(r.outcome.Advice)
	}
	return errors.Join(cause, inFlight, advice, stillPaused)
}

// leaveFlights says which of the plan's moves are still in flight. After a failure it cancels those
// that would never end by themselves, so that no half-made copy is left over.
func (r *runner) leaveFlights(ctx context.Context) error {
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastPoll)
	defer cancel()
	_, needRun := r.driver.(Finisher)
	p, unknown := r.driver.Poll(brief)
	var moves []string
	for _, t := range r.rest.tasks {
		flying, kept := t.state == running, ""
		if unknown == nil {
			c, arriving := p.arriving(t.Move)
			flying = arriving && (flying || t.ready() && c.Node == t.From)
			if flying && needRun && ctx.Err() == nil && c.Node == t.From {
				err := r.driver.Cancel(ctx, t.Move)
				flying, kept = err != nil, fmt.Sprint(": ", err)
			}
		}
		if flying {
			moves = append(moves, r.describe(t.Move)+kept)
		}
	}
	if len(moves) == 0 {
		return nil
	}
	heading := "Still in flight, and left to end:"
	if needRun {
		heading = "Still in flight, until the next run ends them or `sra apply --abort` cancels them:"
	}
	for _, move := range moves[:min(len(moves), movesShown)] {
		heading += "\n  " + move
	}
	if len(moves) > movesShown {
		heading += fmt.Sprintf("\n  and %d more", len(moves)-movesShown)
	}
	return errors.Join(errors.New(heading), r.marker.begin())
}

// draining lists the nodes that the plan has begun to empty, and that the balancer would refill.
func (r *runner) draining(ctx context.Context) []string {
	if r.allocator == nil || !r.start.Balancing || !r.marker.begun() {
		return nil
	}
	return only(r.emptied, func(node string) bool {
		planned := len(only(r.moves, func(move Move) bool { return move.From == node }))
		unsent := len(only(r.rest.tasks, func(t *task) bool { return t.From == node && t.state == pending }))
		return planned > 0 && planned != unsent && r.start.node(node).ID != "" &&
			(slices.Contains(r.borrowed, node) || !shutOut(ctx, r.allocator, r.start, node))
	})
}
