package importer

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/model"
)

const (
	// defaultFreeGiB is what the affinity plugin keeps free unless it is told otherwise.
	defaultFreeGiB = 5
	// Nodes of one host have the same disk if their free space differs by no more than this share of it.
	sameDisk = 1e-3
)

// measureDisks reserves what fills a disk besides the indexes. For planning that leaves out the
// transaction logs and old segments, which come and go, and must not make a node look smaller for good.
func (b *builder) measureDisks() {
	type volume struct {
		host  string
		total int64
	}
	p, own, alike := b.Problem, b.bytesHeld(), map[volume][]int{}
	for m, node := range b.Nodes {
		key := volume{node.Host(), b.cluster.Stats[node.Name].Total}
		alike[key] = append(alike[key], m)
	}
	for m, node := range b.Nodes {
		stats := b.cluster.Stats[node.Name]
		held, sharers := own[m], int64(1)
		if others := alike[volume{node.Host(), stats.Total}]; b.shareDisk(others, own) {
			held, sharers = 0, int64(len(others))
			for _, other := range others {
				held += own[other]
			}
			b.Notes.Add("these share a disk, so each counts as having an equal part of it", node.Name)
		}
		p.Capacity.Row(m)[importing.Disk] = stats.Total / sharers
		p.Reserved.Row(m)[importing.Disk] = max(0, stats.Total-stats.Usable-held) / sharers
	}
}

// shareDisk tells one disk from several of one size: the nodes see the same free space, and what is
// in use has room for the replicas of them all.
func (b *builder) shareDisk(machines []int, own []int64) bool {
	var free []int64
	var held, total int64
	for _, m := range machines {
		stats := b.cluster.Stats[b.Nodes[m].Name]
		free, held, total = append(free, stats.Usable), held+own[m], stats.Total
	}
	slack := int64(sameDisk * float64(total))
	return len(machines) > 1 && held > 0 && slices.Max(free)-slices.Min(free) <= slack && held <= total-slices.Min(free)+min(slack, held/4)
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
