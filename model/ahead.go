package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A point of imbalance counts for as long as it lasts. So the weight of a resource is shared between its
// present load and a few slices of the horizon. The next day has most, since later ones get plans of their own.
const presentShare = 0.1

var sliceShares = [...]float64{0.5, 0.25, 0.15} // the next day, the two after it, and the rest

// A plan is expected to take planStretch times as long as its busiest machine must copy, and at least leastPlan.
const planStretch, leastPlan = 2, time.Hour

// Slice says that a resource stands for another over a part of the horizon. It is measured in the
// points of that other, and has its safe level.
type Slice struct {
	Of       int
	From, To time.Duration
}

// Foresees reports whether a plan for p goes by its forecast.
func (o *Options) Foresees(p *Problem) bool { return o.Horizon > 0 && !o.Pure && p.HasForecast() }

// nextDay is the time until the next plan. A short horizon is sliced as a long one is.
func (o *Options) nextDay() time.Duration { return max(1, min(Day, o.Horizon/4)) }

// Ahead returns the problem whose cost is that of p over the horizon, or p itself if there is nothing to
// foresee. It has the same machines and shards, and more resources, none of which can be violated. So
// a plan for it is a plan for p, with the same violations.
func (p *Problem) Ahead(options *Options) *Problem {
	sliced := slices.ContainsFunc(p.Resources, func(r Resource) bool { return r.Slice != nil })
	if sliced || !options.Foresees(p) {
		return p
	}
	q, measure := *p, NewMeasure(p)
	q.Resources = slices.Clone(p.Resources)
	for r, resource := range p.Resources {
		grows := slices.ContainsFunc(p.Shards, func(s Shard) bool { return s.Forecast.ChangeOf(r) > 0 })
		if resource.Weight > 0 && !options.RepairOnly {
			q.Resources[r].Tolerance = max(cmp.Or(resource.Tolerance, DefaultTolerance), measure.turnover(r, options.nextDay()))
			q.sliceHorizon(r, options, grows || resource.Transient)
		}
		if grows && resource.Transient {
			q.addRoomToGrow(r, NewCost(measure, options).likelyDuration())
		}
	}
	return &q
}

// sliceHorizon shares out the weight of resource r. A load that does not build up gets only the next
// day, since the shards that will bear it later do not exist yet.
func (p *Problem) sliceHorizon(r int, options *Options, buildsUp bool) {
	day, weight := options.nextDay(), p.Resources[r].Weight
	bounds, shares := []time.Duration{0, day, 3 * day, max(4*day, options.Horizon)}, sliceShares[:]
	if !buildsUp {
		shares = []float64{1 - presentShare}
	}
	p.Resources[r].Weight *= presentShare
	last := r
	for i, share := range shares {
		slice := &Slice{Of: r, From: bounds[i], To: bounds[i+1]}
		demand := func(s ShardID) int64 { return p.demandOver(s, slice) }
		if !p.hasDemand(last, demand) {
			last = p.addSlice(slice, demand)
		}
		p.Resources[last].Weight += float64(share * weight)
	}
}

// addRoomToGrow adds resource r as it will be when the plan has ended, with all shards still there.
// It costs nothing, and limits arrivals as r does.
func (p *Problem) addRoomToGrow(r int, duration time.Duration) {
	room := p.addSlice(&Slice{Of: r, From: duration, To: duration}, func(s ShardID) int64 {
		return max(p.Demand.Row(int(s))[r], p.demandIfStaying(s, r, duration))
	})
	p.Resources[room].Transient = true
}

func (p *Problem) hasDemand(r int, demand func(ShardID) int64) bool {
	for s := range p.Shards {
		if p.Demand.Row(s)[r] != demand(ShardID(s)) {
			return false
		}
	}
	return true
}

// addSlice returns the number of the new resource.
func (p *Problem) addSlice(slice *Slice, demand func(ShardID) int64) int {
	resource, added := p.Resources[slice.Of], len(p.Resources)
	resource.Name = fmt.Sprintf("%s from %v to %v", resource.Name, slice.From, slice.To)
	resource.Weight, resource.Penalty = 0, 0
	resource.Transient, resource.BalanceOnly, resource.Slice = false, true, slice
	p.AddResource(resource, func(m MachineID) int64 { return p.Usable(m, slice.Of) }, demand)
	for s := 0; s < len(p.Shards) && p.PrimaryDemand.Values != nil; s++ {
		p.PrimaryDemand.Row(s)[added] = p.PrimaryDemand.Row(s)[slice.Of]
	}
	return added
}

// demandOver returns the mean demand of shard s over a slice. A demand that rises counts at its highest,
// since a machine is judged by its worst hour. That of a primary's role counts in full.
func (p *Problem) demandOver(s ShardID, slice *Slice) int64 {
	f, r := p.Shards[s].Forecast, slice.Of
	demand, own := p.Demand.Row(int(s))[r], p.OwnDemand(s, r)
	if f == nil {
		return demand
	}
	end := slice.To
	if f.Leaves(end) {
		end = max(slice.From, f.StaysFor)
	}
	until := func(moment time.Duration) float64 { return float64(moment-slice.From) / float64(slice.To-slice.From) }
	change := p.demandIfStaying(s, r, end) - demand
	lost := float64(float64(own+change) * (1 - until(end)))
	if change < 0 { // until then it has its present demand
		lost += float64(float64(change) * until(max(slice.From, f.GrowsFor)))
	}
	return max(demand-own, demand+change-int64(lost))
}

// turnover returns the points by which the departures of one day shake a machine's load in resource r,
// in the calmest pool. Their successors shake it as much again, so no smaller deviation is worth a move.
func (e *Measure) turnover(r int, day time.Duration) float64 {
	p := e.problem
	squares, machines := make([]float64, len(p.Pools)), make([]float64, len(p.Pools))
	for s, shard := range p.Shards {
		if shard.Home != Unassigned && shard.Forecast.Leaves(day) {
			points := e.Utilization(shard.Home, r, p.Demand.Row(s)[r])
			squares[shard.Pool] += float64(points * points)
		}
	}
	for m := range p.Machines {
		if machine := &p.Machines[m]; machine.Serving() && e.Target(machine.Pool)[r] > 0 {
			machines[machine.Pool]++
		}
	}
	var shaken []float64
	for pool := range machines {
		if machines[pool] > 1 {
			shaken = append(shaken, math.Sqrt(squares[pool]/machines[pool]))
		}
	}
	if shaken == nil {
		return 0
	}
	return min(mostTurnover, slices.Min(shaken))
}

// mostTurnover keeps a cluster of few, large shards from tolerating any imbalance. It is in points.
const mostTurnover = 2
