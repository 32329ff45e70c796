package trade

import (
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// maxOffers is the most shards of one machine in its bundles; a fuller machine offers a sample.
const maxOffers = 64

// offer is a shard that may leave a machine.
type offer struct {
	shard model.ShardID
	// origin is where it was when the wave started. It has arrived if that is another machine, and
	// then it may go on at no further price, freeing the room that it took.
	origin model.MachineID
	price  float32 // of one move
}

// Offered reports whether a shard may leave its machine under the settings of the round.
func (t *Trader) Offered(v *state.Occupant) bool {
	st := t.st
	return v.Stays(t.settings.Wave, st.Waves()) && (!t.pins || !st.Problem.Shards[v.Shard].Pinned) &&
		(t.settings.LeastSize == 0 || !v.In(t.settings.Wave-1) || st.Measure.Size(v.Shard) >= t.settings.LeastSize)
}

// gather draws a side's offers, arrivals first, and converts their demands.
func (t *Trader) gather(sd *side) {
	st, w, m := t.st, t.settings.Wave, sd.machine
	offers, rng := t.offers[:0], t.block.Rand
	occupants, first := t.inFocus(m), 0
	step := 1 + len(occupants)/(4*maxOffers) // a sample is enough to draw from
	if step > 1 {
		first = rng.IntN(step)
	}
	last, anyMayGo := st.Waves(), !t.pins && t.settings.LeastSize == 0
	for i := first; i < len(occupants); i += step {
		v := &occupants[i]
		if !v.Stays(w, last) || !anyMayGo && !t.Offered(v) {
			continue
		}
		o := offer{shard: v.Shard, origin: m}
		if !v.In(w - 1) {
			o.origin = st.At(w-1, v.Shard)
		}
		offers = append(offers, o)
	}
	t.offers, sd.offers, sd.origins, t.arrivals = offers, sd.offers[:0], 0, 0
	t.block.Edit.Work += int64(len(offers)) * workPerOccupant
	for i := range min(len(offers), maxOffers, t.settings.Bundles-1) {
		j := i + rng.IntN(len(offers)-i)
		o := offers[j]
		offers[j] = offers[i]
		sd.offers = append(sd.offers, o)
		if o.origin != m {
			sd.offers[i], sd.offers[t.arrivals] = sd.offers[t.arrivals], o
			t.arrivals++
			if o.origin != model.Unassigned && t.slot[o.origin] > 0 {
				sd.origins |= 1 << (t.slot[o.origin] - 1)
			}
		}
	}
	// A short loop of its own, so that the cache misses of a large cluster overlap.
	demands := st.Problem.Demand
	for k, a := range t.axes {
		column := t.demands[k*maxOffers:][:len(sd.offers)]
		for i := range column {
			column[i] = float32(float64(demands.Values[int(sd.offers[i].shard)*demands.Width+a.Resource]) * a.Unit)
		}
	}
	for i, o := range sd.offers {
		sd.offers[i].price = float32(st.Cost.Price(o.shard) + t.settings.Penalty.On(1, demands.Row(int(o.shard))))
	}
	t.block.Edit.Work += workPerSide + int64(len(sd.offers))*workPerOffer
}

// prices returns what each offer of the side just gathered pays to leave. An arrival has paid already.
func (t *Trader) prices(sd *side) (prices [maxOffers]float32) {
	for i := t.arrivals; i < len(sd.offers); i++ {
		prices[i] = sd.offers[i].price
	}
	return prices
}
