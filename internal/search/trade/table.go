package trade

import (
	"math"

	"github.com/sra/sra/internal/search/estimate"
	"github.com/sra/sra/internal/search/kernel"
)

// table lists bundles of one machine's offers, in buckets by their demand for the key resource.
type table struct {
	side
	reach float32 // the room for the key resource if every offer left

	size    int
	members []uint64  // per bundle: its offers
	columns []float32 // see layout
	starts  []uint16  // per bucket: its first bundle
	scale   float32   // buckets per unit of the key resource
}

// layout places the columns of a table. Each resource has a column of demands; a transient one also
// has columns for the room freed and, in a pair that has traded before, for the room taken.
type layout struct {
	stride            int
	sum, freed, takes []uint32 // per axis
	columns           int
}

const (
	priceColumn     = 0
	pairPriceColumn = 1 // for a pair that has traded before
)

func newLayout(axes []estimate.Axis, bundles int) layout {
	l := layout{stride: bundles + kernel.Lanes, columns: pairPriceColumn + 1}
	next := func() uint32 {
		l.columns++
		return uint32((l.columns - 1) * l.stride)
	}
	for _, a := range axes {
		sum := next()
		freed, takes := sum, sum
		if a.Transient {
			freed, takes = next(), next()
		}
		l.sum, l.freed, l.takes = append(l.sum, sum), append(l.freed, freed), append(l.takes, takes)
	}
	return l
}

func (t *Trader) build(tb *table) {
	t.weigh(&tb.side)
	t.gather(&tb.side)
	t.enumerate(t.demands[:len(tb.offers)], math.MaxFloat32)
	t.fill(tb)
	// Only the key resource narrows a scan. Of a transient one, only the arrivals free room by leaving.
	freeing := len(tb.offers)
	if t.axes[0].Transient {
		freeing = t.arrivals
	}
	tb.reach = tb.balances[0].room
	for _, demand := range t.demands[:freeing] {
		tb.reach += demand
	}
	t.block.Edit.Work += int64(tb.size*(len(t.axes)+2)) * workPerCell
}
