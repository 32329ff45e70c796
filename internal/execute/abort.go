package execute

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sra/sra/model"
)

// Leftovers are what earlier runs left in a cluster.
type Leftovers struct {
	Paused bool `json:"balancer_was_paused"`
	// Cancel lists the moves in flight that only a run could end. Those in InFlight end by themselves.
	Cancel   []Flight `json:"cancelled"`
	InFlight []Flight `json:"in_flight"`

	cancel []Move
}

// Flight is a move in flight, for people to read.
type Flight struct {
	Shard string `json:"shard"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// FindLeftovers reads the cluster, and changes nothing. It needs no plan.
func FindLeftovers(ctx context.Context, driver Driver) (*Leftovers, error) {
	p, err := driver.Poll(ctx)
	if err != nil {
		return nil, err
	}
	l := &Leftovers{Paused: p.Paused, Cancel: []Flight{}, InFlight: []Flight{}}
	moves := slices.SortedFunc(maps.Keys(maps.Collect(p.inFlight())), func(a, b Move) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.To, b.To))
	})
	_, needRun := driver.(Finisher)
	for _, move := range moves {
		flight := Flight{move.Group, p.name(move.From), p.name(move.To)}
		if needRun && move.From != "" { // a copy without a source is a recovery, and is needed
			l.Cancel, l.cancel = append(l.Cancel, flight), append(l.cancel, move)
		} else {
			l.InFlight = append(l.InFlight, flight)
		}
	}
	return l, nil
}

// name is the id of a node that has left.
func (p *Placement) name(node string) string {
	return model.Printable(cmp.Or(p.Members[node].Name, node))
}

// None reports whether Abort would have nothing to do.
func (l *Leftovers) None() bool { return !l.Paused && len(l.cancel) == 0 }

// Abort undoes the leftovers. A run that is still going loses its pause, and stops. Copies that have
// landed stay, and so do the exclusions of the nodes that a finished run released.
func (l *Leftovers) Abort(ctx context.Context, driver Driver) error {
	var kept error
	for _, move := range l.cancel {
		kept = errors.Join(kept, driver.Cancel(ctx, move))
	}
	if kept != nil || !l.Paused {
		return kept
	}
	allocator, steady := driver.(Allocator), context.WithoutCancel(ctx)
	takeover := allocator.Pause(steady)
	return cmp.Or(allocator.Resume(steady), takeover)
}
