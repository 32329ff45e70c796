package trade

import (
	"slices"
)

// point is a bundle in a match.
type point struct {
	members uint64 // its offers
	side    int32
	base    float32 // the price of its moves, less the cost and the slack of its side
}

// listBlock lists the points of all machines of the block, in a grid with a random origin.
func (t *Trader) listBlock(cell float32, temperature float64) {
	m, machines, rng := &t.matcher, t.block.Machines, t.block.Rand
	m.sides, m.slack, m.aims = resize(m.sides, len(machines)), resize(m.slack, len(machines)), resize(m.aims, len(t.axes))
	m.points, m.sums, m.grid.cells = m.points[:0], m.sums[:0], m.grid.cells[:0]
	var origin [matchAxes]float32
	for k := range origin {
		origin[k] = rng.Float32()
	}
	for i, machine := range machines {
		sd := &m.sides[i]
		sd.machine, sd.balances = machine, resize(sd.balances, len(t.axes))
		t.weigh(sd)
		m.slack[i] = float32(temperature * rng.ExpFloat64() / 2)
		t.gather(sd)
		for k := range m.aims { // the net amount to pass on; what arrives must fit
			m.aims[k] = max(sd.balances[k].Deviation/2, -sd.balances[k].room)
		}
		// Of two machines, the costlier can gain no more than twice its cost.
		t.enumerate(t.burdens(sd, 2*(sd.cost+m.slack[i])), 1)
		t.addPoints(i, &origin, 1/cell)
	}
	t.counts.bundles += int64(len(m.points))
	t.block.Edit.Work += int64(len(m.points)*(len(t.axes)+2)) * workPerPointCell
}

// tiny keeps a divisor above 0.
const tiny = 1e-12

// burdens returns the share of a side's means that each offer uses up by leaving: of the gain that it can
// hope for, or of the room for what comes back, whichever is more. An arrival uses up neither.
func (t *Trader) burdens(sd *side, gain float32) []float32 {
	burdens := t.matcher.burdens[:len(sd.offers)]
	clear(burdens[:t.arrivals])
	for i := t.arrivals; i < len(sd.offers); i++ {
		burdens[i] = sd.offers[i].price / (gain + tiny)
	}
	for k, a := range t.axes {
		perUnit := 1 / (sd.balances[k].room + t.matcher.aims[k] + tiny)
		for i := t.arrivals; i < len(sd.offers) && a.Transient; i++ {
			burdens[i] = max(burdens[i], t.demands[k*maxOffers+i]*perUnit)
		}
	}
	return burdens
}

// addPoints adds the listed bundles of side i to the grid, which has scale cells to a point.
func (t *Trader) addPoints(i int, origin *[matchAxes]float32, scale float32) {
	m, width := &t.matcher, len(t.axes)
	sd, bundles := &m.sides[i], t.bundles
	points, sums, cells := extend(&m.points, len(bundles)), extend(&m.sums, len(bundles)*width), extend(&m.grid.cells, len(bundles))
	prices := t.prices(sd)
	points[0] = point{side: int32(i), base: -sd.cost - m.slack[i]}
	for n := 1; n < len(bundles); n++ {
		parent, offer := &points[bundles[n].parent], bundles[n].offer%maxOffers
		points[n].members, points[n].side, points[n].base = parent.members|1<<offer, int32(i), parent.base+prices[offer]
	}
	clear(cells)
	for k := range width {
		demands, shift := (*[maxOffers]float32)(t.demands[k*maxOffers:]), origin[k]-float32(m.aims[k]*scale)
		sums[k], cells[0] = 0, withCoordinate(cells[0], shift)
		for n := 1; n < len(bundles); n++ {
			sum := sums[int(bundles[n].parent)*width+k] + demands[bundles[n].offer%maxOffers]
			sums[n*width+k], cells[n] = sum, withCoordinate(cells[n], float32(sum*scale)+shift)
		}
	}
}

// extend lengthens a slice by n elements, which it returns without clearing them.
func extend[T any](s *[]T, n int) []T {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}
