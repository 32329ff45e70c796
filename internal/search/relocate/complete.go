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
		w.consider(nil, price)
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
	incoming := w.st.Incoming(w.trade.b.id)
	for i := range w.sample(0, int32(len(incoming)), mostArrivals) {
		if o := &incoming[i]; o.In(w.st.Waves()) && (index == model.NoIndex || w.st.Problem.Shards[o.Shard].Index == index) {
			arrival := w.offerOf(o.Shard, w.trade.b)
			w.consider(&arrival, price)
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
		w.considerOwn(rows[i], price)
	}
}

// tryOwn completes the trade with machine b's own shards. No trade leaves the two a cost below least.
func (w *worker) tryOwn(price, least float32) {
	t, c := &w.trade, w.catalog
	slack := t.a.cost + t.b.cost - price - float32(w.settings.Penalty.PerMove)
	left := w.limit + slack - c.cheapest[t.b.id]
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
	crossing := float32(1)
	if t.a.zone != t.b.zone {
		crossing += model.CrossZonePrice
	}
	for row := range w.sample(first, end, mostSeen) {
		if w.mayGain(t.b, c.demands(row), w.limit+slack-float32(crossing*c.price(row)), w.rests) {
			w.considerOwn(row, price+float32(crossing*c.price(row)))
		}
	}
}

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

// change estimates what the trade under way adds to the cost at that price, with a shard of these demands
// from machine b. It stops early once it has reached the limit.
func (w *worker) change(demands []float32, price float32) float32 {
	t := &w.trade
	w.block.Edit.Work += workPerEstimate
	change := price - t.a.cost - t.b.cost
	for k := 0; k < len(demands) && change < w.limit; k++ {
		flow, a, b := w.flow[k]-demands[k], &t.a.balances[k], &t.b.balances[k]
		change += a.Cost(a.Deviation-flow) + b.Cost(b.Deviation+flow)
	}
	return change
}

// considerOwn is consider for a row of machine b. Its offer lies far away in memory, so the estimate comes first.
func (w *worker) considerOwn(row int32, price float32) {
	if w.change(w.catalog.demands(row), price) >= w.limit {
		return
	}
	if o, stays := w.own(w.trade.b, row); stays {
		w.consider(&o, w.trade.price())
	}
}

// consider makes the trade under way the best, with one more shard from b unless that is nil, if it beats the
// limit and seems to be allowed. The price and w.flow are those of the trade without that shard.
func (w *worker) consider(last *offer, price float32) {
	t, demands := &w.trade, w.nothing
	if last != nil {
		price, demands = price+last.priceOn(t.a)-last.priceOn(t.b), w.catalog.demands(last.row)
	}
	change, size := w.change(demands, price), t.size
	if change >= w.limit || last != nil && t.has(last.shard) {
		return
	}
	if last != nil {
		t.add(*last, true)
	}
	if w.seemsAllowed(t) {
		w.best, w.limit = *t, change
	}
	t.size = size
}
