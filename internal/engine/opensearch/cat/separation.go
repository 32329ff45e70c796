package cat

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// leastEvidence is how many indexes must span nodes of a set before its separation is no accident.
	leastEvidence = 5
	// mostInTransit is how many indexes two nodes of different tiers may share, as these change tier.
	mostInTransit = 2
)

// tiersByPlacement finds sets of nodes that share next to no index, which a balancer would not bring
// about unless told to. It names each after its first node, and returns nil if there are none.
func (r *reader) tiersByPlacement() map[*node]string {
	shared := map[*node][]int{} // indexes, by the other node's number
	for _, nodes := range r.holders {
		for _, n := range nodes {
			if shared[n] == nil {
				shared[n] = make([]int, len(r.nodes))
			}
			with := shared[n]
			for _, other := range nodes {
				with[other.number]++
			}
		}
	}
	for inTransit := range mostInTransit + 1 {
		tiers, evidence := map[*node]string{}, map[string]int{}
		var join func(n *node, tier string)
		join = func(n *node, tier string) {
			tiers[n] = tier
			for _, other := range r.data {
				if shared[n][other.number] > inTransit && tiers[other] == "" {
					join(other, tier)
				}
			}
		}
		for _, n := range r.data {
			if shared[n] != nil && tiers[n] == "" {
				join(n, "like-"+n.Name)
				evidence[tiers[n]] = 0
			}
		}
		for _, nodes := range r.holders {
			if tier := tiers[nodes[0]]; len(nodes) > 1 && !slices.ContainsFunc(nodes, func(n *node) bool { return tiers[n] != tier }) {
				evidence[tier]++
			}
		}
		if len(evidence) > 1 && slices.Min(slices.Collect(maps.Values(evidence))) >= leastEvidence*(1+inTransit) {
			r.forgetNewcomers(tiers)
			r.placeEmptyNodes(tiers)
			return tiers
		}
	}
	return nil
}

// forgetNewcomers takes the tier from the nodes that have just joined. They hold only the latest indexes,
// since a new index goes to the emptiest nodes. So may a hot tier, but that has disks of another size or
// is named for what it is.
func (r *reader) forgetNewcomers(tiers map[*node]string) {
	undated := func(index string) string { return digits.ReplaceAllString(index, "") }
	latest := map[string]string{}
	for index := range r.holders {
		latest[undated(index)] = max(latest[undated(index)], index)
	}
	established := map[string]bool{}
	for index, nodes := range r.holders {
		for _, n := range nodes {
			if index != latest[undated(index)] || undated(index) == index || strings.Contains(strings.ToLower(n.Name), "hot") {
				established[tiers[n]] = true
			}
		}
	}
	maps.DeleteFunc(tiers, func(n *node, tier string) bool {
		return !established[tier] && slices.ContainsFunc(r.data, func(other *node) bool {
			return established[tiers[other]] && diskDistance(n, other) == 0
		})
	})
}

var digits = regexp.MustCompile(`\d+`)

// diskDistance is by how many tenths the larger of two disks exceeds the smaller.
func diskDistance(x, y *node) int {
	a, b := x.stats.Total, y.stats.Total
	return int(10*float64(max(a, b))/float64(min(a, b))) - 10
}

// placeEmptyNodes gives each the tier of the node with the nearest size of disk, then the nearest name.
func (r *reader) placeEmptyNodes(tiers map[*node]string) {
	known := slices.SortedFunc(maps.Keys(tiers), byName)
	for _, n := range r.data {
		if tiers[n] != "" {
			continue
		}
		tiers[n] = tiers[slices.MinFunc(known, func(a, b *node) int {
			return cmp.Or(diskDistance(n, a)-diskDistance(n, b),
				levenshtein.ComputeDistance(a.Name, n.Name)-levenshtein.ComputeDistance(b.Name, n.Name))
		})]
	}
}
