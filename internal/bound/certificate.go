package bound

import (
	"context"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/model"
)

// probe is the share of its budget in which the bound on the imbalance must rise above 0 to get all of
// it, unless the solve is pure. With several waves it mostly stays there.
const probe = 0.2

// Certificate holds what no plan under a solve's rules can beat. The zero value proves nothing.
type Certificate struct {
	Imbalance, Cost float64        // for the plans that end with no violation
	Peaks           [][]peak.Bound // by pool and resource; see peak.Holds
}

// Certify proves the bounds of a solve with these options, which must be valid. When ctx ends, it
// returns the best so far.
func Certify(ctx context.Context, p *model.Problem, options *model.Options) (c Certificate) {
	pools, budget := relax.Split(constraints.NewLimits(p, options.PlanningRules())), ForSolve(options)
	c.Peaks = peaks(ctx, pools, budget)
	if options.Pure {
		c.Imbalance = minimum(ctx, pools, budget).Value
		c.Cost = c.Imbalance
		return c
	}
	budget = budget.forPriced(p)
	c.Imbalance = minimum(ctx, pools, budget.times(probe, p)).Value
	if c.Imbalance > 0 {
		c.Imbalance = max(c.Imbalance, minimum(ctx, pools, budget).Value)
	}
	if ctx.Err() == nil {
		c.Cost = leastCost(ctx, pools, options, c.Peaks, budget.forCost(p))
	}
	return c
}

func peaks(ctx context.Context, pools []relax.Pool, budget Budget) [][]peak.Bound {
	if budget.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, budget.TimeLimit)
		defer cancel()
	}
	return peak.Bounds(ctx, pools)
}

// leastCost bounds the cost of the hottest machines and the rest of the cost apart, and adds the two.
func leastCost(ctx context.Context, pools []relax.Pool, options *model.Options, peaks [][]peak.Bound, budget Budget) float64 {
	measure := pools[0].Measure
	cost := model.NewCost(measure, options)
	relax.SetCost(pools, cost)
	sum := minimum(ctx, pools, budget).Value
	for id := range pools {
		pool := model.PoolID(id)
		for r, target := range measure.Target(pool) {
			oneHot := append(make([]float64, max(0, pools[id].Kept()-1)), peaks[id][r].Percent-target)
			sum += (1 - 1e-9) * max(cost.OfPeak(pool, r, oneHot), cost.OfPeak(pool, r, shardsAlone(&pools[id], pool, r)))
		}
	}
	return sum
}

// shardsAlone returns the deviations of a pool's kept machines if each were as large as any, and held one of
// the largest shards and nothing else. No placement has cooler hottest machines: two shards that share
// a machine exceed any level by at least as much as they do apart.
func shardsAlone(pool *relax.Pool, id model.PoolID, r int) []float64 {
	p, perUnit := pool.Problem, math.MaxFloat32
	for _, m := range pool.Machines {
		if pool.Most.Row(int(m))[r] > 0 {
			perUnit = min(perUnit, pool.Measure.PerUnit(m)[r])
		}
	}
	deviations := make([]float64, pool.Kept())
	for _, shards := range append(slices.Clip(pool.Own), pool.MustMove) {
		for _, s := range shards {
			if deviation := perUnit*float64(p.Demand.Row(int(s))[r]) - pool.Measure.Target(id)[r]; deviation > 0 {
				deviations = append(deviations, deviation)
			}
		}
	}
	slices.Sort(deviations)
	return deviations[len(deviations)-pool.Kept():]
}
