package model

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Moment is a load so long after the snapshot.
type Moment struct {
	After time.Duration
	Load  float64
}

// Course is a load over the horizon: straight lines from each moment to the next. A jump is two moments at one time.
type Course []Moment

// Courses returns that of each machine in resource r, when shard s is on at[s].
func (p *Problem) Courses(at []MachineID, r int, horizon time.Duration) []Course {
	held := p.ShardsBy(len(p.Machines), func(s ShardID) int32 { return int32(at[s]) })
	courses := make([]Course, len(p.Machines))
	for m := range courses {
		courses[m] = p.course(held.Of(int32(m)), r, horizon)
	}
	return courses
}

// turn is a change in a load, and in its growth a second.
type turn struct {
	after       time.Duration
	jump, slope float64
}

// course is the sum of DemandAt over some shards.
func (p *Problem) course(shards []ShardID, r int, horizon time.Duration) Course {
	turns := []turn{{after: horizon}}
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
			turns = append(turns, turn{after: grown, slope: -rate})
		} else if change != 0 {
			turns = append(turns, turn{after: grown, jump: change})
		}
		if f.Leaves(horizon) {
			turns = append(turns, turn{after: f.StaysFor, jump: -demand - change})
		}
	}
	// Of the jumps at one time the falls come first, so that their order makes no peak.
	slices.SortFunc(turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.after, b.after), cmp.Compare(a.jump, b.jump)) })
	course := Course{{0, load}}
	for _, t := range turns {
		if t.after > horizon {
			break
		}
		load += float64(slope * (t.after - course[len(course)-1].After).Seconds())
		course = append(course, Moment{t.after, load}, Moment{t.after, load + t.jump})
		load, slope = load+t.jump, slope+t.slope
	}
	return course
}

// Peak returns the first moment with the highest load.
func (c Course) Peak() Moment {
	return slices.MaxFunc(c, func(a, b Moment) int { return cmp.Compare(a.Load, b.Load) })
}

// At returns the load after any jump at that time.
func (c Course) At(after time.Duration) float64 {
	next := sort.Search(len(c), func(i int) bool { return c[i].After > after })
	if next == len(c) {
		return c[next-1].Load
	}
	from, to := c[next-1], c[next]
	return from.Load + (to.Load-from.Load)*float64(after-from.After)/float64(to.After-from.After)
}

// Passes returns when the load first rises past a limit. One that starts above it is no news.
func (c Course) Passes(limit float64) (Moment, bool) {
	next := slices.IndexFunc(c, func(at Moment) bool { return at.Load > limit })
	if next <= 0 {
		return Moment{}, false
	}
	from, to := c[next-1], c[next]
	return Moment{from.After + time.Duration(float64(to.After-from.After)*(limit-from.Load)/(to.Load-from.Load)), limit}, true
}
