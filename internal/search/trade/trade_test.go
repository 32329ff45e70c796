package trade

import (
	"context"
	"math"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// naiveBest checks every repartition of two machines by the exact rules, and returns the least change
// in cost, or 0 if none gains.
func naiveBest(t *Trader, a, b model.MachineID) (least float64) {
	var moves []model.Move
	for _, ends := range [][2]model.MachineID{{a, b}, {b, a}} {
		for _, v := range t.st.Occupants(ends[0]) {
			if t.Offered(&v) {
				moves = append(moves, model.Move{Shard: v.Shard, To: ends[1]})
			}
		}
	}
	e := t.block.Edit
	for subset := 1; subset < 1<<len(moves); subset++ {
		for i, move := range moves {
			if subset>>i&1 != 0 {
				e.Route(move.Shard, t.settings.Wave, move.To)
			}
		}
		if e.Evaluate() {
			least = min(least, e.Penalized(&t.settings.Penalty))
		}
		e.Rollback()
	}
	return least
}

const tradeFeatures = testcluster.Paper | testcluster.Reservations | testcluster.Weights | testcluster.Zeros |
	testcluster.Fractional | testcluster.BalanceOnly | testcluster.Pins | testcluster.Labels | testcluster.Cordons | testcluster.FillLimits

func TestTradeIsTheBestRepartitionOfThePair(t *testing.T) {
	var trades int64
	for seed := range uint64(150) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 6, Shards: 18, Resources: 1 + int(seed%3)}, 1, tradeFeatures)
		options := model.DefaultOptions()
		options.Rules, options.Pure, options.MinGain = rules, seed%2 == 0, 0
		settings := Settings{Wave: 1, Bundles: 1024, Penalty: state.Penalty{PerMove: float64(seed % 4)}}
		s, err := search.New(context.Background(), p, options)
		if err != nil {
			t.Fatal(err)
		}
		operator := New(s)
		for range 12 {
			moves, got, want := s.State.Moves(), 0.0, 0.0
			trades += operator.Round(&settings, func(block *search.Block, trader *Trader) {
				before := s.State.Score().Cost
				want = naiveBest(trader, block.Machines[0], block.Machines[1])
				trader.Trade(0, 1, -state.Noise)
				got = s.State.Score().Cost - before // before the round's end ranks the machines anew
			})
			got += settings.Penalty.On(s.State.Moves()-moves, nil)
			if math.Abs(got-want) > 1e-3+1e-5*math.Abs(want) {
				t.Fatalf("seed %d: the trade changes the cost by %v, the best repartition by %v", seed, got, want)
			}
		}
	}
	if trades < 300 {
		t.Fatalf("only %d trades were made", trades)
	}
}

// BenchmarkSweep measures whole rounds on c1: drawing blocks, listing bundles, the kernel and the check.
func BenchmarkSweep(b *testing.B) { benchmarkRounds(b, (*Operator).Sweep) }

func benchmarkRounds(b *testing.B, round func(*Operator, *Settings, float64) int64) {
	p, err := datasets.Generate(datasets.Recipe{Name: "c1", Seed: 1})
	if err != nil {
		b.Fatal(err)
	}
	options := model.DefaultOptions()
	options.Pure, options.Threads = true, 1
	s, err := search.New(context.Background(), p, options)
	if err != nil {
		b.Fatal(err)
	}
	operator, settings := New(s), Settings{Wave: 1, Bundles: 64, Penalty: state.Penalty{PerMove: 1}}
	b.ReportAllocs()
	for b.Loop() {
		round(operator, &settings, 0.1)
	}
	b.ReportMetric(float64(s.Evaluations)/b.Elapsed().Seconds(), "evaluations/s")
}
