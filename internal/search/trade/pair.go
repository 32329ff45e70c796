package trade

import (
	"math"
	"math/bits"

	"github.com/sra/sra/internal/search/estimate"
)

// refusals is how many trades of one pair the exact rules may turn down before the scan gives up.
const refusals = 12

// swap is a bundle of each machine, by the offers in it.
type swap struct{ a, b uint64 }

// pair is the state of one scan.
type pair struct {
	a, b    *table
	linked  bool    // an offer of one has come from the other
	refund  float32 // the most that taking those moves back can earn
	checked swap    // offers known to be free to go, or not
	barred  swap
}

// Trade makes the best trade between two machines of the block, given by their places in it, if it
// changes the cost by less than threshold.
func (t *Trader) Trade(slotA, slotB int, threshold float64) bool {
	p := pair{a: &t.tables[slotA], b: &t.tables[slotB]}
	t.counts.pairs++
	if !p.a.fresh {
		t.build(p.a)
	}
	if !p.b.fresh {
		t.build(p.b)
	}
	p.linked = p.a.origins>>slotB&1|p.b.origins>>slotA&1 != 0
	t.block.Edit.Work += workPerPair + workPerAxis*int64(len(t.axes))
	limit := p.a.cost + p.b.cost + float32(threshold)
	// The best trade mostly passes the exact rules. Only if not must each candidate be checked.
	for _, careful := range [...]bool{false, true} {
		if !t.aim(&p, limit) {
			return false
		}
		best, found := t.best(&p, careful, threshold)
		if !found {
			return false
		}
		if t.block.Edit.End(t.acceptable(&p.a.side, &p.b.side, best, threshold)) {
			p.a.fresh, p.b.fresh = false, false
			t.counts.trades++
			return true
		}
	}
	return false
}

// aim prepares the scan for trades that cost less than limit, and reports whether there can be any.
func (t *Trader) aim(p *pair, limit float32) bool {
	var rest float32
	if p.linked {
		p.refund = returnPrices(p.a, p.b) + returnPrices(p.b, p.a)
	}
	for k := len(t.axes) - 1; k >= 0; k-- {
		t.rests[k] = rest
		a, b := &p.a.balances[k], &p.b.balances[k]
		rest += float32(a.Weight*a.Tolerance) + float32(b.Weight*b.Tolerance) + estimate.Least(&a.Balance, &b.Balance)
	}
	if rest-p.refund >= limit {
		return false
	}
	rows, cols := p.a.size, p.b.size
	if !p.linked { // a bundle must fit the room that the other machine can make
		rows, cols = p.a.upTo(p.b.reach), p.b.upTo(p.a.reach)
	}
	if rows > cols { // a row costs more than a column
		p.a, p.b, rows, cols = p.b, p.a, cols, rows
	}
	s, takes, prices := &t.scan, t.layout.sum, priceColumn
	if p.linked {
		t.refund(p.a, p.b.machine)
		t.refund(p.b, p.a.machine)
		takes, prices = t.layout.takes, pairPriceColumn*t.layout.stride
	}
	for k := range s.Terms {
		a, b, term := &p.a.balances[k], &p.b.balances[k], &s.Terms[k]
		term.DeviationA, term.WeightA, term.ToleranceA, term.RoomA = a.Deviation, a.Weight, a.Tolerance, a.room
		term.DeviationB, term.WeightB, term.ToleranceB, term.RoomB = b.Deviation, b.Weight, b.Tolerance, b.room
		if s.Convex {
			term.SquareA, term.RampsA = a.Square, a.Ramps
			term.SquareB, term.RampsB = b.Square, b.Ramps
		}
		term.Sum, term.Freed, term.TakesA, term.TakesB = t.layout.sum[k], t.layout.freed[k], takes[k], takes[k]
	}
	s.A, s.B, s.Starts, s.PriceA, s.PriceB = p.a.columns, p.b.columns, p.b.starts, prices, prices
	s.Row, s.Col, s.Rows, s.Cols, s.Seen = 0, 0, rows, cols, 0
	s.Scale, s.Top = p.b.scale, float32(p.b.size)
	t.narrow(p, limit)
	return true
}

func returnPrices(tb, partner *table) (prices float32) {
	for _, o := range tb.offers {
		if o.origin == partner.machine {
			prices += o.price
		}
	}
	return prices
}

// upTo returns how many of the first bundles include all with a key of at most limit.
func (tb *table) upTo(limit float32) int {
	return int(tb.starts[int(min(limit*tb.scale, float32(tb.size-1)))+1])
}

// narrow lowers the cost to beat, and with it the window of flows of the key resource.
func (t *Trader) narrow(p *pair, limit float32) {
	s := &t.scan
	for k := range s.Terms {
		s.Terms[k].Limit = limit - t.rests[k]
	}
	a, b := &p.a.balances[0], &p.b.balances[0]
	least, most := -a.room, b.room
	if p.linked { // a shard that goes back needs no room
		least, most = -estimate.Vast, estimate.Vast
	}
	if weight := a.Weight + b.Weight; weight > 0 {
		centre := float32(a.Weight*a.Deviation) - float32(b.Weight*b.Deviation)
		radius, inverse := s.Terms[0].Limit+p.refund, 1/weight
		least, most = max(least, (centre-radius)*inverse), min(most, (centre+radius)*inverse)
	}
	if a.Square > 0 && b.Square > 0 { // neither square alone may reach the limit
		left := float64(max(0, s.Terms[0].Limit+p.refund))
		least = max(least, a.Deviation-a.Tolerance-float32(math.Sqrt(left/float64(a.Square))))
		most = min(most, b.Tolerance-b.Deviation+float32(math.Sqrt(left/float64(b.Square))))
	}
	s.From, s.To = -most*s.Scale, float32(-least*s.Scale)+1
}

// best scans for the cheapest trade. If careful, it has the exact rules check each candidate.
func (t *Trader) best(p *pair, careful bool, threshold float64) (best swap, found bool) {
	s, e, hits, refused := &t.scan, t.block.Edit, 0, 0
	for ; refused < refusals && s.Next(); s.Col++ {
		hits++
		d := swap{p.a.members[s.Row], p.b.members[s.Col]}
		if d == (swap{}) || t.barred(p, d) || t.miscounts(&p.a.side, &p.b.side, d) {
			continue
		}
		if careful {
			acceptable := t.acceptable(&p.a.side, &p.b.side, d, threshold)
			e.Rollback()
			if !acceptable {
				refused++
				continue
			}
		}
		best, found = d, true
		t.narrow(p, math.Nextafter32(s.Cost, float32(math.Inf(-1))))
	}
	t.counts.evaluations += int64(s.Seen + hits)
	e.Work += int64(workPerScan + hits*workPerHit + min(len(t.axes), 4)*(s.Row*workPerRow+s.Seen/seenPerWork))
	return best, found
}

// barred reports whether a swap holds a shard that may not go to the other machine at all.
func (t *Trader) barred(p *pair, d swap) bool {
	return t.sideBarred(p.a, p.b, d.a, &p.checked.a, &p.barred.a) || t.sideBarred(p.b, p.a, d.b, &p.checked.b, &p.barred.b)
}

func (t *Trader) sideBarred(from, to *table, bundle uint64, checked, barred *uint64) bool {
	for unknown := bundle &^ *checked; unknown != 0 && bundle&*barred == 0; unknown &= unknown - 1 {
		i := bits.TrailingZeros64(unknown)
		*checked |= 1 << i
		if t.block.Edit.Bars(t.settings.Wave, from.offers[i].shard, to.machine) {
			*barred |= 1 << i
		}
	}
	return bundle&*barred != 0
}

// acceptable applies a swap and checks it. The caller ends the edit.
func (t *Trader) acceptable(a, b *side, d swap, threshold float64) bool {
	e := t.block.Edit
	for ; d.a != 0; d.a &= d.a - 1 {
		e.Route(a.offers[bits.TrailingZeros64(d.a)].shard, t.settings.Wave, b.machine)
	}
	for ; d.b != 0; d.b &= d.b - 1 {
		e.Route(b.offers[bits.TrailingZeros64(d.b)].shard, t.settings.Wave, a.machine)
	}
	return e.Evaluate() && e.Acceptable(&t.settings.Penalty, threshold)
}
