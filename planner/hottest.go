package planner

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// utilization returns a load of resource r on machine m in percent of base, and false if the
// machine has none of the resource.
func utilization(limits *constraints.Limits, base result.Base, m model.MachineID, r int, load int64) (float64, bool) {
	p := limits.Problem
	if limits.Measure.PerUnit(m)[r] == 0 {
		return 0, false
	}
	if reserved := p.Reserved.Row(int(m))[r]; base == result.OfCapacity && reserved > 0 {
		return 100 * float64(load+p.Occupied(m, r)) / float64(p.Capacity.Row(int(m))[r]), true
	}
	return limits.Measure.Utilization(m, r, load), true
}

// mainBase is the base in which people read a resource.
func mainBase(resource *model.Resource) result.Base {
	if resource.BalanceOnly {
		return result.Relative
	}
	return result.OfCapacity
}

func hottest(replay *constraints.Replay, bounds [][]peak.Bound) []result.Hottest {
	p := replay.Limits.Problem
	members := make([][]model.MachineID, len(p.Pools))
	for m := range model.MachineID(len(p.Machines)) {
		members[p.Machines[m].Pool] = append(members[p.Machines[m].Pool], m)
	}
	list := []result.Hottest{}
	for pool, machines := range members {
		for r := range p.Resources {
			bases := []result.Base{mainBase(&p.Resources[r])}
			reserves := func(m model.MachineID) bool { return p.Reserved.Row(int(m))[r] > 0 }
			if bases[0] == result.OfCapacity && slices.ContainsFunc(machines, reserves) {
				bases = append(bases, result.OfUsable)
			}
			for i, base := range bases {
				entry, found := hottestOf(replay, machines, r, base)
				if i == len(bases)-1 {
					entry.Target = new(replay.Limits.Measure.Target(model.PoolID(pool))[r])
					if bounds != nil {
						entry.Bound = &bounds[pool][r]
					}
				}
				entry.Pool = p.Pools[pool]
				if found {
					list = append(list, entry)
				}
			}
		}
	}
	return list
}

// hottestOf returns false if none of the machines has resource r.
func hottestOf(replay *constraints.Replay, machines []model.MachineID, r int, base result.Base) (result.Hottest, bool) {
	p := replay.Limits.Problem
	load := func(loads model.Matrix, m model.MachineID) int64 { return loads.Row(int(m))[r] }
	top := func(loads model.Matrix, counts func(model.MachineID) bool) (level *result.Level) {
		for _, m := range machines {
			if percent, has := utilization(replay.Limits, base, m, r, load(loads, m)); has && counts(m) && (level == nil || percent > level.Percent) {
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
	return result.Hottest{
		Resource: p.Resources[r].Name, Base: base, Before: *cmp.Or(before, &result.Level{}), After: *cmp.Or(after, &result.Level{}),
		Filled: top(replay.Peak, func(m model.MachineID) bool { return load(replay.Peak, m) > load(replay.Before, m) }),
	}, true
}
