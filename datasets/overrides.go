package datasets

import (
	"slices"

	"github.com/sra/sra/model"
)

// overrideDrains passes over the borrowed machines that a selector takes in with others.
func (r *reader) overrideDrains() {
	p := r.problem
	for _, selector := range r.source.Drain {
		var selected []model.MachineID
		if m, found := r.machines[selector]; found { // spares a long list of ids a pass each
			selected = append(selected, m)
		} else {
			selected = p.SelectMachines(selector)
		}
		drained := 0
		for _, m := range selected {
			machine := &p.Machines[m]
			if machine.Borrowed {
				continue
			}
			machine.State = model.Drain
			drained++
		}
		switch {
		case len(selected) == 0 && !r.source.isRecorded("drain"):
			r.faults.addf("", "--drain: %q is not in %s; %s", selector, model.Printable(r.own.Path), p.SelectorHint(selector))
		case len(selected) > 0 && drained == 0:
			r.faults.addf("", "--drain: %q is borrowed; list it among the machines, or leave it out", selector)
		}
	}
}

// matching marks which of count names match any of a flag's globs, and reports a glob that matches none.
func (r *reader) matching(flag, kind string, globs []string, count int, name func(int) string) []bool {
	marked := make([]bool, count)
	for _, glob := range globs {
		found := false
		var examples []string
		for i := range count {
			switch name := name(i); {
			case name == "":
			case model.Matches(glob, name):
				marked[i], found = true, true
			case len(examples) < 5:
				examples = append(examples, name)
			}
		}
		switch {
		case found || r.source.isRecorded(flag):
		case examples == nil:
			r.faults.addf("", "--%s: %q matches nothing, as the snapshot names no %[3]s; add the column %[3]s", flag, glob, kind)
		default:
			r.faults.addf("", "--%s: %q matches no %s; the snapshot has names such as %.40q", flag, glob, kind, examples)
		}
	}
	return marked
}

func (r *reader) matchingIndexes(flag string, globs []string) []bool {
	return r.matching(flag, "index", globs, len(r.problem.Indexes), func(x int) string { return r.problem.Indexes[x].Name })
}

func (r *reader) pinShards() {
	p := r.problem
	byIndex := r.matchingIndexes("pin-index", r.source.PinIndex)
	// The groups are numbered after the shards, as a glob has to match only one or the other.
	byName := r.matching("pin", "shard or group", r.source.Pin, len(p.Shards)+len(p.Groups), func(i int) string {
		if i < len(p.Shards) {
			return p.Shards[i].ID
		}
		return p.Groups[i-len(p.Shards)].Name
	})
	byGroup := byName[len(p.Shards):]
	for s := range p.Shards {
		shard := &p.Shards[s]
		shard.Pinned = shard.Pinned || byName[s] || byGroup[shard.Group] || byIndex[shard.Index]
	}
}

// pinOtherPools returns the shards that it pins. They stay in the problem, since a group may span
// pools, and a result describes the whole cluster.
func (r *reader) pinOtherPools() (pinned []model.ShardID) {
	if len(r.source.Pools) == 0 {
		return nil
	}
	planned := r.matching("pool", "pool", r.source.Pools, len(r.problem.Pools), func(i int) string { return r.problem.Pools[i] })
	for s := range r.problem.Shards {
		if shard := &r.problem.Shards[s]; !planned[shard.Pool] && !shard.Pinned {
			shard.Pinned, pinned = true, append(pinned, model.ShardID(s))
		}
	}
	return pinned
}

// withAllPools undoes Source.Pools. It says what one run plans, and the next may plan the other pools.
func (s *Snapshot) withAllPools() *Snapshot {
	if len(s.otherPools) == 0 {
		return s
	}
	p := *s.Problem
	p.Shards = slices.Clone(p.Shards)
	for _, shard := range s.otherPools {
		p.Shards[shard].Pinned = false
	}
	return &Snapshot{Problem: &p, Origin: s.Origin, Assumptions: s.Assumptions}
}
