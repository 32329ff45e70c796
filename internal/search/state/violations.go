package state

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// violationCounter keeps count of the violations that depend on which shards a machine ends with.
type violationCounter struct {
	// counted is set where a safe edit can change a violation on a machine: because there is one at
	// the start, or because count ranges are not enforced by safety.
	counted  bool
	ranged   bool   // some machine or index has a count range
	limited  []bool // per index: it has a range or a limit per machine
	machines []machineCounts
}

// machineCounts describes the shards that end on one machine. Only the thread that has the machine
// uses it.
type machineCounts struct {
	indexes map[model.IndexID]int32 // of the limited indexes; nil if there are none
	groups  map[model.GroupID]int32 // nil unless the machine starts with a conflict, as no safe edit adds one

	misplaced, conflicts, crowded int32
	outOfRange, leastSum          int32 // shards outside the indexes' ranges: now, and if it were empty
}

// newViolationCounter needs the initial occupants.
func (st *State) newViolationCounter() violationCounter {
	p := st.Problem
	v := violationCounter{counted: true, limited: make([]bool, len(p.Indexes)), machines: make([]machineCounts, len(p.Machines))}
	v.ranged = p.Ranged()
	for i, index := range p.Indexes {
		v.limited[i] = index.Count != model.CountRange{} || index.MaxPerMachine > 0
		for m := 0; index.Count.Least > 0 && m < len(v.machines); m++ {
			v.machines[m].leastSum += st.Limits.IndexCount(model.IndexID(i), model.MachineID(m)).Least
		}
	}
	limited := slices.Contains(v.limited, true)
	for m, list := range st.occupants {
		if limited {
			v.machines[m].indexes = map[model.IndexID]int32{}
		}
		for i := 1; i < len(list) && v.machines[m].groups == nil; i++ {
			if list[i].Group != model.NoGroup && list[i].Group == list[i-1].Group {
				v.machines[m].groups = map[model.GroupID]int32{}
			}
		}
	}
	return v
}

// narrowViolationCounting stops the counting where no violation on a machine can arise or be repaired.
func (st *State) narrowViolationCounting() {
	st.violations.counted = st.violations.ranged || slices.ContainsFunc(st.scores, func(s machineScore) bool { return !s.severity.Rules.None() })
}

// CountsViolations reports whether a safe edit can repair or worsen a violation on a machine.
func (st *State) CountsViolations() bool { return st.violations.counted }

// MachineSeverity returns the violations on machine m, without those of its domains.
func (st *State) MachineSeverity(m model.MachineID) *Severity { return &st.scores[m].severity }

// clearCounts empties every machine, for countShard to fill.
func (st *State) clearCounts() {
	clear(st.counts)
	for m := range st.violations.machines {
		c := &st.violations.machines[m]
		clear(c.indexes)
		clear(c.groups)
		c.misplaced, c.conflicts, c.crowded, c.outOfRange = 0, 0, 0, c.leastSum
	}
}

// countShard records that shard s now ends on machine m (sign 1), or no longer does (sign -1). It
// returns the work.
func (st *State) countShard(m model.MachineID, s model.ShardID, sign int32) (work int64) {
	st.counts[m] += sign
	if !st.violations.counted {
		return 0
	}
	c, shard := &st.violations.machines[m], &st.Problem.Shards[s]
	if st.Limits.MustLeave(s, m) {
		c.misplaced += sign
	}
	if c.groups != nil && shard.Group != model.NoGroup {
		was, is := addCount(c.groups, shard.Group, sign)
		c.conflicts += constraints.Excess(is, constraints.MaxPerMachine) - constraints.Excess(was, constraints.MaxPerMachine)
		work += WorkPerCount
	}
	if st.violations.limited[shard.Index] {
		was, is := addCount(c.indexes, shard.Index, sign)
		limit, wanted := st.Problem.Indexes[shard.Index].MaxPerMachine, st.Limits.IndexCount(shard.Index, m)
		c.crowded += constraints.Excess(is, limit) - constraints.Excess(was, limit)
		c.outOfRange += wanted.Excess(is) - wanted.Excess(was)
		work += WorkPerCount
	}
	return work
}

// addCount keeps no zeros, so that a map grows with the machine's shards and not with the search.
func addCount[K comparable](counts map[K]int32, key K, change int32) (was, is int32) {
	was = counts[key]
	is = was + change
	if is == 0 {
		delete(counts, key)
	} else {
		counts[key] = is
	}
	return was, is
}

// countViolations adds up what machine m breaks at the end of the plan.
func (st *State) countViolations(m model.MachineID, into *model.Severity) {
	machine, c := &st.Problem.Machines[m], &st.violations.machines[m]
	for r, load := range st.EndLoad(m) {
		into[model.RankOverload] += st.Limits.Overload(m, r, load)
		if machine.State != model.Drain {
			into[model.RankCeiling] += st.Limits.CeilingSeverity(m, r, load)
		}
	}
	into[model.RankConflict], into[model.RankSpread], into[model.RankUndrained] = float64(c.conflicts), float64(c.crowded), float64(c.misplaced)
	if st.Kept(m) {
		into[model.RankCount] = float64(c.outOfRange + machine.Count.Excess(st.counts[m]))
	}
}
