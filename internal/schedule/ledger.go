package schedule

import (
	"cmp"
	"iter"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// ledger is one limit, and the moves that count against it: a resource on a machine, or the shards of
// a set in a place. An arrival takes its room when it starts, and a departure frees its own when it ends.
type ledger struct {
	held, limit          int64   // held is at the start, and may be over the limit
	arrivals, departures []entry // by row; no amount is 0

	// What it counts: a resource on the machine that is its place or, with a crowding rule, a set.
	crowding       *constraints.Crowding
	subject, place int32
}

type entry struct {
	row    int32
	amount int64
}

// rows is a plan's moves, wave after wave.
type rows struct {
	moves []model.Move
	waves []int32 // of each
}

func newRows(plan *model.Plan) rows {
	r := rows{moves: slices.Concat(plan.Waves...), waves: make([]int32, 0, plan.Moves())}
	for w, wave := range plan.Waves {
		for range wave {
			r.waves = append(r.waves, int32(w))
		}
	}
	return r
}

// ledgers yields every limit that some order of the moves could pass. It reuses the ledger.
func (r rows) ledgers(limits *constraints.Limits) iter.Seq[*ledger] {
	return func(yield func(*ledger) bool) {
		more := true
		offer := func(l *ledger) { more = more && (!r.binds(l) || yield(l)) }
		r.loadLedgers(limits, offer)
		for _, crowding := range limits.Crowdings() {
			r.crowdingLedgers(limits.Problem, &crowding, offer)
		}
	}
}

// binds raises the limit to the worst moment of the waves, and reports whether any order is worse.
func (r rows) binds(l *ledger) bool {
	held, departed := l.held, 0
	for _, arrival := range l.arrivals {
		for ; departed < len(l.departures) && r.waves[l.departures[departed].row] < r.waves[arrival.row]; departed++ {
			held -= l.departures[departed].amount
		}
		held += arrival.amount
		l.limit = max(l.limit, held)
	}
	free := l.limit - l.held
	for _, arrival := range l.arrivals {
		free -= arrival.amount
		if free < 0 {
			return true
		}
	}
	return false
}

func (r rows) loadLedgers(limits *constraints.Limits, offer func(*ledger)) {
	p := limits.Problem
	loads := p.Loads(p.Homes())
	byMachine := newLists(len(p.Machines), func(yield func(int32, int32) bool) {
		for row, move := range r.moves {
			if !yield(int32(move.To), int32(row)) || move.From != model.Unassigned && !yield(int32(move.From), int32(row)) {
				return
			}
		}
	})
	var l ledger
	for m := range p.Machines {
		for resource := range p.Resources {
			l = ledger{
				held: loads.Row(m)[resource], limit: limits.Arrival.Row(m)[resource], subject: int32(resource), place: int32(m),
				arrivals: l.arrivals[:0], departures: l.departures[:0],
			}
			for _, row := range byMachine.of(int32(m)) {
				move := r.moves[row]
				l.add(entry{row, p.Demand.Row(int(move.Shard))[resource]}, int(move.To) == m)
			}
			offer(&l)
		}
	}
}

func (l *ledger) add(e entry, arrives bool) {
	switch {
	case e.amount == 0:
	case arrives:
		l.arrivals = append(l.arrivals, e)
	default:
		l.departures = append(l.departures, e)
	}
}

func (r rows) crowdingLedgers(p *model.Problem, c *constraints.Crowding, offer func(*ledger)) {
	type crossing struct {
		set, place, row int32
		arrives         bool
	}
	var crossings []crossing
	sets := int32(0)
	for row, move := range r.moves {
		if set, from, to := c.Set(move.Shard), c.Place(move.From), c.Place(move.To); c.Limit(set) > 0 && from != to {
			crossings = append(crossings, crossing{set, from, int32(row), false}, crossing{set, to, int32(row), true})
			sets = max(sets, set+1)
		}
	}
	slices.SortFunc(crossings, func(a, b crossing) int {
		return cmp.Or(cmp.Compare(a.set, b.set), cmp.Compare(a.place, b.place), cmp.Compare(a.row, b.row))
	})
	members := p.ShardsBy(int(sets), func(s model.ShardID) int32 {
		if set := c.Set(s); set < sets {
			return set
		}
		return -1
	})
	var l ledger
	held, counted := map[int32]int64{}, int32(-1) // by place, for the set that was counted last
	for len(crossings) > 0 {
		set, place := crossings[0].set, crossings[0].place
		l = ledger{limit: int64(c.Limit(set)), crowding: c, subject: set, place: place, arrivals: l.arrivals[:0], departures: l.departures[:0]}
		for ; len(crossings) > 0 && crossings[0].set == set && crossings[0].place == place; crossings = crossings[1:] {
			l.add(entry{crossings[0].row, 1}, crossings[0].arrives)
		}
		if place < 0 || len(l.arrivals) == 0 || len(l.departures) == 0 {
			continue // no place, or every order ends at its worst, which the waves have bounded
		}
		if counted != set {
			held, counted = map[int32]int64{}, set
			for _, s := range members.Of(set) {
				held[c.Place(p.Shards[s].Home)]++
			}
		}
		l.held = held[place]
		offer(&l)
	}
}
