package trade

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/kernel"
	"github.com/sra/sra/model"
)

// Work, in the units of search.Pace.
const (
	workPerTable   = 100
	workPerVisitor = 3
	workPerOffer   = 25
	workPerCell    = 2
	workPerPair    = 25
	workPerAxis    = 8 // of a pair
	workPerScan    = 70
	workPerRow     = 4 // and resource
	workPerHit     = 30
	seenPerWork    = 4 // pairs of bundles, in one resource
)

// Terms are the conditions of the trades in one round.
type Terms struct {
	Wave    int // in which the moves are made; a shard that moves later is left alone
	Bundles int // the most per machine, the empty one included; below 65,536
	// Stay, unless 0, ends a sweep at that multiple of the work of its first lap, which lists all bundles.
	Stay      int64
	Tariff    search.Tariff
	Singles   bool    // bundles hold one shard at most
	LeastSize float64 // smaller shards are left alone, unless they have moved in the wave
}

// Trader trades among the machines of one block at a time. Each thread has its own.
type Trader struct {
	st    *search.State
	axes  []axis
	pins  bool
	block *search.Block
	terms Terms

	layout layout
	tables [search.MaxBlock]table
	seat   []uint8 // per machine: 1 + its place in the block, or 0
	scan   kernel.Scan
	rests  []float32 // per axis: the least that the later ones can cost

	// Scratch for the table being built.
	offers   []offer
	arrivals int       // how many of its first offers have arrived in this wave
	demands  []float32 // axis × offer
	bundles  []bundle
	links    []link

	Counts
	_ [64]byte // keeps the counts of two threads apart
}

// Counts tell what a trader has done.
type Counts struct {
	Evaluations int64 // trades priced
	Trades      int64 // made
}

// NewTraders returns a trader for each thread of a search.
func NewTraders(s *search.Search) []*Trader {
	axes := newAxes(s.State)
	pins := slices.ContainsFunc(s.Problem.Shards, func(shard model.Shard) bool { return shard.Pinned })
	traders := make([]*Trader, s.Team.Workers())
	for i := range traders {
		traders[i] = &Trader{
			st: s.State, axes: axes, pins: pins, seat: make([]uint8, len(s.Problem.Machines)),
			scan:  kernel.Scan{Terms: make([]kernel.Term, len(axes), len(axes)+2)},
			rests: make([]float32, len(axes), len(axes)+16), demands: make([]float32, len(axes)*maxOffers),
		}
	}
	return traders
}

// Collect sums the counts of traders and clears them.
func Collect(traders []*Trader) Counts {
	var sum Counts
	for _, t := range traders {
		sum.Evaluations, sum.Trades = sum.Evaluations+t.Evaluations, sum.Trades+t.Trades
		t.Counts = Counts{}
	}
	return sum
}

// Open starts on a block. Close must follow.
func (t *Trader) Open(block *search.Block, terms *Terms) {
	if terms.Bundles != t.terms.Bundles {
		t.layout = newLayout(t.axes, terms.Bundles)
	}
	t.block, t.terms = block, *terms
	for i, m := range block.Machines {
		tb := &t.tables[i]
		tb.machine, tb.fresh, t.seat[m] = m, false, uint8(i+1)
		tb.accounts, tb.columns = resize(tb.accounts, len(t.axes)), resize(tb.columns, t.layout.columns*t.layout.stride)
		tb.members, tb.starts = resize(tb.members, terms.Bundles), resize(tb.starts, terms.Bundles+1)
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Close ends the work on a block.
func (t *Trader) Close() {
	for _, m := range t.block.Machines {
		t.seat[m] = 0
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
			b, threshold := a+distance, -search.Noise
			if b >= machines {
				b -= machines
			}
			if temperature > 0 {
				threshold += temperature * t.block.Rand.ExpFloat64()
			}
			t.Trade(a, b, threshold)
		}
		if distance == 1 && t.terms.Stay > 0 {
			stop = began + t.terms.Stay*(e.Work-began)
		}
	}
}
