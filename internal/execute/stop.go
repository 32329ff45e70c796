package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sra/sra/internal/progress"
)

const (
	lastPoll   = 10 * time.Second // for the look at a cluster that may no longer answer
	movesShown = 8
)

// stop cleans up after a run that has not finished, and returns an error that says what it leaves
// behind. The end of the window is no error.
func (r *runner) stop(ctx context.Context, cause error) error {
	if r.start == nil {
		return cause
	}
	left := r.progress()
	r.outcome.MovesLeft, r.outcome.BytesLeft = left.Moves-r.outcome.Moves, left.Bytes-r.outcome.Bytes
	hadNoChance := r.waitsFor != "" || r.windowOver() // so a longer window is not the remedy
	if errors.Is(cause, errHalted) || errors.Is(cause, errWindow) {
		failure := r.failure
		cause = cmp.Or(errors.Join(failure, r.takeBackHalves(ctx)), cause)
	}
	if ctx.Err() != nil {
		cause = errors.New("interrupted; run it again to resume")
	}
	inFlight := r.leaveFlights(ctx)
	if errors.Is(cause, ErrTakenOver) {
		return errors.Join(cause, inFlight)
	}
	atWindow := errors.Is(cause, errWindow)
	stillPaused := r.leavePause(ctx, atWindow)
	if atWindow {
		if gained := r.outcome.Moves+r.outcome.Promotions > 2*len(r.record.takenBack); gained || hadNoChance {
			return stillPaused
		}
		cause = fmt.Errorf("none of the moves that can start would end within the window of %v, with the other half of its swap; give a longer one", r.Window)
	}
	if r.outcome.Advice != "" {
		return errors.Join(cause, inFlight, errors.New(r.outcome.Advice))
	}
	return errors.Join(cause, inFlight, stillPaused)
}

// takeBackHalves undoes the halves of swaps that the run will not finish, whatever the window. It carries
// out an empty plan, to which the check adds those moves.
func (r *runner) takeBackHalves(ctx context.Context) error {
	well, owesNothing := r.watch.unsettled.IsZero(), len(r.record.made) == 0 || !r.checks.due && len(r.commitments().tasks) == 0
	if !well || owesNothing {
		return nil
	}
	before := r.outcome
	r.takingBack, r.deadline, r.failure = true, time.Time{}, nil
	err := r.carryOut(ctx, progress.Plan{}, false)
	r.outcome.MovesLeft += r.outcome.Moves - before.Moves
	r.outcome.BytesLeft += r.outcome.Bytes - before.Bytes
	return cmp.Or(r.failure, err)
}

// leavePause ends the pause unless the balancer would undo the run's work, and says which it did.
// Excluding a node that holds shards is no way to keep it from being refilled: the cluster would drain it.
func (r *runner) leavePause(ctx context.Context, atWindow bool) error {
	if r.allocator == nil {
		return nil
	}
	halfway, harm := r.start.Balancing && r.marker.begun(), ""
	if draining := r.draining(ctx); len(draining) > 0 {
		harm = "refill " + strings.Join(r.names(draining), ", ")
	} else if halfway && atWindow {
		harm = "move shards back"
	}
	if harm != "" {
		r.outcome.Paused = true
		r.outcome.Advice = "The balancer stays paused, or it would " + harm + ". A run that finishes restores it, and so does `sra apply --abort`."
		return nil
	}
	err := r.resume(ctx)
	switch {
	case err != nil:
	case halfway:
		r.outcome.Advice = "The balancer is on again, and may move shards before the next run."
	default:
		r.outcome.Advice = "The balancer's settings are restored."
	}
	return err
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
				if !flying {
					r.endFlight(t, pending, "cancelled")
				}
			}
		}
		if flying {
			moves = append(moves, r.describe(t.Move)+kept)
			r.audit("move left in flight", t)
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

// draining lists the nodes that the plan, or one whose pause this run has taken over, has begun to
// empty, and that the balancer would refill.
func (r *runner) draining(ctx context.Context) []string {
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastPoll)
	defer cancel()
	return only(r.emptied, func(node string) bool {
		begun := r.marker.begun() && slices.ContainsFunc(r.moves, func(move Move) bool {
			return move.From == node && (!r.watch.last.restsOn(move.Group, node) || r.flights[move] != nil)
		})
		return r.start.Balancing && (begun || r.start.Placement.Paused) && r.start.node(node).ID != "" &&
			(slices.Contains(r.borrowed, node) || !shutOut(brief, r.allocator, r.start, node))
	})
}
