package relocate

import (
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// indexFlows lists how many shards of each index a trade takes from a to b, net.
type indexFlows struct {
	indexes [mostOffers]model.IndexID
	shards  [mostOffers]int32 // under the first offer of each index
}

func (w *worker) indexFlows(t *trade) (flows indexFlows) {
	for i := range t.size {
		o := &t.offers[i]
		flows.indexes[i] = w.st.Problem.Shards[o.shard].Index
		flows.shards[slices.Index(flows.indexes[:], flows.indexes[i])] += t.direction(o)
	}
	return flows
}

// pileCost returns what the piles on the two machines cost after a trade.
func (w *worker) pileCost(t *trade, flows *indexFlows) float32 {
	onA, onB := w.st.PileCost(t.a.id), w.st.PileCost(t.b.id)
	for i, shards := range flows.shards {
		if shards != 0 {
			onA += w.st.PileChange(t.a.id, flows.indexes[i], -shards)
			onB += w.st.PileChange(t.b.id, flows.indexes[i], shards)
		}
	}
	return float32(float64(t.a.emphasis*onA) + float64(t.b.emphasis*onB))
}

// heedsCounts is false while one of the machines has a more urgent violation, which a trade might repair.
func (w *worker) heedsCounts(t *trade) bool {
	st := w.st
	return st.Ranged() && !st.MachineSeverity(t.a.id).BeyondCounts() && !st.MachineSeverity(t.b.id).BeyondCounts()
}

// miscounts reports whether a trade leaves the counts further from their ranges.
func (w *worker) miscounts(t *trade, flows *indexFlows) bool {
	st, a, b := w.st, t.a.id, t.b.id
	if !w.heedsCounts(t) {
		return false
	}
	change := st.CountChange(a, -t.countFlow()) + st.CountChange(b, t.countFlow())
	sound := st.MachineSeverity(a).None() && st.MachineSeverity(b).None()
	for i, shards := range flows.shards {
		if shards != 0 && (change <= 0 || !sound) {
			change += st.IndexCountChange(a, flows.indexes[i], -shards) + st.IndexCountChange(b, flows.indexes[i], shards)
			w.block.Edit.Work += state.WorkPerCount
		}
	}
	return change > 0
}

// lastIndex reports whether the count ranges let one more shard of machine b join the trade. If that
// has to make up for another of its index, it returns the index.
func (w *worker) lastIndex(t *trade) (index model.IndexID, open bool) {
	if !w.heedsCounts(t) {
		return model.NoIndex, true
	}
	st, toB := w.st, t.countFlow()-1
	if st.CountChange(t.a.id, -toB)+st.CountChange(t.b.id, toB) > 0 {
		return model.NoIndex, false
	}
	for i := range t.size {
		o := &t.offers[i]
		own := st.Problem.Shards[o.shard].Index
		w.block.Edit.Work += 2 * state.WorkPerCount
		if st.IndexCountChange(o.at.id, own, -1)+st.IndexCountChange(t.other(o.at).id, own, 1) > 0 {
			if o.at == t.b || index != model.NoIndex {
				return model.NoIndex, false
			}
			index = own
		}
	}
	return index, true
}
