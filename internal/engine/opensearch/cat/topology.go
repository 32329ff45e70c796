package cat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	api "github.com/sra/sra/internal/engine/opensearch"
)

// The names that clusters usually give these attributes, the likeliest first.
var (
	zoneNames = []string{"zone", "availability_zone", "aws_availability_zone", "logical_availability_zone", "az", "zone_id", "dc", "datacenter", "rack", "rack_id"}
	tierNames = []string{"tier", "data_tier", "box_type", "temp", "temperature", "data", "data_type", "node_type", "type"}
)

// candidates returns the attribute that a flag names, or else the usual ones in which the nodes differ.
func (r *reader) candidates(flag, given string, usual []string) ([]string, error) {
	if given == "" {
		return slices.DeleteFunc(slices.Clone(usual), func(name string) bool { return len(r.values(name)) < 2 }), nil
	}
	if values := r.values(given); len(values) == 1 && values[""] {
		return nil, fmt.Errorf("%s is %q, which no data node has; give the reply to GET _cat/nodeattrs with --attributes", flag, given)
	}
	return []string{given}, nil
}

func (r *reader) values(attribute string) map[string]bool {
	values := map[string]bool{}
	for _, node := range r.cluster.Nodes {
		values[node.Attributes[attribute]] = true
	}
	return values
}

// findZones turns awareness on for an attribute, unless the placement shows that the cluster has not.
func (r *reader) findZones() error {
	names, err := r.candidates("--zone-attribute", r.source.ZoneAttribute, zoneNames)
	for _, name := range names {
		if r.source.ZoneAttribute != "" || r.spreadOver(name) {
			r.cluster.Settings.Defaults[api.AllocationPrefix+"awareness.attributes"] = name
			r.zone = name
			r.assume("the attribute %q is taken for the zone", name)
			return nil
		}
		r.assume("replicas are not spread over the attribute %q now, so it is not taken for the zone; --zone-attribute insists", name)
	}
	if len(names) == 0 {
		r.assume("no zones are known, so a plan may put all copies of a shard in one; --attributes and --zone-attribute give them")
	}
	return err
}

func (r *reader) spreadOver(attribute string) bool {
	zones := r.values(attribute)
	for _, copies := range r.cluster.Routing.Shards {
		inZone := map[string]int32{}
		for _, held := range copies {
			if node := r.nodes[held.Destination()]; node != nil {
				zone := node.Attributes[attribute]
				inZone[zone]++
				if len(copies) < len(r.cluster.Nodes) && inZone[zone] > constraints.EvenShare(int32(len(copies)), int32(len(zones))) {
					return false
				}
			}
		}
	}
	return !zones[""]
}

// findTiers keeps each index on the kinds of node that hold it now, as its own filter is not known.
func (r *reader) findTiers() error {
	names, err := r.candidates("--tier-attribute", r.source.TierAttribute, tierNames)
	if err != nil {
		return err
	}
	attribute := cmp.Or(append(names, "tier")...)
	if len(names) == 0 && !r.setTiers(attribute, func(n *api.Node) string { return strings.Join(n.Tiers(), "+") }) {
		if found := r.tiersByPlacement(); !r.setTiers(attribute, func(n *api.Node) string { return found[n] }) {
			r.assume("no tiers are known, so any index may go to any node; --nodes, --attributes and --tier-attribute give them")
			return nil
		}
		r.assume("the indexes keep to separate sets of nodes, so each set is taken for a tier; --nodes or --attributes would tell for sure")
	}
	r.tier = attribute
	for _, node := range r.cluster.Nodes {
		node.Attributes[attribute] = cmp.Or(node.Attributes[attribute], "(none)")
	}
	for index, nodes := range r.holders() {
		tiers := map[string]bool{}
		for _, node := range nodes {
			tiers[node.Attributes[attribute]] = true
		}
		r.cluster.Indexes[index].Settings["index.routing.allocation.include."+attribute] = strings.Join(slices.Sorted(maps.Keys(tiers)), ",")
	}
	return nil
}

// setTiers reports whether the nodes differ in their tier.
func (r *reader) setTiers(attribute string, tier func(*api.Node) string) bool {
	for _, node := range r.cluster.Nodes {
		node.Attributes[attribute] = tier(node)
	}
	return len(r.values(attribute)) > 1
}

// findBalancer takes counts that are far from even, among like nodes, for a balancer that is off or
// that weighs sizes. Evening them out would then be much copying for nothing.
func (r *reader) findBalancer() error {
	counts := map[string]int{}
	for _, copies := range r.cluster.Routing.Shards {
		for _, held := range copies {
			counts[held.Destination()]++
		}
	}
	alike := map[[2]string][]int{}
	for _, node := range r.cluster.Nodes {
		if count := counts[node.ID]; count > 0 { // an empty node may have just joined
			kind := [2]string{node.Attributes[r.tier], node.Attributes[r.zone]}
			alike[kind] = append(alike[kind], count)
		}
	}
	for _, counts := range alike {
		if least, most := slices.Min(counts), slices.Max(counts); most-least > 1+most/20 {
			r.cluster.Settings.Defaults["cluster.routing.rebalance.enable"] = "none"
			r.assume("like nodes differ in their numbers of shards, so the cluster's balancer is taken to be off")
			break
		}
	}
	return nil
}
