package trade

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestGridPairsEachPointWithTheLastFewOfItsCell(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var g grid
	for range 50 {
		// Four cells in all: a bucket that two cells share would use up some of the depth.
		g.cells = g.cells[:0]
		for range 4 + rng.IntN(40) {
			g.cells = append(g.cells, rng.Uint32N(4)<<30)
		}
		var got, want []neighbours
		for pairs := range g.neighbours {
			got = append(got, pairs...)
		}
		for a := range int32(len(g.cells)) {
			for b, found := a-1, 0; b > 0 && found < cellDepth; b-- {
				if g.cells[a] == g.cells[b] {
					want, found = append(want, neighbours{a, b}), found+1
				}
			}
		}
		slices.SortStableFunc(got, func(x, y neighbours) int { return int(x.a - y.a) })
		if !slices.Equal(got, want) {
			t.Fatalf("cells %v: got %v, want %v", g.cells, got, want)
		}
	}
}

func TestMatchPricesTradesAsTheExactRulesDo(t *testing.T) {
	compared := 0
	for seed := range uint64(100) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 6, Shards: 24, Resources: 1 + int(seed%3)}, 1, tradeFeatures)
		options := model.DefaultOptions()
		options.Rules, options.Pure, options.MinGain = rules, seed%2 == 0, 0
		s, err := search.New(t.Context(), p, options)
		if err != nil {
			t.Fatal(err)
		}
		operator, settings := New(s), Settings{Wave: 1, Bundles: 16, Penalty: state.Penalty{PerMove: float64(seed % 4)}}
		operator.Sweep(&settings, 0) // so that some offers have arrived
		operator.Round(&settings, func(block *search.Block, trader *Trader) {
			trader.listBlock(1, 0)
			m := &trader.matcher
			for range 200 {
				n := neighbours{block.Rand.Int32N(int32(len(m.points))), block.Rand.Int32N(int32(len(m.points)))}
				a, b := &m.sides[m.points[n.a].side], &m.sides[m.points[n.b].side]
				if a == b || hasFrom(a, b) || hasFrom(b, a) {
					continue
				}
				if trader.acceptable(a, b, swap{m.points[n.a].members, m.points[n.b].members}, math.Inf(1)) {
					compared++
					got, want := float64(trader.change(n)), block.Edit.Penalized(&settings.Penalty)
					if math.Abs(got-want) > 1e-3+1e-5*(math.Abs(want)+float64(a.cost+b.cost)) {
						t.Fatalf("seed %d: the match expects a change of %v, and it is %v", seed, got, want)
					}
				}
				block.Edit.Rollback()
			}
		})
	}
	if compared < 1000 {
		t.Fatalf("only %d trades were compared", compared)
	}
}

func hasFrom(sd, partner *side) bool {
	return slices.ContainsFunc(sd.offers, func(o offer) bool { return o.origin == partner.machine })
}

// Each hot machine has one cold partner, among 200 machines, that lacks just what it has to spare.
func TestMatchesFindTheOnePartnerThatFits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var cluster strings.Builder
	for i := range 100 {
		disk, cpu := 1+20*rng.Float64(), 1+20*rng.Float64()
		fmt.Fprintf(&cluster, "hot%d{50/50 pinned, %.2f/%.2f} ", i, disk, cpu)
		fmt.Fprintf(&cluster, "cold%d{%.2f/%.2f pinned} ", i, 50-disk, 50-cpu)
	}
	options := model.DefaultOptions()
	options.Pure = true
	s, err := search.New(t.Context(), testcluster.Parse(cluster.String()), options)
	if err != nil {
		t.Fatal(err)
	}
	operator := New(s)
	for range 30 { // two machines share a block in half of the rounds
		operator.cell = 0.005
		operator.Match(&Settings{Wave: 1, Bundles: 8}, 0)
	}
	if after := s.State.Imbalance(); after > 1e-6 || s.State.Moves() != 100 {
		t.Errorf("%d moves leave an imbalance of %v", s.State.Moves(), after)
	}
}

func TestCellsHaveASizeWhereShardsHaveNone(t *testing.T) {
	s, err := search.New(t.Context(), testcluster.Parse("A{0,0} B{}"), model.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	if cell := New(s).cell; float32(cell) <= 0 {
		t.Errorf("the side of a cell is %v", cell)
	}
}

// BenchmarkMatch is BenchmarkSweep for matches.
func BenchmarkMatch(b *testing.B) { benchmarkRounds(b, (*Operator).Match) }
