package cat

import (
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	api "github.com/sra/sra/internal/engine/opensearch"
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
	for _, n := range r.data {
		values[n.Attributes[attribute]] = true
	}
	return values
}

// findZones turns awareness on for an attribute, unless the placement shows that the cluster has not.
func (r *reader) findZones() error {
	names, err := r.candidates("--zone-attribute", r.source.ZoneAttribute, api.ZoneAttributes)
	for _, name := range names {
		if r.source.ZoneAttribute != "" || r.spreadOver(name) {
			r.cluster.Settings.Defaults[api.AllocationPrefix+"awareness.attributes"] = name
			r.zone = name
			r.assume("the attribute %q is taken for the zone", name)
			return nil
		}
	}
	const unchecked = "zones were not checked, so a plan may put all copies of a shard in one; "
	switch {
	case len(names) > 0:
		r.assume(unchecked+"replicas are not spread over the attribute %q now, but --zone-attribute insists on it", names[0])
	case r.source.Attributes != "":
		r.assume(unchecked + "if a node attribute gives them, name it with --zone-attribute")
	default:
		r.assume(unchecked + "give the output of _cat/nodeattrs with --attributes")
	}
	return err
}

func (r *reader) spreadOver(attribute string) bool {
	zones, zoneOf := r.values(attribute), map[string]string{}
	for _, n := range r.data {
		zoneOf[n.ID] = n.Attributes[attribute]
	}
	var seen []string
	for _, copies := range r.cluster.Routing.Shards {
		seen = seen[:0]
		for _, held := range copies {
			if zone := zoneOf[held.Destination()]; zone != "" && len(copies) < len(r.data) {
				seen = append(seen, zone)
			}
		}
		slices.Sort(seen)
		limit := int(constraints.EvenShare(int32(len(copies)), int32(len(zones))))
		for i := limit; i < len(seen); i++ {
			if seen[i] == seen[i-limit] {
				return false
			}
		}
	}
	return !zones[""]
}
