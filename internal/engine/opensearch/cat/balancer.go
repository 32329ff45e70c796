package cat

import (
	"cmp"
	"slices"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// findBalancer tells from the placement what the cluster's balancer does. If like nodes are far from even
// by its measure, it is off, and evening them out would be much copying for nothing.
func (r *reader) findBalancer() error {
	counts := map[string]float64{}
	for _, copies := range r.cluster.Routing.Shards {
		for _, held := range copies {
			counts[held.Destination()]++
		}
	}
	weights := api.DefaultWeights()
	inCopies := func(node *api.Node) float64 {
		stats := r.cluster.Stats[node.ID]
		return counts[node.ID] + weights.Of(stats.Stored()+stats.ForecastGrowth, stats.ForecastWriteLoad)/api.CopyWeight
	}
	switch {
	case r.weighsBytes() && r.even(inCopies):
		weights.Set(r.cluster.Settings.Defaults)
		r.assume("the cluster is taken to be Elasticsearch 8.6 or later, with its balancer on and at its default weights")
	case !r.even(func(node *api.Node) float64 { return counts[node.ID] }):
		r.cluster.Settings.Defaults["cluster.routing.rebalance.enable"] = "none"
		r.assume("like nodes differ in their numbers of shards, so the cluster's balancer is taken to be off")
	}
	return nil
}

// weighsBytes reports whether a column or a version shows Elasticsearch 8.6 or later.
func (r *reader) weighsBytes() bool {
	node := r.cluster.Nodes[0]
	return r.disks[node.ID].cells["disk.indices.forecast"] != "" || api.CompareVersions(node.Version, "8.6") >= 0
}

// even reports whether like nodes are within a copy and a twentieth of each other. It leaves out the
// nodes that have just joined: those are far behind two or more others, and their disks are far emptier.
func (r *reader) even(copies func(*api.Node) float64) bool {
	alike := map[[2]string][]*api.Node{}
	for _, node := range r.cluster.Nodes {
		kind := [2]string{node.Attributes[r.tier], node.Attributes[r.zone]}
		alike[kind] = append(alike[kind], node)
	}
	for _, nodes := range alike {
		var all, settled []float64
		heaviest := slices.MaxFunc(nodes, func(x, y *api.Node) int { return cmp.Compare(copies(x), copies(y)) })
		most, fill := copies(heaviest), r.fill(heaviest)
		for _, node := range nodes {
			own := copies(node)
			if own > 0 {
				all = append(all, own)
			}
			if own >= farBehind*most || r.fill(node) >= farBehind*fill {
				settled = append(settled, own)
			}
		}
		if len(settled) < 2 {
			settled = append(all, most)
		}
		if most-slices.Min(settled) > 1+most/20 {
			return false
		}
	}
	return true
}

const farBehind = 0.75

func (r *reader) fill(node *api.Node) float64 {
	stats := r.cluster.Stats[node.ID]
	return float64(stats.Stored()) / float64(stats.Total)
}
