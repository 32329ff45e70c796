package planner

import (
	"math"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// primaryCounts leaves out the pools that have no primary, or no machine that is kept.
func primaryCounts(replay *constraints.Replay) (counts []result.PrimaryCounts) {
	p := replay.Limits.Problem
	if p.Primaries() == nil {
		return nil
	}
	before := primaryRanges(p, p.Homes(), p.Kept(p.Borrowed()))
	for pool, after := range primaryRanges(replay.Ending.Problem, replay.Placement, replay.Kept) {
		if after[1] > 0 && before[pool][0] <= before[pool][1] {
			counts = append(counts, result.PrimaryCounts{Pool: p.Pools[pool], Before: before[pool], After: after})
		}
	}
	return counts
}

// primaryRanges returns, per pool, the fewest and the most primaries on a kept machine.
func primaryRanges(p *model.Problem, at []model.MachineID, kept []bool) [][2]int {
	held, ranges := make([]int, len(p.Machines)), make([][2]int, len(p.Pools))
	for s, m := range at {
		if m != model.Unassigned && p.Shards[s].Primary {
			held[m]++
		}
	}
	for pool := range ranges {
		ranges[pool][0] = math.MaxInt
	}
	for m, count := range held {
		if r := &ranges[p.Machines[m].Pool]; kept[m] {
			r[0], r[1] = min(r[0], count), max(r[1], count)
		}
	}
	return ranges
}
