package relax

import (
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Objective is what a relaxation minimises: a curve for each kept machine and resource, and a price
// for each shard that ends away from home. It is never above the cost for which it stands. The zero
// value is the imbalance.
type Objective struct {
	prices []float64 // per shard, of its move
	curves []*Curve  // machine × resource
	width  int
}

// SetCost makes the objective of the pools the part of a cost that the end of a plan decides. It leaves
// out what is paid for traffic, between waves, for leaving a zone and for the hottest machines.
func SetCost(pools []Pool, cost *model.Cost) {
	type shape struct {
		pool            model.PoolID
		resource        int
		curvature, safe float64
	}
	limits := pools[0].Limits
	p, known := limits.Problem, map[shape]*Curve{}
	o := Objective{prices: make([]float64, len(p.Shards)), width: len(p.Resources)}
	for s := range o.prices {
		o.prices[s] = cost.Price(model.ShardID(s))
	}
	for m := range model.MachineID(len(p.Machines)) {
		for r := range p.Resources {
			key := shape{p.Machines[m].Pool, r, cost.Curvature(m, r), limits.SafeDeviation(m, r)}
			if known[key] == nil {
				known[key] = curveOf(limits, cost, m, r)
			}
			o.curves = append(o.curves, known[key])
		}
	}
	for id := range pools {
		pools[id].Objective, pools[id].Worst = o, math.MaxFloat64
	}
}

func curveOf(limits *constraints.Limits, cost *model.Cost, m model.MachineID, r int) *Curve {
	// Tangents this far apart lose at most 3% of a square.
	const growth, leastStep = 1.35, 0.5
	p := limits.Problem
	if p.Resources[r].Weight == 0 {
		return absolute
	}
	tolerance, highest := cost.Tolerances[r], 100-limits.Measure.Target(p.Machines[m].Pool)[r]
	if p.Resources[r].BalanceOnly {
		highest = 1000
	}
	points := []float64{-tolerance - 1, -tolerance, tolerance}
	for excess := leastStep; tolerance+excess < highest; excess = growth*excess + leastStep {
		points = append(points, tolerance+excess)
	}
	if safe := limits.SafeDeviation(m, r); safe < highest {
		points = append(points, safe)
	}
	slices.Sort(points)
	return below(func(deviation float64) float64 {
		return limits.CostAtEnd(cost, m, r, deviation) / p.Resources[r].Weight
	}, points)
}

// Priced reports whether the objective stands for a cost other than the imbalance.
func (o *Objective) Priced() bool { return o.prices != nil }

// Curve returns the cost of machine m in resource r by its deviation in points, at a weight of 1.
func (o *Objective) Curve(m model.MachineID, r int) *Curve {
	if !o.Priced() {
		return absolute
	}
	return o.curves[int(m)*o.width+r]
}

// MovePrice returns the least that shard s pays if it ends away from home.
func (o *Objective) MovePrice(s model.ShardID) float64 {
	if !o.Priced() {
		return 0
	}
	return o.prices[s]
}
