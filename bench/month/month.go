// Package month simulates a logging cluster for a month, hour by hour, under a job that rebalances it.
// Indexes are written, roll over, go from the hot tier to the warm one and are deleted. The cluster places
// copies by their counts, as OpenSearch does. The job sees only names, sizes and places, and its moves take no time.
package month

import (
	"context"
)

const (
	days    = 30
	jobHour = 2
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
	Every      int  // hours between two runs of the job
}

// Scenarios returns the clusters of the benchmark.
func Scenarios() []Scenario {
	daily := Scenario{Name: "daily", Nodes: 12, HotDays: 7, KeptDays: 30, Every: 24}
	mixed, staggered, bySize, archive := daily, daily, daily, daily
	mixed.Name, mixed.MixedDisks = "mixed disks", true
	staggered.Name, staggered.Rollover = "staggered", Staggered
	bySize.Name, bySize.Rollover = "by size", BySize
	archive.Name, archive.Archive = "archive", true
	return []Scenario{daily, mixed, staggered, bySize, archive}
}

// Outcome has the means of a day. The last three are the points by which the hottest node stands above
// the mean at the day's worst hour.
type Outcome struct {
	Copied            float64 // GiB, by the job and the cluster's balancer; a change of tier does not count
	HotDisk, WarmDisk float64
	Writes            float64 // the mean node's writes at the busiest hour are 50 points
}

// Run simulates a month, after the cluster has run without a job for longer than it keeps an index.
// With one seed, every job meets the same writes.
func Run(ctx context.Context, scenario Scenario, job Job, seed uint64) (Outcome, error) {
	c := newCluster(scenario, seed)
	for c.hour < 24*(scenario.KeptDays+5)+jobHour {
		c.step()
	}
	c.copied = 0
	var mean Outcome
	for day := range days {
		var worst Outcome
		for hour := range 24 {
			if (24*day+hour)%scenario.Every == 0 {
				if err := job.run(ctx, c); err != nil {
					return Outcome{}, err
				}
			}
			c.step()
			worst.HotDisk = max(worst.HotDisk, c.diskExcess(hot))
			worst.WarmDisk = max(worst.WarmDisk, c.diskExcess(warm))
			worst.Writes = max(worst.Writes, c.writeExcess())
		}
		mean.HotDisk += worst.HotDisk / days
		mean.WarmDisk += worst.WarmDisk / days
		mean.Writes += worst.Writes / days
	}
	mean.Copied = c.copied / days
	return mean, nil
}
