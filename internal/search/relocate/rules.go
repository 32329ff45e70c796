package relocate

// These are quick looks at the rules, so that the best trade is seldom one that they forbid.

// anyBarred reports whether a shard of the trade may not go to the other machine at all.
func (w *worker) anyBarred(t *trade) bool {
	for i := range t.size {
		if o := &t.offers[i]; w.barred(o, t.other(o.at)) {
			return true
		}
	}
	return false
}

func (w *worker) barred(o *offer, to *machine) bool {
	wave := w.st.Waves()
	if o.wave > 0 && !w.mayRetime(o) {
		wave = int(o.wave)
	}
	return to.id != o.origin && w.block.Edit.Bars(wave, o.shard, to.id)
}

// hasRoom reports whether one machine has room for what it gets, and the other at least once its own shards have left.
func (w *worker) hasRoom(t *trade) bool {
	waits := 0
	for _, m := range [...]*machine{t.a, t.b} {
		mustWait := false
		for _, r := range w.catalog.limited {
			atOnce, afterWaiting := w.room(t, m, r)
			if afterWaiting < 0 {
				return false
			}
			mustWait = mustWait || atOnce < 0
		}
		if mustWait {
			waits++
		}
	}
	return waits < min(2, w.st.Waves())
}

// room returns what a trade leaves machine m of resource r in the last wave: if all new moves are made in
// that wave, and if the shards of m have left before.
func (w *worker) room(t *trade, m *machine, r int) (atOnce, afterWaiting int64) {
	st, last := w.st, w.st.Waves()
	before, arriving, after := st.LoadAt(last-1, m.id)[r], st.Arriving(last, m.id)[r], st.EndLoad(m.id)[r]
	leaving := int64(0)
	for i := range t.size {
		o := &t.offers[i]
		demand, earlier := st.Problem.Demand.Row(int(o.shard))[r], int(o.wave) < last
		if o.at == m {
			demand = -demand
		}
		after += demand
		switch undone := o.at == m || o.origin == m.id; {
		case o.at == m && o.wave == 0:
			leaving -= demand
		case undone && earlier:
			before += demand
		case o.origin != m.id:
			arriving += demand
		}
	}
	atOnce = st.Limits.Room(m.id, r, before, arriving, after)
	return atOnce, max(atOnce, st.Limits.Room(m.id, r, before-leaving, arriving, after))
}
