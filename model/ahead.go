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

var horizonSlices = [...]struct {
	until time.Duration
	share float64
}{{Day, 0.45}, {3 * Day, 0.2}, {math.MaxInt64, 0.25}}

const (
	// nearlyFull is the percentage from which a machine's highest load to come is planned for by itself.
	nearlyFull = 80
	// The tolerance is at least turnoverTolerance times a day's turnover. That counts for at most mostTurnover
	// points, or a cluster of few, large shards would tolerate any imbalance.
	turnoverTolerance, mostTurnover = 1.13, 2
)

// Slice says that a resource stands for another at a later time. It is measured in the points of that
// other, and has its safe level.
type Slice struct {
	Of   int
	Peak bool // it is the moment at which the fullest machine of each pool is fullest
}

// Foresees reports whether a plan for p goes by its forecast.
func (o *Options) Foresees(p *Problem) bool { return o.Horizon > 0 && !o.Pure && p.HasForecast() }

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
			q.Resources[r].Tolerance = max(cmp.Or(resource.Tolerance, DefaultTolerance), turnoverTolerance*measure.turnover(r))
			q.sliceHorizon(r, options.Horizon, grows || resource.Transient)
			if grows && !resource.BalanceOnly {
				q.addPeak(r, measure.peakTimes(r, options), presentShare*resource.Weight)
			}
		}
		if grows && resource.Transient {
			q.addRoomToGrow(r, NewCost(measure, options).likelyDuration())
		}
	}
	return &q
}

// sliceHorizon shares out the weight of resource r. A slice that is like the one before only adds to its
// weight. A load that does not build up gets only the next day, since the shards that will bear it later
// do not exist yet.
func (p *Problem) sliceHorizon(r int, horizon time.Duration, buildsUp bool) {
	if !buildsUp {
		horizon = min(horizon, Day)
	}
	weight, last, from := p.Resources[r].Weight, r, time.Duration(0)
	p.Resources[r].Weight *= presentShare
	successors := p.successors(r)
	for _, slice := range horizonSlices {
		to := min(slice.until, horizon)
		demand := func(s ShardID) int64 { return p.demandOver(s, r, from, to, successors[p.Shards[s].Pool]) }
		if from < to && !p.hasDemand(last, demand) {
			last = p.addSlice(fmt.Sprint("until ", to), Slice{Of: r}, demand)
		}
		p.Resources[last].Weight += float64(slice.share * weight)
		from = to
	}
}

// successors returns, for each pool, the demand in resource r that takes the place of a shard that has left.
// Where counts are kept even, that is the mean of those that leave. It is 0 in a pool that is written to,
// where the next plan chooses the successors at next to no cost.
func (p *Problem) successors(r int) []int64 {
	sums, counts, written := make([]int64, len(p.Pools)), make([]int64, len(p.Pools)), p.writtenPools()
	for s, shard := range p.Shards {
		if f := shard.Forecast; f != nil && f.StaysFor > 0 {
			sums[shard.Pool] += p.OwnDemand(ShardID(s), r) + f.ChangeOf(r)
			counts[shard.Pool]++
		}
	}
	means := make([]int64, len(p.Pools))
	for _, machine := range p.Machines {
		if pool := machine.Pool; (machine.Count.Most > 0 || p.ResourceNamed(CountResource) >= 0) && counts[pool] > 0 && !written[pool] {
			means[pool] = sums[pool] / counts[pool]
		}
	}
	return means
}

// addPeak adds resource r as it will be in each pool at its time, unless no pool has one. A slice's mean
// would hide that a disk passes its watermark for some hours.
func (p *Problem) addPeak(r int, times []time.Duration, weight float64) {
	if slices.Max(times) == 0 {
		return
	}
	peak := p.addSlice("at its peak", Slice{Of: r, Peak: true}, func(s ShardID) int64 {
		role := p.Demand.Row(int(s))[r] - p.OwnDemand(s, r)
		if after := times[p.Shards[s].Pool]; after > 0 {
			return max(role, p.DemandAt(s, r, after))
		}
		return role
	})
	p.Resources[peak].Weight = weight
}

// addRoomToGrow adds resource r as it will be when the plan has ended, with all shards still there.
// It costs nothing, and limits arrivals as r does.
func (p *Problem) addRoomToGrow(r int, duration time.Duration) {
	room := p.addSlice("when the plan ends", Slice{Of: r}, func(s ShardID) int64 {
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
func (p *Problem) addSlice(when string, slice Slice, demand func(ShardID) int64) int {
	resource, added := p.Resources[slice.Of], len(p.Resources)
	resource.Name += " " + when
	resource.Weight, resource.Penalty = 0, 0
	resource.Transient, resource.BalanceOnly, resource.Slice = false, true, &slice
	p.AddResource(resource, func(m MachineID) int64 { return p.Usable(m, slice.Of) }, demand)
	for s := 0; s < len(p.Shards) && p.PrimaryDemand.Values != nil; s++ {
		p.PrimaryDemand.Row(s)[added] = p.PrimaryDemand.Row(s)[slice.Of]
	}
	return added
}

// demandOver returns the mean demand of shard s between two times. A demand that rises counts at its highest,
// since a machine is judged by its worst hour. That of a primary's role counts in full.
func (p *Problem) demandOver(s ShardID, r int, from, to time.Duration, successor int64) int64 {
	f, demand, own := p.Shards[s].Forecast, p.Demand.Row(int(s))[r], p.OwnDemand(s, r)
	if f == nil {
		return demand
	}
	end := to
	if f.Leaves(end) {
		end = max(from, f.StaysFor)
	}
	shareUntil := func(moment time.Duration) float64 { return float64(moment-from) / float64(to-from) }
	change := p.demandIfStaying(s, r, end) - demand
	lost := float64(float64(own+change-successor) * (1 - shareUntil(end)))
	if change < 0 { // until then it has its present demand
		lost += float64(float64(change) * shareUntil(max(from, f.GrowsFor)))
	}
	return max(demand-own, demand+change-int64(lost))
}

// peakTimes returns for each pool when growth makes a machine fullest in resource r, or 0 if it makes none nearly full.
func (e *Measure) peakTimes(r int, options *Options) []time.Duration {
	p := e.problem
	times, highest := make([]time.Duration, len(p.Pools)), make([]float64, len(p.Pools))
	limit := min(nearlyFull, cmp.Or(options.FillLimit[p.Resources[r].Name], nearlyFull))
	for m, course := range p.Courses(p.Homes(), r, options.Horizon) {
		peak, pool := course.Peak(), p.Machines[m].Pool
		percent := e.Percent(MachineID(m), r, int64(peak.Load))
		full := percent > limit || peak.Load > float64(p.FillLimit.Row(m)[r])
		if full && peak.Load > course[0].Load && percent > highest[pool] {
			times[pool], highest[pool] = max(1, peak.After-1), percent // before whatever leaves then
		}
	}
	return times
}

// turnover returns the points by which the departures before tomorrow's plan shake a machine's load in resource r,
// in the calmest pool. Their successors shake it as much again, so no smaller deviation is worth a move.
func (e *Measure) turnover(r int) float64 {
	p := e.problem
	squares, machines := make([]float64, len(p.Pools)), make([]float64, len(p.Pools))
	for s, shard := range p.Shards {
		if shard.Home != Unassigned && shard.Forecast.Leaves(Day-1) {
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
