package datasets

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// growDemand applies Source.Grow, once the machines have been added.
func (r *reader) growDemand() {
	if r.source.Grow == 0 {
		return
	}
	p, factor := r.problem, 1+r.source.Grow/100
	factors := slices.Repeat([]float64{1}, len(p.Pools))
	for pool, name := range p.Pools {
		if r.source.Plans(name) {
			factors[pool] = factor
		}
	}
	for i := range p.Resources {
		var capacity, demand float64
		for m := range p.Machines {
			capacity += float64(p.Capacity.Row(m)[i])
		}
		for s, shard := range p.Shards {
			demand += float64(p.Demand.Row(s)[i] + max(0, shard.Forecast.ChangeOf(i)))
		}
		largest := max(capacity, factor*demand)
		if !(factor > 0 && largest < float64(model.MaxTotal)) {
			r.faults.addf("", "--grow: %g%% takes the demand for %s out of range", r.source.Grow, p.ResourceName(i))
			return
		}
		// A demand of 2 grows to 2.6, so small amounts get more decimals.
		const mostDecimals, exactEnough = 4, 1e6
		finer := 1.0
		for added := 0; added < mostDecimals && finer*demand < exactEnough*float64(len(p.Shards)) && 10*finer*largest < float64(model.MaxTotal); added++ {
			finer *= 10
			p.Resources[i].Decimals++
		}
		scale(i, func(int) float64 { return finer }, p.Capacity, p.Reserved, p.FillLimit)
		scale(i, func(s int) float64 { return finer * factors[p.Shards[s].Pool] }, p.Demand, p.PrimaryDemand)
		for _, shard := range p.Shards {
			if change := shard.Forecast.ChangeOf(i); change != 0 {
				shard.Forecast.Change[i] = int64(finer * factors[shard.Pool] * float64(change))
			}
		}
	}
}

// scale multiplies resource r in some matrices, which may be empty, by a factor for each row.
func scale(r int, factorOf func(row int) float64, matrices ...model.Matrix) {
	for _, matrix := range matrices {
		for i := r; i < len(matrix.Values); i += matrix.Width {
			if factor := factorOf(i / matrix.Width); factor != 1 && matrix.Values[i] != model.NoLimit {
				matrix.Values[i] = int64(math.Round(factor * float64(matrix.Values[i])))
			}
		}
	}
}
