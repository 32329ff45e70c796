package relocate

import "sort"

// passOn sends up to two shards of a costly machine to the machine that they suit best, for one of its arrivals.
func (w *worker) passOn() {
	t, rng := &w.trade, w.block.Rand
	t.a, t.b, t.size = w.costlyMachine(), nil, 0
	sizes := [...]int{0, 1, 1, 1, 1, 1, 2, 2}
	for range sizes[rng.IntN(len(sizes))] {
		if rng.Float64() < w.settings.NewMoves {
			t.add(w.anyOwn(t.a))
		} else {
			t.add(w.anyArrival(t.a))
		}
	}
	if w.st.Ranged() && w.st.CountChange(t.a.id, int32(1-t.size)) > 0 {
		return
	}
	w.sumFlow(t)
	slack := t.a.cost // the most that the trade can gain on this side
	for i := range t.size {
		slack += t.offers[i].priceOn(t.a) - t.offers[i].price
	}
	if slack+w.limit <= 0 {
		return
	}
	// The other machine is not known yet. One that could gain more than this one will be drawn in its turn.
	a := t.a.balances
	centre, radius := w.flow[0]-a[0].Deviation, a[0].Reach(slack+t.a.cost+w.limit)
	for i := range w.sample(w.arrivalsFrom(centre-radius), w.arrivalsFrom(centre+radius), mostSeen) {
		o := &w.arrivals[i]
		left := w.limit + slack + o.at.cost
		if o.zone != o.at.zone {
			left += o.surcharge
		}
		if o.at != t.a && w.mayGain(o.at, w.catalog.demands(o.row), left, w.nothing) {
			t.b = o.at
			w.propose(o, t.price()+o.priceOn(t.a)-o.priceOn(t.b))
		}
	}
}

// arrivalsFrom returns the place of the first arrival that has at least that demand on the first axis.
func (w *worker) arrivalsFrom(key float32) int32 {
	return int32(sort.Search(len(w.arrivals), func(i int) bool { return w.arrivals[i].key >= key }))
}
