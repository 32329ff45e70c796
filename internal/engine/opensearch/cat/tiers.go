package cat

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
)

// tierNames are those that clusters usually give that attribute, the likeliest first.
var tierNames = []string{"tier", "data_tier", "box_type", "temp", "temperature", "data", "data_type", "node_type", "type"}

// findTiers keeps each index on the kinds of node that hold it now, as its own filter is not known.
func (r *reader) findTiers() error {
	names, err := r.candidates("--tier-attribute", r.source.TierAttribute, tierNames)
	if err != nil {
		return err
	}
	uniform := slices.ContainsFunc(tierNames, func(name string) bool { return !r.values(name)[""] })
	attribute := cmp.Or(append(names, "tier")...)
	byRole := len(names) == 0 && r.setTiers(attribute, func(n *node) string { return strings.Join(n.Tiers(), "+") })
	if len(names) == 0 && !byRole {
		if uniform { // every n says that it is of the same tier
			return nil
		}
		found := r.tiersByPlacement()
		if !r.setTiers(attribute, func(n *node) string { return found[n] }) {
			if r.source.Nodes == "" || r.source.Attributes == "" {
				r.assume("tiers were not checked, so any index may go to any node; --nodes and --attributes give them")
			}
			return nil
		}
		r.assume("the indexes keep to separate sets of nodes, so each set is taken for a tier; --tier-attribute would tell for sure")
	}
	r.tier = attribute
	for _, n := range r.data {
		n.Attributes[attribute] = cmp.Or(n.Attributes[attribute], importing.None)
	}
	heir, guessed := "", false
	if byRole {
		heir = r.heirOfGenericNodes()
	}
	for index, nodes := range r.holders {
		tiers := map[string]bool{}
		for _, n := range nodes {
			tiers[n.Attributes[attribute]] = true
		}
		if heir != "" {
			tiers[genericRole] = true
			if len(tiers) == 1 {
				tiers[heir], guessed = true, true
			}
		}
		r.cluster.Indexes[index].Settings["index.routing.allocation.include."+attribute] = strings.Join(slices.Sorted(maps.Keys(tiers)), ",")
	}
	if guessed {
		r.assume("an index that is only on nodes of the role data is taken to be free to go to those of %s", heir)
	}
	return nil
}

// setTiers reports whether the nodes differ in their tier.
func (r *reader) setTiers(attribute string, tier func(*node) string) bool {
	for _, n := range r.data {
		n.Attributes[attribute] = tier(n)
	}
	return len(r.values(attribute)) > 1
}

// heirOfGenericNodes is for a cluster in which some nodes have the role "data", which serves every tier.
// An index that only they hold shows no tier of its own. It is taken to be of the hot one, where new indexes
// go, or else of the one with which those nodes share the most indexes. With no such tier the result is "".
func (r *reader) heirOfGenericNodes() string {
	if !slices.ContainsFunc(r.data, isGeneric) {
		return ""
	}
	shared := map[string]int{}
	for _, nodes := range r.holders {
		for _, n := range nodes {
			if !isGeneric(n) && slices.ContainsFunc(nodes, isGeneric) {
				shared[n.Attributes[r.tier]]++
			}
		}
	}
	heir := ""
	for _, n := range r.data {
		tier := n.Attributes[r.tier]
		if slices.Contains(n.Roles, "data_hot") {
			return tier
		}
		if shared[tier] > shared[heir] {
			heir = tier
		}
	}
	return heir
}
