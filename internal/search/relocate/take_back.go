package relocate

import "github.com/sra/sra/model"

// takeBackDraws is how many arrivals are drawn, at most, to find one that has come from within the block.
const takeBackDraws = 4

// takeBack sends a shard back to where it came from, for the shard of that machine that makes up for it best.
func (w *worker) takeBack() {
	t, rng := &w.trade, w.block.Rand
	for range takeBackDraws {
		o := &w.arrivals[rng.IntN(len(w.arrivals))]
		if o.origin == model.Unassigned || w.byID[o.origin] == nil {
			continue
		}
		t.a, t.b, t.size = o.at, w.byID[o.origin], 0
		t.add(*o, true)
		w.widenReturn()
		w.complete()
		return
	}
}

// widenReturn may add more shards to a trade that takes one back. If another has gone the opposite way, the
// two may be a swap, which only another swap can replace.
func (w *worker) widenReturn() {
	t, rng := &w.trade, w.block.Rand
	if rng.Float64() < extraShare {
		if opposite, found := w.arrivalFrom(t.b, t.a); found {
			t.add(opposite, true)
			if rng.IntN(2) == 0 {
				t.add(w.anyOwn(t.a))
			}
			return
		}
	}
	for _, m := range [...]*machine{t.a, t.b} {
		if rng.Float64() < extraShare {
			t.add(w.anyArrival(m))
		}
	}
}

// arrivalFrom draws a shard that moves to machine m, and has its home on another.
func (w *worker) arrivalFrom(m, home *machine) (offer, bool) {
	incoming := w.st.Incoming(m.id)
	for i := range w.sample(0, int32(len(incoming)), mostSeen) {
		if o := &incoming[i]; o.In(w.st.Waves()) && w.st.At(0, o.Shard) == home.id {
			return w.offerOf(o.Shard, m), true
		}
	}
	return offer{}, false
}
