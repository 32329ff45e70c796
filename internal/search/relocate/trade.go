package relocate

import "github.com/sra/sra/model"

// mostOffers is the most shards in one trade.
const mostOffers = 4

// trade sends some shards of two machines each to the other.
type trade struct {
	a, b   *machine
	size   int
	offers [mostOffers]offer
}

func (t *trade) other(m *machine) *machine {
	if m == t.a {
		return t.b
	}
	return t.a
}

func (t *trade) has(s model.ShardID) bool {
	for i := range t.size {
		if t.offers[i].shard == s {
			return true
		}
	}
	return false
}

// add puts an offer into the trade, unless it is there.
func (t *trade) add(o offer, found bool) {
	if found && !t.has(o.shard) {
		t.offers[t.size] = o
		t.size++
	}
}

// direction is 1 for an offer that goes from a to b, and else -1.
func (t *trade) direction(o *offer) int32 {
	if o.at == t.a {
		return 1
	}
	return -1
}

// countFlow returns how many shards the trade takes from a to b, net.
func (t *trade) countFlow() (shards int32) {
	for i := range t.size {
		shards += t.direction(&t.offers[i])
	}
	return shards
}

// price returns the change in the price of the plan's moves.
func (t *trade) price() (change float32) {
	for i := range t.size {
		o := &t.offers[i]
		change += o.priceOn(t.other(o.at)) - o.priceOn(o.at)
	}
	return change
}

// sumFlow sets w.flow to what a trade takes from a to b.
func (w *worker) sumFlow(t *trade) {
	clear(w.flow)
	for i := range t.size {
		w.addFlow(t, &t.offers[i])
	}
}

func (w *worker) addFlow(t *trade, o *offer) {
	sign := float32(t.direction(o))
	for k, demand := range w.catalog.demands(o.row) {
		w.flow[k] += float32(sign * demand)
	}
}
