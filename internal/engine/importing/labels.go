package importing

import (
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

// Label returns which machines have the label. The first call for a name decides.
func (b *Builder[N]) Label(name string, has func(N) bool) []bool {
	if b.holders[name] == nil {
		for _, node := range b.Nodes {
			b.holders[name] = append(b.holders[name], has(node))
		}
	}
	return b.holders[name]
}

// LabelsOf lists all the labels so far that machine m has.
func (b *Builder[N]) LabelsOf(m model.MachineID) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.holders)), func(name string) bool { return !b.holders[name][m] })
}

// Require lets a copy go only to the nodes for which has is true.
func (b *Builder[N]) Require(s model.ShardID, name string, has func(N) bool) {
	if slices.Contains(b.Label(name, has), false) {
		b.requires[s] = append(b.requires[s], name)
	}
}

// Qualifies reports whether machine m has every label that the copy requires.
func (b *Builder[N]) Qualifies(s model.ShardID, m model.MachineID) bool {
	return !slices.ContainsFunc(b.requires[s], func(name string) bool { return !b.holders[name][m] })
}

// writeLabels puts into the problem the labels that some shard requires. It leaves out one that only
// repeats the shard's pool, since that would bar a machine that the user adds to the pool.
func (b *Builder[N]) writeLabels() {
	p := b.Problem
	// A snapshot's lists are separated by commas, and an attribute's value may hold one.
	spell := strings.NewReplacer("%", "%25", ",", "%2C").Replace
	used, ids := map[string]bool{}, map[string]model.RequirementID{"": model.NoRequirement}
	narrows := map[string][]bool{} // per label and pool: some machine lacks it
	for name, holders := range b.holders {
		narrows[name] = make([]bool, len(p.Pools))
		for m, has := range holders {
			if !has {
				narrows[name][p.Machines[m].Pool] = true
			}
		}
	}
	for s := range p.Shards {
		var labels []string
		for _, name := range b.requires[s] {
			if narrows[name][p.Shards[s].Pool] {
				labels, used[name] = append(labels, spell(name)), true
			}
		}
		slices.Sort(labels)
		key := strings.Join(labels, ",")
		if _, known := ids[key]; !known {
			ids[key] = model.RequirementID(len(p.Requirements))
			p.Requirements = append(p.Requirements, labels)
		}
		p.Shards[s].Requires = ids[key]
	}
	for m := range p.Machines {
		for name := range used {
			if b.holders[name][m] {
				p.Machines[m].Labels = append(p.Machines[m].Labels, spell(name))
			}
		}
		slices.Sort(p.Machines[m].Labels)
	}
}
