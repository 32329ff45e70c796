package relocate

import (
	"slices"

	"github.com/sra/sra/internal/search/estimate"
	"github.com/sra/sra/model"
)

const (
	// mostArrivals is how many arrivals of a machine are tried in one trade.
	mostArrivals = 8
	// endShare is the share of the looks at a long range that see only its largest shards, and as many
	// see only its smallest. Those are the shards that gain most, and those that only make up a count.
	endShare = 0.3
)

// complete tries the trade under way as it is, and with each shard of machine b that might improve it.
func (w *worker) complete() {
	t := &w.trade
	w.block.Edit.Work += workPerPair
	w.sumFlow(t)
	least := float32(0)
	for k := len(w.axes) - 1; k >= 0; k-- {
		w.rests[k] = least
		least += estimate.Least(&t.a.balances[k], &t.b.balances[k])
	}
	price := t.price()
	if w.limit+t.a.cost+t.b.cost-price <= least {
		return
	}
	if t.size > 0 {
		w.propose(&offer{row: noRow, at: t.b}, price)
	}
	index, open := w.lastIndex(t)
	if !open || w.anyBarred(t) {
		return
	}
	w.tryArrivals(index, price)
	if index == model.NoIndex {
		w.tryOwn(price, least)
	} else {
		w.tryOwnOf(index, price)
	}
}

// tryArrivals completes the trade with the arrivals of machine b, which must be of the index if one is given.
func (w *worker) tryArrivals(index model.IndexID, price float32) {
	t := &w.trade
	incoming := w.st.Incoming(t.b.id)
	for i := range w.sample(0, int32(len(incoming)), mostArrivals) {
		if o := &incoming[i]; o.In(w.st.Waves()) && (index == model.NoIndex || w.st.Problem.Shards[o.Shard].Index == index) {
			arrival := w.offerOf(o.Shard, t.b)
			w.block.Edit.Work += workPerOffer
			w.propose(&arrival, price+arrival.priceOn(t.a)-arrival.priceOn(t.b))
		}
	}
}

// tryOwnOf completes the trade with machine b's own shards of one index.
func (w *worker) tryOwnOf(index model.IndexID, price float32) {
	c, b := w.catalog, w.trade.b
	rows := c.ofIndex[index]
	first, _ := slices.BinarySearch(rows, c.first[b.id])
	end, _ := slices.BinarySearch(rows, c.first[b.id+1])
	for i := range w.sample(int32(first), int32(end), mostSeen) {
		w.propose(&offer{row: rows[i], at: b}, price+w.ownPrice(rows[i]))
	}
}

// tryOwn completes the trade with machine b's own shards. No trade leaves the two a cost below least.
func (w *worker) tryOwn(price, least float32) {
	t, c := &w.trade, w.catalog
	slack := t.a.cost + t.b.cost - price
	left := w.limit + slack - c.cheapest[t.b.id] - float32(w.settings.Penalty.PerMove)
	if left <= least {
		return
	}
	// On the first axis, neither machine alone may cost more than is left.
	a, b := &t.a.balances[0], &t.b.balances[0]
	radiusA, radiusB := a.Reach(left-w.rests[0]), b.Reach(left-w.rests[0])
	centreA, centreB := w.flow[0]-a.Deviation, w.flow[0]+b.Deviation
	first := c.from(c.first[t.b.id], c.first[t.b.id+1], max(centreA-radiusA, centreB-radiusB))
	end := c.from(first, c.first[t.b.id+1], min(centreA+radiusA, centreB+radiusB))
	if draw := w.block.Rand.Float64(); draw < endShare {
		first = max(first, end-mostSeen)
	} else if draw < 2*endShare {
		end = min(end, first+mostSeen)
	}
	for row := range w.sample(first, end, mostSeen) {
		if own := w.ownPrice(row); w.mayGain(t.b, c.demands(row), w.limit+slack-own, w.rests) {
			w.propose(&offer{row: row, at: t.b}, price+own)
		}
	}
}

// ownPrice returns what it costs to move a row of machine b to a.
func (w *worker) ownPrice(row int32) float32 {
	price := w.catalog.price(row)
	if w.trade.a.zone != w.trade.b.zone {
		price = float32(price * (1 + model.CrossZonePrice))
	}
	return price + w.penalty(row)
}
