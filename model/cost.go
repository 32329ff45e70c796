package model

import (
	"cmp"
	"math"
	"slices"
)

const (
	// curvature makes a point above the target dearer the higher it is: at 1/curvature points past the
	// tolerance the cost has doubled. A sum of distances alone cannot tell one hot machine from many warm.
	curvature = 0.5
	// DefaultTolerance is that of a resource that has none, in points. No load is known more exactly.
	DefaultTolerance = 0.5
	// fixedPrice is the share of the mean move's price that any move pays, however little it copies.
	fixedPrice = 0.3
	// CrossZonePrice is the share by which a move costs more if it leaves its zone.
	CrossZonePrice = 0.25
	// bottleneckPrice is the share by which copying costs more where it makes the plan take longer.
	bottleneckPrice = 0.5
	// overfillPrice is the further cost of each point above a machine's safe level. It puts a disk that
	// is past its watermark before a machine that is merely far from the target.
	overfillPrice = 100
)

// Cost is what a solver minimises once the violations are repaired: a term for each kept machine and
// resource, and a price for each move. All of it is in weighted percentage points. Under Options.Pure
// it is the imbalance, and moves are free.
type Cost struct {
	// Weights start as those of the resources. A search may change its own for a while.
	Weights    []float64
	Tolerances []float64 // per resource: points of deviation that cost nothing
	Convex     bool      // the square of an excess counts too
	Network    *Network
	// MoreHottest is a share of a pool's machines that count among its hottest too. It is 0, but for a while in a search.
	MoreHottest float64

	measure    *Measure
	shares     []float64 // pool × resource, or nil: see Share
	meanPrice  float64
	pileRate   float64   // see Piles: the price for each point of a shard's size
	unitPrices []float64 // per resource: of a unit that is copied
	bottleneck float64   // seconds: the longest that a machine must send or receive to reach the target

	overfillPrices []float64 // per resource, at a weight of 1
	paybacks       []float64 // per pool, or nil without a forecast: see foresee
}

// NewCost returns the cost that the options ask for.
func NewCost(measure *Measure, options *Options) *Cost {
	p := measure.problem
	c := &Cost{measure: measure, Tolerances: make([]float64, len(p.Resources)), Network: NewNetwork(p, &options.Timing)}
	c.overfillPrices = slices.Repeat([]float64{overfillPrice}, len(p.Resources))
	for r, resource := range p.Resources {
		c.Weights = append(c.Weights, resource.Weight)
		if !options.Pure {
			c.Weights[r] += resource.Penalty
			c.Tolerances[r] = cmp.Or(resource.Tolerance, DefaultTolerance)
		}
	}
	if !options.Pure {
		c.Convex, c.meanPrice = true, options.MinGain*measure.meanSize
		c.pileRate = pilePrice * options.MinGain
		if options.RepairOnly {
			c.pileRate *= repairPileShare
			c.meanPrice = cmp.Or(c.meanPrice, measure.meanSize)
			c.weighForRepair(&options.Rules)
		}
		c.priceCopying()
		c.findBottleneck()
		if options.Foresees(p) && !options.RepairOnly {
			c.foresee()
		}
	}
	return c
}

// priceCopying shares out the part of the mean price that is not fixed, in proportion to what a move
// copies: its transient resources, or all where none is.
func (c *Cost) priceCopying() {
	p := c.measure.problem
	anyTransient := slices.ContainsFunc(p.Resources, func(r Resource) bool { return r.Transient })
	c.unitPrices = make([]float64, len(p.Resources))
	for r, resource := range p.Resources {
		if resource.Slice == nil && (resource.Transient || !anyTransient) {
			c.unitPrices[r] = c.measure.meanUnit[r]
		}
	}
	total := 0.0
	for i, amount := range p.Demand.Values {
		total += float64(float64(amount) * c.unitPrices[i%len(p.Resources)])
	}
	for r := range c.unitPrices {
		c.unitPrices[r] *= (1 - fixedPrice) * c.meanPrice * float64(len(p.Shards)) / cmp.Or(total, 1)
	}
}

func (c *Cost) findBottleneck() {
	p, r := c.measure.problem, c.Network.Copied
	loads := p.Loads(p.Homes())
	for m := range MachineID(len(p.Machines)) {
		amount := float64(loads.Row(int(m))[r])
		if perUnit := c.measure.PerUnit(m)[r]; perUnit > 0 && p.Machines[m].Serving() {
			amount = math.Abs(c.measure.Deviation(m, r, loads.Row(int(m))[r])) / perUnit
		}
		c.bottleneck = max(c.bottleneck, amount/c.Network.Rate(m))
	}
}

// Curvature returns the factor on the square of the excess of machine m in resource r. It is in proportion
// to the machine's size. A surplus then costs least where it leaves all machines equally full.
func (c *Cost) Curvature(m MachineID, r int) float64 {
	if perUnit := c.measure.PerUnit(m)[r]; c.Convex && perUnit > 0 {
		return curvature * c.measure.meanUnit[r] / perUnit
	}
	return 0
}

// OfDeviation returns the cost of machine m if it ends that many points above the target in resource r,
// or below it.
func (c *Cost) OfDeviation(m MachineID, r int, deviation float64) float64 {
	points := max(0, math.Abs(deviation)-c.Tolerances[r])
	if c.Convex && deviation > 0 {
		points += float64(c.Curvature(m, r) * points * points)
	}
	return float64(c.Weights[r] * points)
}

// OfLoad returns the cost of machine m in resource r when it ends with that load.
func (c *Cost) OfLoad(m MachineID, r int, load int64) float64 {
	return c.OfDeviation(m, r, c.measure.Deviation(m, r, load))
}

// OfMachine returns the cost of machine m when it ends with those loads.
func (c *Cost) OfMachine(m MachineID, loads []int64) float64 {
	cost := 0.0
	for r, load := range loads {
		cost += c.OfLoad(m, r, load)
	}
	return cost
}

// Overfill returns the cost of each point by which a machine is above its safe level in resource r,
// at the end or between two waves. Package constraints gives that level.
func (c *Cost) Overfill(r int) float64 {
	if !c.Convex {
		return 0
	}
	return c.overfillPrices[r] * c.Weights[r]
}

// Price returns the points that a move of shard s within its zone must gain to be worth making.
func (c *Cost) Price(s ShardID) float64 {
	if c.meanPrice == 0 {
		return 0
	}
	price := fixedPrice * c.meanPrice
	for r, amount := range c.measure.problem.Demand.Row(int(s)) {
		price = float64(price) + float64(float64(amount)*c.unitPrices[r])
	}
	if c.paybacks != nil {
		return float64(price * c.brevity(s))
	}
	return price
}

// MeanPrice returns the mean of Price over all shards, were they to stay for good. It is 0 if moves are free.
func (c *Cost) MeanPrice() float64 { return c.meanPrice }

// OfMove returns the price of a move, wherever it goes.
func (c *Cost) OfMove(move Move) float64 {
	p, price := c.measure.problem, c.Price(move.Shard)
	if len(p.Zones) > 1 && move.From != Unassigned && move.To != Unassigned && p.Machines[move.From].Zone != p.Machines[move.To].Zone {
		return float64(price * (1 + CrossZonePrice))
	}
	return price
}

// OfTraffic returns the further price of the traffic of machine m beyond the most that any
// machine must. The busiest machine sets the plan's duration, so this spreads the traffic.
func (c *Cost) OfTraffic(m MachineID, sent, received int64) float64 {
	if c.meanPrice == 0 {
		return 0
	}
	beyond := max(0, float64(c.Network.Traffic(m, sent, received))-float64(c.bottleneck*c.Network.Rate(m)))
	return float64(bottleneckPrice * c.unitPrices[c.Network.Copied] * beyond)
}
