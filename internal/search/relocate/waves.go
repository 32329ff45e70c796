package relocate

import (
	"slices"

	"github.com/sra/sra/model"
)

// route applies the best trade in the open edit. It takes back the last moves of
// its shards, and then gives each the earliest wave in which it fits for good. One that fits
// in none may do so once the others have left.
func (w *worker) route() {
	t, e := &w.best, w.block.Edit
	waiting := make([]*offer, 0, mostRehoused)
	for i := range w.moving {
		o, to := &w.moving[i], t.other(w.moving[i].at)
		switch {
		case o.wave == 0:
			waiting = append(waiting, o)
		case to.id == o.origin, !w.mayRetime(o):
			e.Route(o.shard, int(o.wave), to.id)
		default:
			e.Route(o.shard, int(o.wave), o.origin)
			waiting = append(waiting, o)
		}
	}
	for before := len(waiting) + 1; len(waiting) > 0 && len(waiting) < before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(o *offer) bool { return w.send(o, t.other(o.at).id) })
	}
	// Two shards that wait for each other may still go at once, where only the end of a wave counts.
	for _, o := range waiting {
		e.Route(o.shard, w.st.Waves(), t.other(o.at).id)
	}
}

// mayRetime reports whether the last move of an offer may change its wave. That changes the load of
// its origin, which must therefore be in the block.
func (w *worker) mayRetime(o *offer) bool {
	return w.st.Waves() > 1 && o.origin != model.Unassigned && w.byID[o.origin] != nil
}

// send moves a shard from its origin in the earliest wave from which on machine m has room for it.
func (w *worker) send(o *offer, m model.MachineID) bool {
	st, e := w.st, w.block.Edit
	wave := st.Waves() + 1
	for wave > 1 && st.At(max(0, wave-2), o.shard) == o.origin && st.HasRoom(wave-1, o.shard, m) && !e.Bars(wave-1, o.shard, m) {
		wave--
	}
	if wave > st.Waves() {
		return false
	}
	e.Route(o.shard, wave, m)
	return true
}
