package state

import (
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/model"
)

// losses is the part of the cost that model.Options.Survive adds. A move changes it for the machines
// of the shard's whole group, so once it counts, no edit may be confined to a block.
type losses struct {
	table *failure.Table // nil until CountLosses
	// As of the last edit that ended. The two are kept apart, as the second's cost would drown a change in the first.
	peaks   float64
	exposed int
}

// CountLosses makes the losses of a kind part of the cost from now on. Earlier scores no longer compare.
// It returns their cost for the snapshot.
func (st *State) CountLosses(kind string) float64 {
	table := failure.NewTable(st.Limits, kind, st.Cost, st.layers[0].at)
	st.losses = losses{table: table}
	cost := table.Cost()
	st.reloadLosses()
	return cost
}

// Losses returns the table of the losses for the end of the plan, or nil if they do not count. The
// caller must not move shards in it.
func (st *State) Losses() *failure.Table { return st.losses.table }

func (st *State) costOfLosses() float64 {
	if st.losses.table == nil {
		return 0
	}
	return st.losses.peaks + st.Cost.OfExposed(st.losses.exposed)
}

func (st *State) reloadLosses() {
	if l := &st.losses; l.table != nil {
		for s, m := range st.layers[st.Waves()].at {
			l.table.Move(model.ShardID(s), m)
		}
		l.peaks, l.exposed = l.table.CostOfPeaks(), l.table.Exposed()
	}
}

// changeInLosses brings the table up to the open edit, and returns the change in their cost.
func (e *Edit) changeInLosses() float64 {
	l := &e.st.losses
	for _, step := range e.steps {
		l.table.Move(step.shard, e.st.End(step.shard))
	}
	change := l.table.CostOfPeaks() - l.peaks + e.st.Cost.OfExposed(l.table.Exposed()-l.exposed)
	e.Work, l.table.Work = e.Work+l.table.Work, 0
	return change
}

// endLosses follows an edit that has been kept or undone.
func (e *Edit) endLosses() {
	l := &e.st.losses
	e.changeInLosses()
	l.peaks, l.exposed = l.table.CostOfPeaks(), l.table.Exposed()
}
