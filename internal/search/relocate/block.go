package relocate

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/estimate"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// machine is one of the block.
type machine struct {
	id       model.MachineID
	zone     model.ZoneID
	cost     float32 // of its balances, without that of their tolerances, and of its piles
	emphasis float64 // the factor on its costs
	balances []estimate.Balance
}

// offer is a shard that may end on another machine of the block.
type offer struct {
	shard model.ShardID
	row   int32
	key   float32 // its demand on the first axis
	at    *machine
	// origin is where its last move starts, and wave is that of the move. A shard that stays has its home, and 0.
	origin    model.MachineID
	wave      int32
	price     float32      // of that move, or of a new one, within the zone
	zone      model.ZoneID // of the origin
	surcharge float32      // for leaving that zone
}

// priceOn returns what the offer pays for its last move if it ends on machine m.
func (o *offer) priceOn(m *machine) float32 {
	switch {
	case m.id == o.origin:
		return 0
	case m.zone == o.zone:
		return o.price
	}
	return o.price + o.surcharge
}

// worker searches one block at a time. Each thread has its own.
type worker struct {
	st      *state.State
	axes    []estimate.Axis
	catalog *catalog

	block    *search.Block
	settings *Settings
	machines []machine
	byID     []*machine // nil outside the block
	arrivals []offer    // the shards that move to a machine of the block, sorted by the first axis

	candidates  []candidate
	trade, best trade   // of the step: the one under way, and the best so far
	limit       float32 // the change in cost that the next trade has to beat

	moving    []offer // the shards of the best trade
	residents []offer // scratch

	// Per axis.
	flow    []float32 // what the trade under way takes from a to b
	rests   []float32 // the least that the two can cost on the later axes
	nothing []float32 // all 0
	perUnit []float32 // the penalty on what moves; empty if there is none

	tries, gains, evaluations int64
	_                         [state.CacheLine]byte
}

func (w *worker) open(block *search.Block, settings *Settings) {
	w.block, w.settings, w.arrivals = block, settings, w.arrivals[:0]
	w.perUnit = w.perUnit[:0]
	for k := 0; k < len(w.axes) && settings.Penalty.PerUnit != nil; k++ {
		w.perUnit = append(w.perUnit, float32(settings.Penalty.PerUnit[w.axes[k].Resource]/w.axes[k].Unit))
	}
	w.machines = slices.Grow(w.machines[:0], len(block.Machines))[:len(block.Machines)]
	for i, id := range block.Machines {
		m := &w.machines[i]
		m.id, m.zone, w.byID[id] = id, w.catalog.zones[id], m
		w.weigh(m)
		for _, o := range w.st.Incoming(id) {
			if o.In(w.st.Waves()) {
				w.arrivals = append(w.arrivals, w.offerOf(o.Shard, m))
			}
		}
	}
	slices.SortFunc(w.arrivals, byKey)
	block.Edit.Work += int64(len(w.arrivals)) * workPerArrival
}

func byKey(a, b offer) int { return cmp.Or(cmp.Compare(a.key, b.key), int(a.row-b.row)) }

func (w *worker) close() {
	for _, m := range w.block.Machines {
		w.byID[m] = nil
	}
}

func (w *worker) weigh(m *machine) {
	m.emphasis = 1
	if weights := w.settings.Penalty.Weights; weights != nil {
		m.emphasis += weights[m.id]
	}
	m.balances, m.cost = m.balances[:0], float32(m.emphasis*w.st.PileCost(m.id))
	for k := range w.axes {
		b := w.axes[k].Weigh(w.st, m.id, m.emphasis)
		m.balances, m.cost = append(m.balances, b), m.cost+b.Cost(b.Deviation)
	}
	w.block.Edit.Work += int64(len(w.axes)) * workPerBalance
}

// offerOf describes shard s, which ends on machine m.
func (w *worker) offerOf(s model.ShardID, m *machine) offer {
	st := w.st
	wave := st.Waves()
	for wave > 0 && st.At(wave-1, s) == m.id {
		wave--
	}
	return w.newOffer(s, w.catalog.rowOf[s], m, st.At(max(0, wave-1), s), wave)
}

// own returns the shard of a row of machine m, unless it leaves.
func (w *worker) own(m *machine, row int32) (offer, bool) {
	o := &w.st.Occupants(m.id)[w.catalog.occupant[row]]
	if !o.Stays(0, w.st.Waves()) {
		return offer{}, false
	}
	return w.newOffer(o.Shard, row, m, m.id, 0), true
}

func (w *worker) newOffer(s model.ShardID, row int32, at *machine, origin model.MachineID, wave int) offer {
	c := w.catalog
	o := offer{shard: s, row: row, key: c.demands(row)[0], at: at, origin: origin, wave: int32(wave), price: c.price(row) + w.penalty(row)}
	if origin != model.Unassigned {
		o.zone, o.surcharge = c.zones[origin], float32(c.price(row)*model.CrossZonePrice)
	}
	return o
}

// penalty returns the shadow prices of a move of a row.
func (w *worker) penalty(row int32) float32 {
	penalty := float32(w.settings.Penalty.PerMove)
	for k, rate := range w.perUnit {
		penalty += float32(rate * w.catalog.demands(row)[k])
	}
	return penalty
}

// follow brings the block up to the trade that has just been made.
func (w *worker) follow() {
	t := &w.best
	for _, was := range w.moving {
		i, listed := slices.BinarySearchFunc(w.arrivals, was, byKey)
		now := w.offerOf(was.shard, t.other(was.at))
		switch moves := now.at.id != w.st.At(0, now.shard); {
		case listed && moves:
			w.arrivals[i] = now
		case listed:
			w.arrivals = slices.Delete(w.arrivals, i, i+1)
		case moves:
			w.arrivals = slices.Insert(w.arrivals, i, now)
		}
	}
	w.weigh(t.a)
	w.weigh(t.b)
	w.block.Edit.Work += int64(len(w.moving)) * workPerArrival
}
