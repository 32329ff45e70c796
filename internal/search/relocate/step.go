package relocate

import "iter"

const (
	// passShare is the share of the steps that pass an arrival on.
	passShare = 0.2
	// extraShare is the share of the trades that one more arrival joins, on either side.
	extraShare = 0.3
	// mostSeen is the most shards of a range that one step prices.
	mostSeen = 32
	// A costly machine is the costliest of 2 to 1 + 2^mostDoublings that are drawn.
	mostDoublings = 3
	// manyShards is the number from which a machine's large shards are drawn more often than its small ones.
	manyShards = 32
	largeShare = 0.85 // of the draws, which lean that way
)

// step looks for one trade, and makes it if it changes the cost by less than threshold.
func (w *worker) step(threshold float64) {
	e := w.block.Edit
	e.Work += workPerStep
	w.tries++
	w.limit = float32(threshold)
	if !w.find() {
		return
	}
	e.Work += workPerTrade * int64(1+len(w.moving)/mostOffers)
	w.route()
	keep := e.Evaluate() && e.Acceptable(&w.settings.Penalty, threshold)
	e.End(keep)
	if keep {
		w.follow()
		w.gains++
	}
}

// find draws a step, and reports whether it found a trade that beats the limit.
func (w *worker) find() bool {
	if w.block.Rand.Float64() < w.settings.Rehouse {
		return w.rehouse()
	}
	return w.bestOf(w.drawTrade)
}

// drawTrade opens a trade of one of the three kinds, and lists the candidates that would complete it.
func (w *worker) drawTrade() {
	switch draw := w.block.Rand.Float64(); {
	case len(w.arrivals) > 0 && draw < passShare:
		w.passOn()
	case len(w.arrivals) > 0 && draw < 1-float64(w.settings.NewMoves*(1-passShare)):
		w.takeBack()
	default:
		w.addMove()
	}
}

func (w *worker) anyMachine() *machine { return &w.machines[w.block.Rand.IntN(len(w.machines))] }

func (w *worker) costlyMachine() *machine {
	worst := w.anyMachine()
	for range 1 << w.block.Rand.IntN(mostDoublings+1) {
		if m := w.anyMachine(); m.cost > worst.cost {
			worst = m
		}
	}
	return worst
}

// anyArrival draws a shard that moves to machine m.
func (w *worker) anyArrival(m *machine) (offer, bool) {
	incoming := w.st.Incoming(m.id)
	if len(incoming) == 0 {
		return offer{}, false
	}
	o := &incoming[w.block.Rand.IntN(len(incoming))]
	if !o.In(w.st.Waves()) {
		return offer{}, false
	}
	return w.offerOf(o.Shard, m), true
}

// anyOwn draws a shard that stays on machine m. Among many, only the largest few can pay their price.
func (w *worker) anyOwn(m *machine) (offer, bool) {
	first, end := w.catalog.first[m.id], w.catalog.first[m.id+1]
	if first == end {
		return offer{}, false
	}
	fromTop := w.block.Rand.Float32()
	if end-first > manyShards && w.block.Rand.Float64() < largeShare {
		fromTop *= fromTop * fromTop
	}
	return w.own(m, end-1-int32(float32(fromTop*float32(end-first-1))+0.5))
}

// sample yields up to most of the numbers from first up to end. They come in a scattered order, so that
// few are the best so far, and need a look at the rules.
func (w *worker) sample(first, end, most int32) iter.Seq[int32] {
	const prime = 1_000_003
	return func(yield func(int32) bool) {
		n := end - first
		if n <= 0 {
			return
		}
		stride, i := prime%n, w.block.Rand.Int32N(n)
		w.evaluations += int64(min(n, most))
		w.block.Edit.Work += int64(min(n, most)) * workPerSeen
		for range min(n, most) {
			if !yield(first + i) {
				return
			}
			i += stride
			if i >= n {
				i -= n
			}
		}
	}
}
