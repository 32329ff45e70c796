package trade

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/estimate"
	"github.com/sra/sra/internal/search/kernel"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Work, in the units of state.Edit.Work.
const (
	workPerSide     = 100
	workPerOccupant = 3
	workPerOffer    = 25
	workPerCell     = 2
	workPerPair     = 25
	workPerAxis     = 8 // of a pair
	workPerScan     = 70
	workPerRow      = 4 // and resource
	workPerHit      = 30
	seenPerWork     = 4 // pairs of bundles, in one resource

	workPerPointCell = 6 // of a match: a point in one resource, and twice more
	workPerNeighbour = 7 // two points, in one resource
	workPerRankedHit = 80
)

// Settings are the conditions of the trades in one round.
type Settings struct {
	Wave    int // in which the moves are made; a shard that moves later is left alone
	Bundles int // the most per machine, the empty one included; below 65,536
	// Laps, unless 0, ends a sweep at that multiple of the work of its first lap, which lists all bundles.
	Laps      int64
	Penalty   state.Penalty
	Singles   bool    // bundles hold one shard at most
	LeastSize float64 // smaller shards are left alone, unless they have moved in the wave
}

// Trader trades among the machines of one block at a time. Each thread has its own.
type Trader struct {
	st       *state.State
	axes     []estimate.Axis
	pins     bool
	block    *search.Block
	settings Settings

	layout layout
	tables [search.MaxBlock]table
	slot   []uint8 // per machine: 1 + its place in the block, or 0
	scan   kernel.Scan
	rests  []float32 // per axis: the least that the later ones can cost

	// Scratch for the table being built.
	offers   []offer
	arrivals int       // how many of its first offers have arrived in this wave
	demands  []float32 // axis × offer
	bundles  []bundle
	links    []link

	matcher matcher

	// Under count ranges.
	focus   indexRun
	focused []state.Occupant
	flows   []indexFlow

	counts counts
	_      [64]byte // keeps the counts of two threads apart
}

// counts tell what a trader has done in a round.
type counts struct {
	pairs, trades int64
	evaluations   int64 // trades priced
	bundles       int64 // listed for a match
}

// Operator runs rounds of trades on all threads of a search.
type Operator struct {
	search  *search.Search
	traders []*Trader
	cell    float64 // the side of a cell of the next match, in points
}

// New returns the operator for a search.
func New(s *search.Search) *Operator {
	st := s.State
	axes := estimate.NewAxes(st)
	pins := slices.ContainsFunc(st.Problem.Shards, func(shard model.Shard) bool { return shard.Pinned })
	o := &Operator{search: s, cell: firstSide(st)}
	for range s.Workers.Count() {
		o.traders = append(o.traders, &Trader{
			st: st, axes: axes, pins: pins, slot: make([]uint8, st.Machines()),
			scan:  kernel.Scan{Terms: make([]kernel.Term, len(axes), len(axes)+2), Convex: st.Cost.Convex},
			rests: make([]float32, len(axes), len(axes)+16), demands: make([]float32, len(axes)*maxOffers),
		})
	}
	return o
}

// Round calls visit for every block, with a trader that is open on it. It returns the trades made.
func (o *Operator) Round(settings *Settings, visit func(*search.Block, *Trader)) (trades int64) {
	o.search.Round(search.MaxBlock, func(block *search.Block) {
		t := o.traders[block.Worker]
		t.open(block, settings)
		visit(block, t)
		t.close()
	})
	return o.collect("trade").trades
}

// collect sums the counts of the traders, enters them under the operator's name, and clears them.
func (o *Operator) collect(name string) (sum counts) {
	for _, t := range o.traders {
		sum = counts{sum.pairs + t.counts.pairs, sum.trades + t.counts.trades, sum.evaluations + t.counts.evaluations, sum.bundles + t.counts.bundles}
		t.counts = counts{}
	}
	count := o.search.Counter(name)
	count.Tries, count.Gains = count.Tries+sum.pairs, count.Gains+sum.trades
	o.search.Evaluations += sum.evaluations
	return sum
}

// Sweep is a round in which every pair of machines in a block is offered one trade.
func (o *Operator) Sweep(settings *Settings, temperature float64) (trades int64) {
	return o.Round(settings, func(_ *search.Block, t *Trader) { t.Sweep(temperature) })
}

func (t *Trader) begin(block *search.Block, settings *Settings) {
	t.block, t.settings = block, *settings
	t.focus = t.drawFocus()
}

// open begins a block, and gives each of its machines a table.
func (t *Trader) open(block *search.Block, settings *Settings) {
	t.begin(block, settings)
	if t.layout.stride != settings.Bundles+kernel.Lanes {
		t.layout = newLayout(t.axes, settings.Bundles)
	}
	for i, m := range block.Machines {
		tb := &t.tables[i]
		tb.machine, tb.fresh, t.slot[m] = m, false, uint8(i+1)
		tb.balances, tb.columns = resize(tb.balances, len(t.axes)), resize(tb.columns, t.layout.columns*t.layout.stride)
		tb.members, tb.starts = resize(tb.members, settings.Bundles), resize(tb.starts, settings.Bundles+1)
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (t *Trader) close() {
	for _, m := range t.block.Machines {
		t.slot[m] = 0
	}
}

// Sweep offers every pair of the block one trade, near ones in the block's order first. A trade is
// made if it changes the cost by less than temperature × an exponential random number.
func (t *Trader) Sweep(temperature float64) {
	machines, e := len(t.block.Machines), t.block.Edit
	began, stop := e.Work, int64(math.MaxInt64)
	for distance := 1; 2*distance <= machines && e.Work < stop; distance++ {
		for a := range machines {
			if 2*distance == machines && a == distance {
				break
			}
			b, threshold := a+distance, -state.Noise
			if b >= machines {
				b -= machines
			}
			if temperature > 0 {
				threshold += float64(temperature * t.block.Rand.ExpFloat64())
			}
			t.Trade(a, b, threshold)
		}
		if distance == 1 && t.settings.Laps > 0 {
			stop = began + t.settings.Laps*(e.Work-began)
		}
	}
}
