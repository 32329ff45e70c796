package cat

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	api "github.com/sra/sra/internal/engine/opensearch"
)

const (
	// leastEvidence is how many indexes must span nodes of a set before its separation is no accident.
	leastEvidence = 5
	// mostInTransit is how many indexes two nodes of different tiers may share, as these change tier.
	mostInTransit = 2
)

// holders lists the data nodes that hold each index, but for those that follow the nodes by themselves.
func (r *reader) holders() map[string][]*api.Node {
	holders := map[string][]*api.Node{}
	for shard, copies := range r.cluster.Routing.Shards {
		for _, held := range copies {
			node := r.nodes[held.Destination()]
			if node != nil && node.HoldsData() && r.cluster.Indexes[shard.Index].Settings[api.AutoExpandKey] == "" && !slices.Contains(holders[shard.Index], node) {
				holders[shard.Index] = append(holders[shard.Index], node)
			}
		}
	}
	return holders
}

// tiersByPlacement finds sets of nodes that share next to no index, which a balancer would not bring
// about unless told to. It names each after its first node, and returns nil if there are none.
func (r *reader) tiersByPlacement(holders map[string][]*api.Node) map[*api.Node]string {
	shared := map[*api.Node]map[*api.Node]int{}
	for _, nodes := range holders {
		for _, node := range nodes {
			if shared[node] == nil {
				shared[node] = map[*api.Node]int{}
			}
			for _, other := range nodes {
				shared[node][other]++
			}
		}
	}
	for inTransit := range mostInTransit + 1 {
		tiers, evidence := map[*api.Node]string{}, map[string]int{}
		var join func(node *api.Node, tier string)
		join = func(node *api.Node, tier string) {
			tiers[node] = tier
			for other, indexes := range shared[node] {
				if indexes > inTransit && tiers[other] == "" {
					join(other, tier)
				}
			}
		}
		for _, node := range r.cluster.Nodes {
			if shared[node] != nil && tiers[node] == "" {
				join(node, "like-"+node.Name)
				evidence[tiers[node]] = 0
			}
		}
		for _, nodes := range holders {
			if tier := tiers[nodes[0]]; len(nodes) > 1 && !slices.ContainsFunc(nodes, func(n *api.Node) bool { return tiers[n] != tier }) {
				evidence[tier]++
			}
		}
		if len(evidence) > 1 && slices.Min(slices.Collect(maps.Values(evidence))) >= leastEvidence*(1+inTransit) {
			r.forgetNewcomers(tiers, holders)
			r.placeEmptyNodes(tiers)
			return tiers
		}
	}
	return nil
}

// forgetNewcomers takes the tier from the nodes that have just joined. They hold only the latest indexes,
// since a new index goes to the emptiest nodes. So may a hot tier, but that has disks of another size or
// is named for what it is.
func (r *reader) forgetNewcomers(tiers map[*api.Node]string, holders map[string][]*api.Node) {
	undated := func(index string) string { return digits.ReplaceAllString(index, "") }
	latest := map[string]string{}
	for index := range holders {
		latest[undated(index)] = max(latest[undated(index)], index)
	}
	established := map[string]bool{}
	for index, nodes := range holders {
		for _, node := range nodes {
			if index != latest[undated(index)] || undated(index) == index || strings.Contains(strings.ToLower(node.Name), "hot") {
				established[tiers[node]] = true
			}
		}
	}
	maps.DeleteFunc(tiers, func(node *api.Node, tier string) bool {
		return !established[tier] && slices.ContainsFunc(r.cluster.Nodes, func(other *api.Node) bool {
			return established[tiers[other]] && r.diskDistance(node, other) == 0
		})
	})
}

var digits = regexp.MustCompile(`\d+`)

// diskDistance is by how many tenths the larger of two disks exceeds the smaller.
func (r *reader) diskDistance(x, y *api.Node) int {
	a, b := r.cluster.Stats[x.ID].Total, r.cluster.Stats[y.ID].Total
	return int(10*float64(max(a, b))/float64(min(a, b))) - 10
}

// placeEmptyNodes gives each the tier of the node with the nearest size of disk, then the nearest name.
func (r *reader) placeEmptyNodes(tiers map[*api.Node]string) {
	known := slices.SortedFunc(maps.Keys(tiers), (*api.Node).Compare)
	for _, node := range r.cluster.Nodes {
		if tiers[node] != "" {
			continue
		}
		tiers[node] = tiers[slices.MinFunc(known, func(a, b *api.Node) int {
			return cmp.Or(r.diskDistance(node, a)-r.diskDistance(node, b),
				levenshtein.ComputeDistance(a.Name, node.Name)-levenshtein.ComputeDistance(b.Name, node.Name))
		})]
	}
}
