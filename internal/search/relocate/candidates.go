package relocate

// A step first lists the shards that would complete its trade at a gain, by their demands alone. Most of
// the time goes to fetching anything else about a shard, so only the best few get a look at the rules.

// candidate is a way to complete the trade under way.
type candidate struct {
	change float32 // in the cost, if no pile were left on the two machines
	// last is the shard that joins from machine b, which is last.at. Of an own shard only the row is known yet.
	last offer
}

// noRow stands for no further shard.
const noRow = -1

// mayGain reports whether the trade under way, with a shard of these demands from machine b, leaves the two
// machines a linear cost below left. After each axis, the later ones must cost at least their rests.
func (w *worker) mayGain(b *machine, demands []float32, left float32, rests []float32) bool {
	balancesA, balancesB := w.trade.a.balances, b.balances
	for k, demand := range demands {
		flow, onA, onB := w.flow[k]-demand, &balancesA[k], &balancesB[k]
		left -= onA.Beyond(onA.Deviation-flow) + onB.Beyond(onB.Deviation+flow)
		if left <= rests[k] {
			return false
		}
	}
	return true
}

// propose lists a candidate if it beats the limit. The price is that of the whole trade.
func (w *worker) propose(last *offer, price float32) {
	a, b, demands := w.trade.a, last.at, w.nothing
	if last.row != noRow {
		demands = w.catalog.demands(last.row)
	}
	change := price - a.cost - b.cost
	for k, demand := range demands {
		w.block.Edit.Work += workPerEstimate
		flow, onA, onB := w.flow[k]-demand, &a.balances[k], &b.balances[k]
		change += onA.Cost(onA.Deviation-flow) + onB.Cost(onB.Deviation+flow)
		if change >= w.limit {
			return
		}
	}
	w.candidates = append(w.candidates, candidate{change, *last})
}

// bestOf has a kind of step list its candidates, and makes w.best the cheapest that seems to be allowed.
// It reports whether there is one.
func (w *worker) bestOf(kind func()) bool {
	w.candidates, w.best.size = w.candidates[:0], 0
	kind()
	for list := w.candidates; len(list) > 0; list = list[1:] {
		for i := range list {
			if list[i].change < list[0].change {
				list[0], list[i] = list[i], list[0]
			}
		}
		if list[0].change >= w.limit {
			break
		}
		w.lookAt(&list[0])
	}
	w.moving = append(w.moving[:0], w.best.offers[:w.best.size]...)
	return w.best.size > 0
}

func (w *worker) lookAt(c *candidate) {
	w.block.Edit.Work += workPerLook
	t := w.trade
	t.b = c.last.at
	if c.last.row != noRow {
		last, found := c.last, true
		if last.wave == 0 {
			last, found = w.own(t.b, last.row)
		}
		if !found || t.has(last.shard) {
			return
		}
		t.add(last, true)
	}
	flows := w.indexFlows(&t)
	if !w.hasRoom(&t) || w.miscounts(&t, &flows) || w.anyBarred(&t) {
		return
	}
	if change := c.change + w.pileCost(&t, &flows); change < w.limit {
		w.best, w.limit = t, change
	}
}
