package relocate

const (
	// mostRehoused is the most shards that then change machines.
	mostRehoused = 16
	// leastRehouseCost is what a machine must cost, in prices of its largest shard, for so many moves to pay.
	leastRehouseCost = 2
)

// rehouse sends the largest shard of a costly machine to any other, and then evens the two out shard by shard.
// A shard that is half a machine may be better off on a larger one, but only once ten others have made way,
// and no smaller trade on the way there gains anything.
// It lists the shards in w.moving, and reports whether the whole seems to gain. Count ranges seldom allow one for many.
func (w *worker) rehouse() bool {
	t, k := &w.best, w.block.Rand.IntN(len(w.axes))
	t.a, t.b = w.costlyMachine(), w.anyMachine()
	if w.st.Ranged() || t.a == t.b || t.a.balances[k].Deviation <= 0 {
		return false
	}
	w.residents = w.appendResidents(w.residents[:0], t.a)
	largest, most := -1, float32(0)
	for i := range w.residents {
		if demand := w.catalog.demands(w.residents[i].row)[k]; demand > most {
			largest, most = i, demand
		}
	}
	if largest < 0 || t.a.cost < leastRehouseCost*w.residents[largest].price || w.barred(&w.residents[largest], t.b) {
		return false
	}
	w.residents = w.appendResidents(w.residents, t.b)
	clear(w.flow)
	w.moving = w.moving[:0]
	price, least := float32(0), w.changeWith(&w.residents[largest], 0)
	for next := largest; next >= 0; next = w.bestResident(price, &least) {
		o := w.residents[next]
		w.residents[next], w.residents = w.residents[len(w.residents)-1], w.residents[:len(w.residents)-1]
		w.moving = append(w.moving, o)
		w.addFlow(t, &o)
		price += o.priceOn(t.other(o.at)) - o.priceOn(o.at)
		if len(w.moving) == mostRehoused {
			break
		}
	}
	return least < w.limit
}

// appendResidents lists the shards that end on machine m, or a sample of them.
func (w *worker) appendResidents(list []offer, m *machine) []offer {
	incoming := w.st.Incoming(m.id)
	for i := range w.sample(0, int32(len(incoming)), mostSeen) {
		if incoming[i].In(w.st.Waves()) {
			list = append(list, w.offerOf(incoming[i].Shard, m))
		}
	}
	for row := range w.sample(w.catalog.first[m.id], w.catalog.first[m.id+1], mostSeen) {
		if o, stays := w.own(m, row); stays {
			list = append(list, o)
		}
	}
	w.block.Edit.Work += int64(len(list)) * workPerOffer
	return list
}

// bestResident returns the place of the shard that would lower the change in cost furthest below least, or -1.
// It lowers least to that change.
func (w *worker) bestResident(price float32, least *float32) (best int) {
	best = -1
	for i := range w.residents {
		o := &w.residents[i]
		if change := w.changeWith(o, price); change < *least && !w.barred(o, w.best.other(o.at)) {
			best, *least = i, change
		}
	}
	return best
}

// changeWith estimates the change in cost of w.flow at that price, if one more shard changes machines.
func (w *worker) changeWith(o *offer, price float32) float32 {
	t := &w.best
	change, sign := price+o.priceOn(t.other(o.at))-o.priceOn(o.at)-t.a.cost-t.b.cost, float32(t.direction(o))
	for k, demand := range w.catalog.demands(o.row) {
		flow, a, b := w.flow[k]+float32(sign*demand), &t.a.balances[k], &t.b.balances[k]
		change += a.Cost(a.Deviation-flow) + b.Cost(b.Deviation+flow)
	}
	w.block.Edit.Work += int64(len(w.axes)) * workPerEstimate
	return change
}
