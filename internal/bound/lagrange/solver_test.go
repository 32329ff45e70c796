package lagrange

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// naiveValues fills a table by relaxing every node with every item until nothing changes.
func naiveValues(t *table) []float64 {
	value := make([]float64, t.nodes())
	for node := 1; node < len(value); node++ {
		value[node] = unreachable
	}
	for changed := true; changed; {
		changed = false
		for node, base := range value {
			for _, g := range t.items {
				to, sum := [2]int{node%t.width + g.i, node/t.width + g.j}, base+g.price
				for axis := range to {
					for ; to[axis] > t.size; to[axis]-- {
						sum -= t.overflow[axis]
					}
				}
				if at := to[1]*t.width + to[0]; base > unreachable && sum > value[at]+1e-12 {
					value[at], changed = sum, true
				}
			}
		}
	}
	return value
}

// naiveKept tries every set of the pool's shards on machine i, in the snapshot's own amounts.
func naiveKept(x *relaxation, v plane, i int) float64 {
	m, least := x.Machines[i], math.Inf(1)
	var shards []model.ShardID
	for j := range x.subproblems {
		shards = append(shards, x.Own[j]...)
	}
	slope, goal := v.terms(x.Pool, m)
	curves, perUnit := v.curves(x.Pool, m)
	for set := range 1 << len(shards) {
		load, arrived, cost := v.of(x.Fixed.Row(int(m))), point{}, 0.0
		for n, s := range shards {
			demand, holds, own := v.of(x.Problem.Demand.Row(int(s))), set>>n&1 == 1, x.Problem.Shards[s].Home == m
			price := x.interpolate(x.prices, x.cells(demand))
			switch {
			case holds && own:
				load = load.plus(1, demand)
			case holds:
				load, arrived, cost = load.plus(1, demand), arrived.plus(1, demand), cost-price
			case own:
				cost += price + v.moves*x.MovePrice(s)
			}
		}
		if load.within(v.of(x.Most.Row(int(m)))) && arrived.within(v.of(x.Arrivals.Row(int(m)))) {
			for axis, curve := range curves {
				cost += slope[axis] / perUnit[axis] * curve.At(perUnit[axis]*(load[axis]-goal[axis]))
			}
			least = min(least, cost)
		}
	}
	return least
}

// The prices are random, and so far rougher than those of an ascent.
func TestTablesAndTradesAgainstNaiveTwins(t *testing.T) {
	const features = testcluster.MixedMachines | testcluster.Weights | testcluster.Tolerances | testcluster.BalanceOnly | testcluster.Zeros | testcluster.Pins | testcluster.FillLimits
	exact := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 2 + int(seed%5), Shards: 11, Resources: 2}, 2, features)
		pools, options := relax.Split(constraints.NewLimits(p, rules)), model.DefaultOptions()
		if seed >= 200 {
			relax.SetCost(pools, model.NewCost(pools[0].Measure, &options))
		}
		pool, v := &pools[0], plane{resource: [2]int{1, 0}, share: point{1, 0.5}, moves: 0.5}
		f := newFrame(pool, v)
		x := newRelaxation(pool, &f, 4<<(seed%3), pace.New(t.Context(), pace.Budget{Threads: 1}))
		prices := make([]float64, len(x.items))
		for n := range prices {
			prices[n] = 10 * random.NormFloat64()
		}
		x.setPrices(prices)
		x.prove(func() bool { return seed%2 == 0 })
		for _, z := range x.levels {
			for node, want := range naiveValues(z.table) {
				if got := z.table.value[node]; math.Abs(got-want) > 1e-9 {
					t.Fatalf("seed %d: node %d is value %v, not %v", seed, node, want, got)
				}
			}
		}
		for i, got := range x.returns.Kept {
			if want := naiveKept(x, v, i); got > want+1e-9 && !x.subproblems[i].stuck {
				t.Errorf("seed %d: machine %d costs at least %v, but a solution costs %v", seed, i, got, want)
			} else if got > want-1e-6 {
				exact++
			}
		}
	}
	if exact < 20 {
		t.Errorf("only %d bounds met their solution, so the test is too weak", exact)
	}
}
