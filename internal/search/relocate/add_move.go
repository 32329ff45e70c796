package relocate

import "github.com/sra/sra/model"

// freeDraws is how many shards are drawn, at most, to find one that the range of its index lets go.
const freeDraws = 12

// secondShare is the share of the new trades in which machine a gives one more of its own shards.
const secondShare = 0.15

// opening is what machine a gives in a new trade.
type opening int

const (
	anArrival opening = iota
	anOwnShard
	nothing
	openings
)

// addMove looks for a trade between two costly machines.
func (w *worker) addMove() {
	t, rng := &w.trade, w.block.Rand
	t.a, t.b, t.size = w.costlyMachine(), w.costlyMachine(), 0
	if t.a == t.b {
		t.b = w.anyMachine()
	}
	if t.a == t.b {
		return
	}
	gives := opening(rng.IntN(int(openings)))
	if gives == nothing && w.st.Ranged() && w.st.CountChange(t.a.id, 1)+w.st.CountChange(t.b.id, -1) > 0 {
		gives = anOwnShard
	}
	// The first shard of the trade goes to the machine that is cooler in some resource.
	k := rng.IntN(len(w.axes))
	if aIsCooler := t.a.balances[k].Deviation < t.b.balances[k].Deviation; aIsCooler != (gives == nothing) {
		t.a, t.b = t.b, t.a
	}
	if gives != nothing {
		w.drawFirst(gives)
	}
	if gives != nothing && rng.Float64() < secondShare { // for one that is as large as both
		t.add(w.anyOwn(t.a))
	}
	if rng.Float64() < extraShare {
		t.add(w.anyArrival(t.b))
	}
	w.complete()
}

// drawFirst opens the trade with a shard of machine a. It prefers one that any shard of b may replace.
func (w *worker) drawFirst(gives opening) {
	t := &w.trade
	for range 1 + w.block.Rand.IntN(freeDraws) {
		t.size = 0
		if gives == anArrival {
			t.add(w.anyArrival(t.a))
		} else {
			t.add(w.anyOwn(t.a))
		}
		if index, _ := w.lastIndex(t); t.size > 0 && index == model.NoIndex {
			return
		}
	}
}
