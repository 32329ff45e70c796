package importer

import (
	"fmt"

	"github.com/docker/go-units"

	"github.com/sra/sra/datasets"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// busyCPU is the percentage from which a node has no room for more work.
const busyCPU = 90

// noteUnweighed tells of what the cluster shows about its nodes, and a plan takes no account of.
func (b *builder) noteUnweighed() {
	p := b.Problem
	largestHeap := map[model.PoolID]int64{}
	for m, node := range b.Nodes {
		pool := p.Machines[m].Pool
		largestHeap[pool] = max(largestHeap[pool], b.cluster.Stats[node.ID].Heap)
	}
	for m, node := range b.Nodes {
		machine, stats := &p.Machines[m], b.cluster.Stats[node.ID]
		if machine.State == model.Drain {
			continue
		}
		if stats.CPU >= busyCPU && b.cluster.Earlier == nil {
			b.Assumptions.Add(datasets.LoadUnchecked+", so without --load a plan may add to nodes whose CPU is already busy", fmt.Sprintf("%s (%.0f%%)", machine.ID, stats.CPU))
		}
		if stats.Heap > 0 && 2*stats.Heap <= largestHeap[machine.Pool] {
			b.Assumptions.Add("heap was not checked, so a plan fills nodes that have at most half the heap of their peers like the rest",
				fmt.Sprintf("%s (%s)", machine.ID, units.CustomSize("%.3g %s", float64(stats.Heap), 1024, []string{"B", "KiB", "MiB", "GiB", "TiB"})))
		}
	}
	for _, name := range api.ZoneAttributes {
		if len(p.Zones) == 1 && !b.cluster.Partial && b.Varies(poolBy(name)) {
			b.Assumptions.Add(fmt.Sprintf("zones were not checked, as the cluster is not set to be aware of its nodes' attribute %q, "+
				"so a plan may put all copies of a shard in one", name))
			break
		}
	}
}
