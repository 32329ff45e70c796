package execute

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/sra/sra/model"
)

// Leftovers are what earlier runs left in a cluster.
type Leftovers struct {
	Paused      bool      `json:"balancer_was_paused"`
	PausedSince time.Time `json:"-"`
	// Cancel lists the moves in flight that only a run could end. Those in InFlight end by themselves.
	Cancel   []Flight `json:"cancelled"`
	InFlight []Flight `json:"in_flight"`
}

// Flight is a move in flight, for people to read.
type Flight struct {
	Shard string `json:"shard"`
	From  string `json:"from"`
	To    string `json:"to"`

	move Move
}

// FindLeftovers reads the cluster, and changes nothing. It needs no plan.
func FindLeftovers(ctx context.Context, driver Driver) (*Leftovers, error) {
	p, err := driver.Poll(ctx)
	if err != nil {
		return nil, err
	}
	l := &Leftovers{Paused: p.Paused, PausedSince: p.PausedSince, Cancel: []Flight{}, InFlight: []Flight{}}
	moves := slices.SortedFunc(maps.Keys(maps.Collect(p.inFlight())), func(a, b Move) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.To, b.To))
	})
	for _, move := range moves {
		flight := Flight{move.Group, p.name(move.From), p.name(move.To), move}
		if needsRun(driver, move) {
			l.Cancel = append(l.Cancel, flight)
		} else {
			l.InFlight = append(l.InFlight, flight)
		}
	}
	return l, nil
}

// name is the id of a node that has left.
func (p *Placement) name(node string) string {
	return model.Printable(cmp.Or(p.Members[node], node))
}

// None reports whether Abort would have nothing to do.
func (l *Leftovers) None() bool { return !l.Paused && len(l.Cancel) == 0 }

// Abort undoes the leftovers. A run that is still going loses its pause, and stops. Copies that have
// landed stay, and so do the exclusions of the nodes that a finished run released.
func (l *Leftovers) Abort(ctx context.Context, driver Driver, audit *slog.Logger) error {
	var kept error
	for _, flight := range l.Cancel {
		err := driver.Cancel(ctx, flight.move)
		if err == nil {
			audit.Info("move ended", "shard", flight.Shard, "from", flight.From, "to", flight.To, "outcome", "cancelled")
		}
		kept = errors.Join(kept, err)
	}
	if kept != nil || !l.Paused {
		return kept
	}
	allocator, steady := driver.(Allocator), context.WithoutCancel(ctx)
	takeover := allocator.Pause(steady)
	return cmp.Or(allocator.Resume(steady), takeover)
}

// needsRun is true of a move in flight that only a run can end. A copy without a source is a recovery.
func needsRun(driver Driver, move Move) bool {
	_, finishes := driver.(Finisher)
	return finishes && move.From != ""
}

// anyNeedsRun reports whether some move in flight does, of whatever plan.
func (p *Placement) anyNeedsRun(driver Driver) bool {
	for move := range p.inFlight() {
		if needsRun(driver, move) {
			return true
		}
	}
	return false
}
