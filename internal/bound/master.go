package bound

import (
	"math"
	"slices"
)

// row is a constraint that a relaxation has replaced with a price.
type row struct {
	low, high float64 // of the price
	gain      float64 // its rise per unit of surplus, at a pace of 1
	centre    float64
	surplus   float64 // by how much the blocks' present mixes break the constraint
}

// entry is what an option adds to the surplus of a row.
type entry struct {
	row    int32
	amount float64
}

// option is one solution of a block's subproblem.
type option struct {
	cost    float64
	entries []entry // sorted by row
	share   float64 // in the block's mix
	value   float64 // the cost and the entries' price, when last looked at
	lasting bool    // is never dropped
}

// master looks for the prices that give the best bound, by a proximal bundle method. Each block
// mixes the options found for it so far, and each price stands off its centre in proportion to
// the surplus that the mixes leave. Shifting one block at a time to its cheapest option balances
// them, and the centres then move to the prices. It only proposes: no bound rests on its arithmetic.
type master struct {
	rows   []row
	prices []float64
	mean   []float64 // of the recent prices; it lacks their noise
	blocks [][]option
	pace   float64 // multiplies every gain

	shortfall float64 // by how much the best options beat the blocks' mixes in this round
	calm      float64 // the recent shortfall and progress per round, in points
	steps     int
	sum       []float64 // per row: the option being built
	touched   []int32
	entries   []entry
}

// addRow appends a row and returns its number.
func (m *master) addRow(r row) int32 {
	m.rows, m.sum = append(m.rows, r), append(m.sum, 0)
	m.prices, m.mean = append(m.prices, r.centre), append(m.mean, r.centre)
	return int32(len(m.rows) - 1)
}

// add adds an entry to the option being built.
func (m *master) add(row int32, amount float64) {
	if m.sum[row] == 0 {
		m.touched = append(m.touched, row)
	}
	m.sum[row] += amount
}

// collect ends the option being built. Its entries last until the next call.
func (m *master) collect() []entry {
	slices.Sort(m.touched)
	m.entries = m.entries[:0]
	for _, row := range m.touched {
		if math.Abs(m.sum[row]) > 1e-9 {
			m.entries = append(m.entries, entry{row, m.sum[row]})
		}
		m.sum[row] = 0
	}
	m.steps += 30 * len(m.touched)
	m.touched = m.touched[:0]
	return m.entries
}

func (m *master) price(o *option) float64 {
	value := o.cost
	for _, e := range o.entries {
		value += e.amount * m.prices[e.row]
	}
	m.steps += 8 + len(o.entries)
	return value
}

// offer adds an option to a block unless it has one as cheap, and drops the dearest unused one
// if there are many. It copies the entries.
func (m *master) offer(block int, o option) {
	const maxUnused = 4
	options := m.blocks[block]
	o.value = m.price(&o)
	unused, dearest, cheapest, mixed := 0, -1, math.Inf(1), 0.0
	for n := range options {
		known := &options[n]
		known.value = m.price(known)
		cheapest, mixed = min(cheapest, known.value), mixed+known.share*known.value
		if known.share == 0 && !known.lasting {
			if unused++; dearest < 0 || known.value > options[dearest].value {
				dearest = n
			}
		}
	}
	if len(options) == 0 {
		m.shift(&o, 1)
	} else {
		m.shortfall += mixed - min(cheapest, o.value)
	}
	if cheapest <= o.value+1e-9 && !o.lasting {
		return
	}
	if unused < maxUnused {
		o.entries = slices.Clone(o.entries)
		m.blocks[block] = append(options, o)
		return
	}
	o.entries = append(options[dearest].entries[:0], o.entries...)
	options[dearest] = o
}

func (m *master) shift(o *option, share float64) {
	o.share += share
	for _, e := range o.entries {
		m.rows[e.row].surplus += share * e.amount
		m.reprice(int(e.row))
	}
	m.steps += 4 * len(o.entries)
}

func (m *master) reprice(n int) {
	r := &m.rows[n]
	price := r.centre + m.pace*r.gain*r.surplus
	if price < r.low {
		price = r.low
	} else if price > r.high {
		price = r.high
	}
	m.prices[n] = price
}

// balance shifts a block's mix from its dearest option in use to its cheapest, until the prices
// make the two equal.
func (m *master) balance(block int) {
	options := m.blocks[block]
	if len(options) < 2 {
		return
	}
	var from, to *option
	for n := range options {
		o := &options[n]
		o.value = m.price(o)
		if to == nil || o.value < to.value {
			to = o
		}
		if o.share > 0 && (from == nil || o.value > from.value) {
			from = o
		}
	}
	if from == nil {
		return // absurd weights have overflowed
	}
	if gap := from.value - to.value; gap > 1e-12 {
		share := min(from.share, gap/(m.pace*m.curvature(from.entries, to.entries)))
		m.shift(from, -share)
		m.shift(to, share)
	}
}

// curvature returns how fast the values of two options close as share passes between them.
func (m *master) curvature(a, b []entry) (sum float64) {
	m.steps += 4 * (len(a) + len(b))
	for len(a) > 0 || len(b) > 0 {
		var e entry
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].row < b[0].row:
			e, a = a[0], a[1:]
		case len(a) == 0 || b[0].row < a[0].row:
			e, b = b[0], b[1:]
		default:
			e, a, b = entry{a[0].row, a[0].amount - b[0].amount}, a[1:], b[1:]
		}
		sum += m.rows[e.row].gain * e.amount * e.amount
	}
	return sum
}
