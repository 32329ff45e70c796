package bound

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testcluster"
	"github.com/sra/sra/model"
)

// naiveWorth fills a table by relaxing every node with every good until nothing changes.
func naiveWorth(t *table) []float64 {
	worth := make([]float64, t.nodes())
	for node := 1; node < len(worth); node++ {
		worth[node] = unreachable
	}
	for changed := true; changed; {
		changed = false
		for node, base := range worth {
			for _, g := range t.goods {
				to, value := [2]int{node%t.width + g.i, node/t.width + g.j}, base+g.price
				for axis := range to {
					for ; to[axis] > t.size; to[axis]-- {
						value -= t.overflow[axis]
					}
				}
				if at := to[1]*t.width + to[0]; base > unreachable && value > worth[at]+1e-12 {
					worth[at], changed = value, true
				}
			}
		}
	}
	return worth
}

// naiveKept tries every set of the pool's shards on machine i, in the snapshot's own amounts.
func naiveKept(k *market, v plane, i int) float64 {
	m, least := k.machines[i], math.Inf(1)
	var shards []model.ShardID
	for j := range k.stalls {
		shards = append(shards, k.own[j]...)
	}
	slope, goal := v.terms(k.pool, m)
	for set := range 1 << len(shards) {
		load, arrived, cost := v.of(k.fixed.Row(int(m))), point{}, 0.0
		for n, s := range shards {
			demand, holds, own := v.of(k.Problem.Demand.Row(int(s))), set>>n&1 == 1, k.Problem.Shards[s].Home == m
			price := k.interpolate(k.prices, k.cells(demand))
			switch {
			case holds && own:
				load = load.plus(1, demand)
			case holds:
				load, arrived, cost = load.plus(1, demand), arrived.plus(1, demand), cost-price
			case own:
				cost += price
			}
		}
		if load.within(v.of(k.top.Row(int(m)))) && arrived.within(v.of(k.room.Row(int(m)))) {
			least = min(least, cost+slope.dot(point{math.Abs(load[0] - goal[0]), math.Abs(load[1] - goal[1])}))
		}
	}
	return least
}

// The prices are random, and so far rougher than those of an auction.
func TestTablesAndTradesAgainstNaiveTwins(t *testing.T) {
	const features = testcluster.MixedMachines | testcluster.Weights | testcluster.BalanceOnly | testcluster.Zeros | testcluster.Pins | testcluster.FillLimits
	exact := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 2 + int(seed%5), Shards: 11, Resources: 2}, 2, features)
		pool, v := &splitPools(constraints.NewLimits(p, rules))[0], plane{resource: [2]int{1, 0}, share: point{1, 0.5}}
		f := newFrame(pool, v)
		k := newMarket(pool, &f, 4<<(seed%3), &meter{ctx: t.Context(), threads: 1})
		prices := make([]float64, len(k.goods))
		for n := range prices {
			prices[n] = 10 * random.NormFloat64()
		}
		k.post(prices)
		k.prove(float64(seed%2) * 1e18)
		for _, h := range k.halls {
			for node, want := range naiveWorth(h.table) {
				if got := h.table.worth[node]; math.Abs(got-want) > 1e-9 {
					t.Fatalf("seed %d: node %d is worth %v, not %v", seed, node, want, got)
				}
			}
		}
		for i, got := range k.choice.kept {
			if want := naiveKept(k, v, i); got > want+1e-9 && !k.stalls[i].stuck {
				t.Errorf("seed %d: machine %d costs at least %v, but a trade costs %v", seed, i, got, want)
			} else if got > want-1e-6 {
				exact++
			}
		}
	}
	if exact < 20 {
		t.Errorf("only %d bounds met their trade, so the test is too weak", exact)
	}
}
