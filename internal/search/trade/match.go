package trade

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
)

// A sweep tries a machine with a few partners. A match tries it with all of a large block at once.
//
// A trade of bundle a for bundle b evens out their machines A and B if a − b is half the difference of
// their deviations, that is, if a − A/2 equals b − B/2. So each bundle is a point, its demand less
// half its machine's deviation, and the good trades are the pairs of points that lie close together.
// A hashed grid finds those in time that grows with the number of points, not of pairs.

const (
	// matchAxes is the most resources for a match. In more dimensions no two points are close.
	matchAxes = 3
	// matchBlock is the most machines in a block. Twice as many gain nothing, and keep fewer threads busy.
	matchBlock = 256
	// The side of a cell starts at firstCell × the mean shard's size, and stays within a factor cellRange of
	// that. Each round steers it towards one pair for each point, changing its volume by cellStep at most.
	firstCell, cellRange, cellStep = 0.1, 1e6, 4
)

// matcher is the memory of a trader's matches.
type matcher struct {
	sides []side
	slack []float32 // per side: its half of what a trade may cost
	best  []float32 // per side: the least change of its hits so far
	hits  []hit

	grid   grid
	points []point
	sums   []float32 // point × axis: the bundle's demand

	// Scratch for the side being listed.
	aims    []float32
	burdens [maxOffers]float32
}

// hit is a trade that is worth checking against the exact rules.
type hit struct {
	neighbours
	change float32
}

// CanMatch reports whether matches are of use in this problem.
func (o *Operator) CanMatch() bool { return len(o.traders[0].axes) <= matchAxes }

// Match is a round in which each machine makes at most one trade, the best trades first. It never counts
// on taking a move back, so it adds to sweeps and cannot replace them. It returns the trades made.
func (o *Operator) Match(settings *Settings, temperature float64) (trades int64) {
	o.search.Round(matchBlock, func(block *search.Block) {
		t := o.traders[block.Worker]
		t.begin(block, settings)
		t.listBlock(float32(o.cell), temperature)
		t.findHits()
		t.takeHits()
	})
	sum := o.collect("match")
	volume := float64(sum.bundles+1) / float64(sum.pairs+1)
	o.cell *= math.Pow(min(max(volume, 1.0/cellStep), cellStep), 1/float64(len(o.traders[0].axes)))
	first := firstSide(o.search.State)
	o.cell = min(max(o.cell, first/cellRange), first*cellRange)
	return sum.trades
}

// firstSide is never 0: coordinates would then be NaN, whose bits differ between processors.
func firstSide(st *state.State) float64 { return firstCell * max(st.Measure.MeanSize(), state.Noise) }

// findHits prices the neighbours in the grid, and keeps each trade that is the best yet for one of its sides.
func (t *Trader) findHits() {
	m := &t.matcher
	m.hits, m.best = m.hits[:0], resize(m.best, len(m.sides))
	clear(m.best)
	for pairs := range m.grid.neighbours {
		for _, n := range pairs {
			change, a, b := t.change(n), &m.points[n.a], &m.points[n.b]
			if change < 0 && a.side != b.side && a.members|b.members != 0 && (change < m.best[a.side] || change < m.best[b.side]) {
				m.best[a.side], m.best[b.side] = min(m.best[a.side], change), min(m.best[b.side], change)
				m.hits = append(m.hits, hit{n, change})
			}
		}
		t.counts.pairs += int64(len(pairs))
		t.counts.evaluations += int64(len(pairs))
		t.block.Edit.Work += int64(len(pairs)*len(t.axes)) * workPerNeighbour
	}
}

// change returns what the trade of two points adds to the penalized cost, beyond the slack of its sides.
func (t *Trader) change(n neighbours) float32 {
	m, width := &t.matcher, len(t.axes)
	a, b := &m.points[n.a], &m.points[n.b]
	sumsA, sumsB := m.sums[int(n.a)*width:][:width], m.sums[int(n.b)*width:][:width]
	balancesA, balancesB := m.sides[a.side].balances[:width], m.sides[b.side].balances[:width]
	change := a.base + b.base
	for k := range sumsA {
		flow := sumsA[k] - sumsB[k]
		onA, onB := balancesA[k].Deviation-flow, balancesB[k].Deviation+flow
		change += balancesA[k].Linear(onA) + balancesB[k].Linear(onB)
		if t.scan.Convex {
			change += balancesA[k].Convex(onA) + balancesB[k].Convex(onB)
		}
	}
	return change
}

func (t *Trader) takeHits() {
	m, e := &t.matcher, t.block.Edit
	slices.SortFunc(m.hits, func(a, b hit) int { return cmp.Compare(a.change, b.change) })
	e.Work += int64(len(m.hits)) * workPerRankedHit
	for _, h := range m.hits {
		pointA, pointB := &m.points[h.a], &m.points[h.b]
		a, b, d := &m.sides[pointA.side], &m.sides[pointB.side], swap{pointA.members, pointB.members}
		threshold := float64(m.slack[pointA.side]+m.slack[pointB.side]) - state.Noise
		if a.fresh && b.fresh && !t.miscounts(a, b, d) && e.End(t.acceptable(a, b, d, threshold)) {
			a.fresh, b.fresh = false, false
			t.counts.trades++
		}
	}
}
