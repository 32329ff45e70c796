// Package month simulates a logging cluster for a month, hour by hour, under a job that rebalances it.
// Indexes are written, roll over, go from the hot tier to the warm one and are deleted. The cluster places
// copies by their counts, as OpenSearch does. The job sees only names, sizes and places, and its moves take no time.
package month

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

const (
	// MostDays is the longest that a scenario may last.
	MostDays = 365
	jobHour  = 2
)

// Rollover says when a service starts its next index.
type Rollover int

// The kinds of rollover.
const (
	AtMidnight Rollover = iota
	Staggered           // daily, each service at an hour of its own
	BySize
)

// Scenario describes a cluster.
type Scenario struct {
	Name       string
	Nodes      int // in each tier
	HotDays    int
	KeptDays   int
	Rollover   Rollover
	MixedDisks bool // every fourth node has a larger disk
	Archive    bool // nothing is ever deleted
	Days       int  // under the job
	Every      int  // hours between two runs of the job
}

// Scenarios returns the named clusters of the benchmark, or all of them.
func Scenarios(names []string) ([]Scenario, error) {
	daily := Scenario{Name: "daily", Nodes: 12, HotDays: 7, KeptDays: 30, Days: 30, Every: 24}
	mixed, staggered, bySize, archive := daily, daily, daily, daily
	mixed.Name, mixed.MixedDisks = "mixed-disks", true
	staggered.Name, staggered.Rollover = "staggered", Staggered
	bySize.Name, bySize.Rollover = "by-size", BySize
	archive.Name, archive.Archive = "archive", true
	all := []Scenario{daily, mixed, staggered, bySize, archive}
	if len(names) == 0 {
		return all, nil
	}
	var named []Scenario
	for _, name := range names {
		i := slices.IndexFunc(all, func(s Scenario) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no cluster %q; give daily, mixed-disks, staggered, by-size or archive", name)
		}
		named = append(named, all[i])
	}
	return named, nil
}

// Outcome has the means of a day. The last three are the points by which the hottest node stands above
// the mean at the day's worst hour.
type Outcome struct {
	Copied            float64 // GiB, by the job and the cluster's balancer; a change of tier does not count
	HotDisk, WarmDisk float64
	Writes            float64 // the mean node's writes at the busiest hour are 50 points
}

func (o *Outcome) add(other Outcome, share float64) {
	o.Copied += share * other.Copied
	o.HotDisk += share * other.HotDisk
	o.WarmDisk += share * other.WarmDisk
	o.Writes += share * other.Writes
}

// Run simulates the days, after the cluster has run without a job for longer than it keeps an index.
// With one seed, every job meets the same writes.
func Run(ctx context.Context, scenario Scenario, job Job, seed uint64) (Outcome, error) {
	c := newCluster(scenario, seed)
	for c.hour < 24*(scenario.KeptDays+5)+jobHour {
		c.step()
	}
	var mean Outcome
	for day := range scenario.Days {
		var worst Outcome
		c.copied = 0
		for hour := range 24 {
			if (24*day+hour)%scenario.Every == 0 {
				err := cmp.Or(job.run(ctx, c), ctx.Err())
				if err != nil {
					return Outcome{}, err
				}
			}
			c.step()
			worst.HotDisk = max(worst.HotDisk, c.diskExcess(hot))
			worst.WarmDisk = max(worst.WarmDisk, c.diskExcess(warm))
			worst.Writes = max(worst.Writes, c.writeExcess())
		}
		worst.Copied = c.copied
		mean.add(worst, 1/float64(scenario.Days))
	}
	return mean, nil
}
