package cat

import (
	"cmp"
	"slices"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// findBalancer tells from the placement what the cluster's balancer does. If like nodes are far from even
// by its measure, it is off, and evening them out would be much copying for nothing.
func (r *reader) findBalancer() {
	weights := api.DefaultWeights()
	inCopies := func(n *node) float64 {
		return float64(n.copies) + weights.Of(n.stats.Stored+n.stats.ForecastGrowth, n.stats.ForecastWriteLoad)/weights.PerCopy
	}
	switch {
	case r.weighsBytes() && r.even(slices.DeleteFunc(slices.Clone(r.data), isFull), inCopies):
		weights.Set(r.cluster.Settings.Defaults)
		r.assume("the cluster is taken to be Elasticsearch 8.6 or later, with its balancer on and at its default weights")
	case !r.even(r.data, func(n *node) float64 { return float64(n.copies) }):
		r.cluster.Settings.Defaults["cluster.routing.rebalance.enable"] = "none"
		r.assume("like nodes differ in their numbers of shards, so the cluster's balancer is taken to be off")
	}
}

// weighsBytes reports whether a column or a version shows Elasticsearch 8.6 or later.
func (r *reader) weighsBytes() bool {
	n := r.data[0]
	return n.row.cell("disk.indices.forecast") != "" || api.CompareVersions(n.Version, "8.6") >= 0
}

// even reports whether like nodes are within a copy and a twentieth of each other. It leaves out the
// nodes that have just joined: those are far behind two or more others, and their disks are far emptier.
func (r *reader) even(among []*node, copies func(*node) float64) bool {
	alike := map[[2]string][]*node{}
	for _, n := range among {
		kind := [2]string{n.Attributes[r.tier], n.Attributes[r.zone]}
		alike[kind] = append(alike[kind], n)
	}
	for _, nodes := range alike {
		var all, settled []float64
		heaviest := slices.MaxFunc(nodes, func(x, y *node) int { return cmp.Compare(copies(x), copies(y)) })
		most, fill := copies(heaviest), heaviest.fill()
		for _, n := range nodes {
			own := copies(n)
			if own > 0 {
				all = append(all, own)
			}
			if own >= farBehind*most || n.fill() >= farBehind*fill {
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

// isFull reports whether a node is so near its low watermark that the balancer may have had to leave it light.
func isFull(n *node) bool { return 5*n.stats.Available < n.stats.Total }

const farBehind = 0.75

func (n *node) fill() float64 { return float64(n.stats.Stored) / float64(n.stats.Total) }
