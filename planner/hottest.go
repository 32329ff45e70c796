package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

func hottest(replay *constraints.Replay, bounds [][]peak.Bound) []result.Hottest {
	p := replay.Limits.Problem
	list := []result.Hottest{}
	for pool, machines := range p.PoolMembers() {
		for r := range p.Resources {
			entry, found := hottestOf(replay, machines, r)
			if !found || p.Resources[r].Auxiliary() {
				continue
			}
			entry.Pool = p.Pools[pool]
			if bounds != nil {
				entry.Bound = &peak.Bound{Percent: wholeBound(replay, machines, r, bounds[pool][r].Percent), Reason: bounds[pool][r].Reason}
			}
			list = append(list, entry)
		}
	}
	return list
}

// wholeBound turns a utilization that one of the machines must reach into a share of the whole. As it
// is not known which one, the least of their shares is all that is proven.
func wholeBound(replay *constraints.Replay, machines []model.MachineID, r int, utilization float64) float64 {
	least := math.Inf(1)
	for _, m := range machines {
		if measure := replay.Limits.Measure; measure.PerUnit(m)[r] > 0 {
			least = min(least, measure.Whole(m, r, utilization))
		}
	}
	if math.IsInf(least, 1) { // none has the resource
		return 0
	}
	return least
}

// hottestOf returns false if none of the machines has resource r.
func hottestOf(replay *constraints.Replay, machines []model.MachineID, r int) (result.Hottest, bool) {
	p, measure := replay.Limits.Problem, replay.Limits.Measure
	load := func(loads model.Matrix, m model.MachineID) int64 { return loads.Row(int(m))[r] }
	top := func(loads model.Matrix, counts func(model.MachineID) bool) (level *result.Level) {
		for _, m := range machines {
			percent := measure.Percent(m, r, load(loads, m))
			if measure.PerUnit(m)[r] > 0 && counts(m) && (level == nil || percent > level.Percent) {
				level = &result.Level{Machine: p.Machines[m].ID, Percent: percent}
			}
		}
		return level
	}
	// A vacant machine that is not part of the cluster at the time is not its hottest, whatever it reserves.
	before := top(replay.Before, func(m model.MachineID) bool { return !p.Machines[m].Borrowed || load(replay.Before, m) > 0 })
	after := top(replay.After, func(m model.MachineID) bool { return replay.Kept[m] || load(replay.After, m) > 0 })
	if before == nil && after == nil {
		return result.Hottest{}, false
	}
	base := result.OfCapacity
	if p.Resources[r].BalanceOnly {
		base = result.Relative
	}
	kept := slices.DeleteFunc(slices.Clone(machines), func(m model.MachineID) bool { return !replay.Kept[m] })
	return result.Hottest{
		Resource: p.Resources[r].Name, Base: base, Target: measure.WholeTarget(kept, r),
		Before: *cmp.Or(before, &result.Level{}), After: *cmp.Or(after, &result.Level{}),
		Filled: top(replay.Peak, func(m model.MachineID) bool { return load(replay.Peak, m) > load(replay.Before, m) }),
	}, true
}
