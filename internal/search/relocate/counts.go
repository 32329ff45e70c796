package relocate

import (
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// miscounts reports whether a trade leaves the counts further from their ranges. It lets every trade
// pass while one of the machines has a more urgent violation, which that trade might repair.
func (w *worker) miscounts(t *trade) bool {
	st, a, b := w.st, t.a.id, t.b.id
	if !st.Ranged() || st.MachineSeverity(a).BeyondCounts() || st.MachineSeverity(b).BeyondCounts() {
		return false
	}
	var (
		indexes [mostOffers]model.IndexID
		flows   [mostOffers]int32 // from a to b, under the first offer of each index
		total   int32
	)
	for i := range t.size {
		indexes[i] = st.Problem.Shards[t.offers[i].shard].Index
		sign := int32(1)
		if t.offers[i].at == t.b {
			sign = -1
		}
		flows[slices.Index(indexes[:], indexes[i])] += sign
		total += sign
	}
	change := st.CountChange(a, -total) + st.CountChange(b, total)
	sound := st.MachineSeverity(a).None() && st.MachineSeverity(b).None()
	for i, flow := range flows {
		if flow != 0 && (change <= 0 || !sound) {
			change += st.IndexCountChange(a, indexes[i], -flow) + st.IndexCountChange(b, indexes[i], flow)
			w.block.Edit.Work += state.WorkPerCount
		}
	}
	return change > 0
}

// lastIndex reports whether the count ranges let one more shard of machine b join the trade. If that
// has to make up for another of its index, it returns the index.
func (w *worker) lastIndex(t *trade) (index model.IndexID, open bool) {
	st, toB := w.st, int32(-1) // with that shard
	if !st.Ranged() || st.MachineSeverity(t.a.id).BeyondCounts() || st.MachineSeverity(t.b.id).BeyondCounts() {
		return model.NoIndex, true
	}
	for i := range t.size {
		if t.offers[i].at == t.a {
			toB++
		} else {
			toB--
		}
	}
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
