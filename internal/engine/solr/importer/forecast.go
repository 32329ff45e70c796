package importer

import (
	"slices"

	"github.com/sra/sra/internal/engine/series"
	"github.com/sra/sra/model"
)

// forecast takes each collection for an index. Those of a time-routed alias have their times in their names.
func (b *builder) forecast() {
	var collections []series.Index
	for s, name := range b.IndexOf {
		if s == 0 || name != b.IndexOf[s-1] {
			collections = append(collections, series.Index{Name: name})
		}
		last := &collections[len(collections)-1]
		last.Copies = append(last.Copies, model.ShardID(s))
	}
	if series.Forecast(b.Problem, collections, b.Origin.Taken, &b.Assumptions) {
		b.keepCounts()
	}
}

// keepCounts lets no node's count of cores get more uneven than it is, since Solr gives the next collection
// to the nodes with the fewest. While nodes are exchanged or replicas lack one, the counts must be free.
func (b *builder) keepCounts() {
	p := b.Problem
	if slices.ContainsFunc(p.Machines, func(m model.Machine) bool { return !m.Serving() }) {
		return
	}
	held, cores, nodes := make([]int32, len(p.Machines)), make([]int32, len(p.Pools)), make([]int32, len(p.Pools))
	for _, shard := range p.Shards {
		if shard.Home == model.Unassigned || p.Machines[shard.Home].Pool != shard.Pool {
			return
		}
		held[shard.Home]++
		cores[shard.Pool]++
	}
	for _, machine := range p.Machines {
		nodes[machine.Pool]++
	}
	for m := range p.Machines {
		pool := p.Machines[m].Pool
		least := cores[pool] / nodes[pool]
		p.Machines[m].Count = model.CountRange{Least: min(held[m], least), Most: max(held[m], least+1)}
	}
}
