package bundle

import (
	"math"
	"slices"
)

// Row is a constraint that a relaxation has replaced with a price.
type Row struct {
	Low, High float64 // of the price
	Scale     float64 // its rise per unit of residual, at a step size of 1
	Centre    float64
	Residual  float64 // by how much the blocks' present mixes break the constraint
}

// Entry is what a column adds to the residual of a row.
type Entry struct {
	row    int32
	amount float64
}

// Column is one solution of a block's subproblem.
type Column struct {
	Cost      float64
	Entries   []Entry // sorted by row
	share     float64 // in the block's mix
	value     float64 // the cost and the entries' price, when last looked at
	Permanent bool    // is never dropped
}

// Master looks for the prices that give the best bound, by a proximal bundle method. Each block
// mixes the columns found for it so far, and each price stands off its centre in proportion to
// the residual that the mixes leave. Shifting one block at a time to its cheapest column balances
// them, and the centres then move to the prices. It only proposes: no bound rests on its arithmetic.
type Master struct {
	Rows     []Row
	Prices   []float64
	Mean     []float64 // of the recent prices; it lacks their noise
	Blocks   [][]Column
	StepSize float64 // multiplies every Scale

	gap     float64 // by how much the best columns beat the blocks' mixes in this round
	change  float64 // the recent gap and progress per round, in points
	Steps   int
	sum     []float64 // per row: the column being built
	touched []int32
	entries []Entry
}

// AddRow appends a row and returns its number.
func (m *Master) AddRow(r Row) int32 {
	m.Rows, m.sum = append(m.Rows, r), append(m.sum, 0)
	m.Prices, m.Mean = append(m.Prices, r.Centre), append(m.Mean, r.Centre)
	return int32(len(m.Rows) - 1)
}

// Add adds an entry to the column being built.
func (m *Master) Add(row int32, amount float64) {
	if m.sum[row] == 0 {
		m.touched = append(m.touched, row)
	}
	m.sum[row] += amount
}

// Collect ends the column being built. Its entries last until the next call.
func (m *Master) Collect() []Entry {
	slices.Sort(m.touched)
	m.entries = m.entries[:0]
	for _, row := range m.touched {
		if math.Abs(m.sum[row]) > 1e-9 {
			m.entries = append(m.entries, Entry{row, m.sum[row]})
		}
		m.sum[row] = 0
	}
	m.Steps += 30 * len(m.touched)
	m.touched = m.touched[:0]
	return m.entries
}

func (m *Master) price(c *Column) float64 {
	value := c.Cost
	for _, e := range c.Entries {
		value += e.amount * m.Prices[e.row]
	}
	m.Steps += 8 + len(c.Entries)
	return value
}

// Offer adds a column to a block unless it has one as cheap, and drops the costliest unused one
// if there are many. It copies the entries.
func (m *Master) Offer(block int, c Column) {
	const maxUnused = 4
	columns := m.Blocks[block]
	c.value = m.price(&c)
	unused, costliest, cheapest, mixed := 0, -1, math.Inf(1), 0.0
	for n := range columns {
		known := &columns[n]
		known.value = m.price(known)
		cheapest, mixed = min(cheapest, known.value), mixed+known.share*known.value
		if known.share == 0 && !known.Permanent {
			unused++
			if costliest < 0 || known.value > columns[costliest].value {
				costliest = n
			}
		}
	}
	if len(columns) == 0 {
		m.Shift(&c, 1)
	} else {
		m.gap += mixed - min(cheapest, c.value)
	}
	if cheapest <= c.value+1e-9 && !c.Permanent {
		return
	}
	if unused < maxUnused {
		c.Entries = slices.Clone(c.Entries)
		m.Blocks[block] = append(columns, c)
		return
	}
	c.Entries = append(columns[costliest].Entries[:0], c.Entries...)
	columns[costliest] = c
}

// Shift adds to the share of a column in its mix.
func (m *Master) Shift(c *Column, share float64) {
	c.share += share
	for _, e := range c.Entries {
		m.Rows[e.row].Residual += share * e.amount
		m.Reprice(int(e.row))
	}
	m.Steps += 4 * len(c.Entries)
}

// Reprice sets the price of row n from its residual.
func (m *Master) Reprice(n int) {
	r := &m.Rows[n]
	price := r.Centre + m.StepSize*r.Scale*r.Residual
	if price < r.Low {
		price = r.Low
	} else if price > r.High {
		price = r.High
	}
	m.Prices[n] = price
}

// Balance shifts a block's mix from its costliest column in use to its cheapest, until the prices
// make the two equal.
func (m *Master) Balance(block int) {
	columns := m.Blocks[block]
	if len(columns) < 2 {
		return
	}
	var from, to *Column
	for n := range columns {
		c := &columns[n]
		c.value = m.price(c)
		if to == nil || c.value < to.value {
			to = c
		}
		if c.share > 0 && (from == nil || c.value > from.value) {
			from = c
		}
	}
	if from == nil {
		return // absurd weights have overflowed
	}
	if saving := from.value - to.value; saving > 1e-12 {
		share := min(from.share, saving/(m.StepSize*m.curvature(from.Entries, to.Entries)))
		m.Shift(from, -share)
		m.Shift(to, share)
	}
}

// curvature returns how fast the values of two columns close as share passes between them.
func (m *Master) curvature(a, b []Entry) (sum float64) {
	m.Steps += 4 * (len(a) + len(b))
	for len(a) > 0 || len(b) > 0 {
		var e Entry
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].row < b[0].row:
			e, a = a[0], a[1:]
		case len(a) == 0 || b[0].row < a[0].row:
			e, b = b[0], b[1:]
		default:
			e, a, b = Entry{a[0].row, a[0].amount - b[0].amount}, a[1:], b[1:]
		}
		sum += m.Rows[e.row].Scale * e.amount * e.amount
	}
	return sum
}
