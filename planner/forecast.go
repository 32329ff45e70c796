package planner

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// courseSteps is how many steps the course of the hottest machine has. A week's are three hours long.
const courseSteps = 56

// horizonFor returns the horizon that results and checkpoints record. It is 0 wherever it has no effect.
func horizonFor(p *model.Problem, options *model.Options) time.Duration {
	if !options.Foresees(p) {
		return 0
	}
	return options.Horizon
}

// forecast returns the hottest machines over the horizon, by pool and then resource. The plan counts as
// done at once. The limits are those by which it is judged.
func forecast(replay *constraints.Replay, limits *constraints.Limits, horizon time.Duration) (list []result.Forecast) {
	p := limits.Problem
	with, without := make([][]result.Outlook, len(p.Resources)), make([][]result.Outlook, len(p.Resources))
	for r := range p.Resources {
		without[r] = outlooks(limits, p, p.Homes(), r, horizon)
		with[r] = outlooks(limits, replay.Ending.Problem, replay.Placement, r, horizon)
	}
	for pool, name := range p.Pools {
		for r, resource := range p.Resources {
			if limits.Measure.Target(model.PoolID(pool))[r] > 0 && with[r][pool].Machine != "" && without[r][pool].Machine != "" {
				list = append(list, result.Forecast{Pool: name, Resource: resource.Name, With: with[r][pool], Without: without[r][pool]})
			}
		}
	}
	return list
}

// outlooks returns that of each pool in resource r, with each shard s of p on at[s].
func outlooks(limits *constraints.Limits, p *model.Problem, at []model.MachineID, r int, horizon time.Duration) []result.Outlook {
	held := make([][]model.ShardID, len(p.Machines))
	for s, m := range at {
		if m != model.Unassigned {
			held[m] = append(held[m], model.ShardID(s))
		}
	}
	pools := make([]result.Outlook, len(p.Pools))
	for m := range model.MachineID(len(p.Machines)) {
		if len(held[m]) == 0 || limits.Measure.PerUnit(m)[r] == 0 {
			continue
		}
		outlook, loads := &pools[p.Machines[m].Pool], newCourse(p, held[m], r, horizon)
		level := func(at moment) result.Moment {
			return result.Moment{Machine: p.Machines[m].ID, Percent: limits.Measure.Percent(m, r, int64(at.load)), Seconds: at.seconds}
		}
		peak := level(slices.MaxFunc(loads, func(a, b moment) int { return cmp.Compare(a.load, b.load) }))
		if outlook.Machine == "" {
			outlook.Moment, outlook.Course = peak, make([]float64, courseSteps+1)
		} else if peak.Percent > outlook.Percent {
			outlook.Moment = peak
		}
		for step := range outlook.Course {
			outlook.Course[step] = max(outlook.Course[step], level(loads.at(horizon.Seconds()*float64(step)/courseSteps)).Percent)
		}
		note := func(first **result.Moment, limit int64) {
			passing, passes := loads.passes(float64(limit))
			if passes && (*first == nil || passing.seconds < (*first).Seconds) {
				*first = new(level(passing))
			}
		}
		note(&outlook.PassesFillLimit, limits.FillLimit.Row(int(m))[r])
		note(&outlook.PassesCapacity, limits.Capacity.Row(int(m))[r])
	}
	return pools
}

// moment is a machine's load so long after the snapshot.
type moment struct{ seconds, load float64 }

// course is a load over the horizon: straight lines from each moment to the next. A jump is two moments at one time.
type course []moment

// newCourse sums the demands of some shards.
func newCourse(p *model.Problem, shards []model.ShardID, r int, horizon time.Duration) course {
	type event struct {
		at          time.Duration
		jump, slope float64 // the changes in the load, and in its growth a second
	}
	events := []event{{at: horizon}}
	var load, slope float64
	for _, s := range shards {
		f, demand := p.Shards[s].Forecast, float64(p.Demand.Row(int(s))[r])
		load += demand
		if f == nil {
			continue
		}
		change, grown := max(float64(f.ChangeOf(r)), -demand), f.GrowsFor
		if f.Leaves(grown) {
			grown = f.StaysFor
		}
		if change > 0 && grown > 0 {
			rate := change / f.GrowsFor.Seconds()
			slope, change = slope+rate, float64(rate*grown.Seconds())
			events = append(events, event{at: grown, slope: -rate})
		} else if change != 0 {
			events = append(events, event{at: grown, jump: change})
		}
		if f.StaysFor > 0 {
			events = append(events, event{at: f.StaysFor, jump: -demand - change})
		}
	}
	// Of the jumps at one time the falls come first, so that their order makes no peak.
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.jump, b.jump)) })
	moments := course{{0, load}}
	for _, e := range events {
		if e.at > horizon {
			break
		}
		load += float64(slope * (e.at.Seconds() - moments[len(moments)-1].seconds))
		moments = append(moments, moment{e.at.Seconds(), load}, moment{e.at.Seconds(), load + e.jump})
		load, slope = load+e.jump, slope+e.slope
	}
	return moments
}

// at returns the load at a time within the horizon, after any jump at that time.
func (c course) at(seconds float64) moment {
	next := sort.Search(len(c), func(i int) bool { return c[i].seconds > seconds })
	if next == len(c) {
		return c[next-1]
	}
	from, to := c[next-1], c[next]
	return moment{seconds, from.load + float64((to.load-from.load)*(seconds-from.seconds)/(to.seconds-from.seconds))}
}

// passes returns when the load first rises past a limit. One that starts above it is no news.
func (c course) passes(limit float64) (moment, bool) {
	next := slices.IndexFunc(c, func(at moment) bool { return at.load > limit })
	if next <= 0 {
		return moment{}, false
	}
	from, to := c[next-1], c[next]
	return moment{from.seconds + float64((to.seconds-from.seconds)*(limit-from.load)/(to.load-from.load)), limit}, true
}
