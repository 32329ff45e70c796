package importer

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/model"
)

// defaultFreeGiB is what the affinity plugin keeps free unless it is told otherwise.
const defaultFreeGiB = 5

// measureDisks reserves what fills a disk besides the indexes. For planning that leaves out the
// transaction logs and old segments, which come and go, and must not make a node look smaller for good.
func (b *builder) measureDisks() {
	p, own := b.Problem, b.bytesHeld()
	volumes := make([]importing.Volume, len(b.Nodes))
	for m, node := range b.Nodes {
		stats := b.cluster.Stats[node.Name]
		volumes[m] = importing.Volume{Place: node.Host(), Total: stats.Total, Free: stats.Usable, Held: own[m]}
	}
	for m, sharers := range b.ShareDisks(volumes) {
		other := volumes[m].Total - volumes[m].Free
		for _, sharer := range sharers {
			other -= own[sharer]
		}
		p.Capacity.Row(m)[importing.Disk] = volumes[m].Total / int64(len(sharers))
		p.Reserved.Row(m)[importing.Disk] = max(0, other) / int64(len(sharers))
	}
}

// bytesHeld returns, per machine, the bytes on its disk that the problem's shards account for. The
// source of a move that planning has on its target is not among them, and so stays reserved.
func (b *builder) bytesHeld() []int64 {
	held := make([]int64, len(b.Machines))
	count := func(r *solr.Replica) {
		if core := b.cluster.Stats.Core(r); core != nil {
			held[b.Machines[r.Node]] += max(core.Size(), core.Downloaded)
			if b.planning {
				held[b.Machines[r.Node]] += core.Log + max(0, core.Index-core.Size())
			}
		}
	}
	for s, c := range b.copies {
		if b.Problem.Shards[s].Home == b.Home(c.Node) {
			count(c.Replica)
		}
		if c.Successor != nil {
			count(c.Successor)
		}
	}
	return held
}

// limitFill keeps free what the affinity plugin insists on. A fill limit takes the place of the
// planner's margin, so a plan gets it only where it is the stricter of the two.
func (b *builder) limitFill() {
	if b.cluster.Plugin.Class == "" && !b.affinity() {
		b.Assumptions.Add("no placement plugin is taken to be set, as the API does not show one in solr.xml; such a plugin may refuse some moves")
	}
	if !b.affinity() {
		return
	}
	p, free := b.Problem, int64(defaultFreeGiB)
	if given := b.cluster.Plugin.Config.MinimalFreeDiskGB; given != nil {
		free = *given
	}
	margin := constraints.NewLimits(p, model.Rules{Margin: b.planning})
	for m := range p.Machines {
		if limit := max(0, p.Usable(model.MachineID(m), importing.Disk)-free<<30); limit < margin.FillLimit.Row(m)[importing.Disk] {
			p.FillLimit.Row(m)[importing.Disk] = limit
			b.Notes.Add("filled no further than the placement plugin's minimalFreeDiskGB allows", p.Machines[m].ID)
		}
	}
}
