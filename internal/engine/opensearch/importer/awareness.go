package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

const awarenessKey = api.AllocationPrefix + "awareness.attributes"

// awareness spreads a shard's copies over the values of a node attribute.
type awareness struct {
	attribute string
	// values counts as the cluster does: those of all data nodes, even empty or excluded ones,
	// together with the forced values.
	values int32
}

// limit returns the most copies of a shard that may share a value.
func (a awareness) limit(group []shardCopy) int32 {
	copies := int32(len(group))
	if group[0].index.everywhere {
		return copies
	}
	return constraints.EvenShare(copies, max(1, a.values))
}

// awareness lists the attributes, the coarsest first. One with a single value, such as the region of
// Elastic Cloud, limits nothing and is left out.
func (b *builder) awareness() []awareness {
	var all []awareness
	for _, attribute := range b.settings.List(awarenessKey) {
		values := b.settings.List(api.AllocationPrefix + "awareness.force." + attribute + ".values")
		for _, node := range b.Nodes {
			if value, has := node.Attributes[attribute]; has {
				values = append(values, value)
			}
		}
		slices.Sort(values)
		if count := len(slices.Compact(values)); count > 1 {
			all = append(all, awareness{attribute, int32(count)})
		}
	}
	slices.SortStableFunc(all, func(x, y awareness) int { return cmp.Compare(x.values, y.values) })
	return all
}

// followAwareness makes the coarsest attribute the zone.
func (b *builder) followAwareness() {
	p, all := b.Problem, b.awareness()
	if len(all) == 0 {
		return
	}
	b.SetZones(func(node *api.Node) string { return cmp.Or(node.Attributes[all[0].attribute], importing.None) })
	for _, group := range b.groups {
		p.Groups[p.Shards[group[0].id].Group].MaxPerZone = all[0].limit(group)
	}
}

// confineByAwareness covers what the zone rule does not: further attributes, and that the cluster
// refuses a move even within a zone while that holds too many.
func (b *builder) confineByAwareness() {
	all := b.awareness()
	for i, a := range all {
		nested := b.within(b.attribute(a.attribute), b.attribute(all[0].attribute))
		apart := b.within(b.attribute(a.attribute), b.host) // so no two copies can come to share a value
		for _, group := range b.groups {
			switch limit := a.limit(group); {
			case int(limit) >= len(group):
			case i == 0:
				b.evictSurplus(group, a)
			case apart:
			case !nested || limit < all[0].limit(group):
				b.keepValues(group, a)
			}
		}
	}
}

// trait is something that nodes can have in common, or "" for a node that has it with no other.
type trait func(model.MachineID) string

func (b *builder) attribute(name string) trait {
	return func(m model.MachineID) string { return b.Nodes[m].Attributes[name] }
}

func (b *builder) host(m model.MachineID) string { return b.Problem.Machines[m].Host }

// within reports whether nodes that have the inner trait in common always have the outer one in common too.
func (b *builder) within(inner, outer trait) bool {
	outerOf := map[string]string{}
	for m := range model.MachineID(len(b.Nodes)) {
		if known, seen := outerOf[inner(m)]; seen && inner(m) != "" && (known == "" || known != outer(m)) {
			return false
		}
		outerOf[inner(m)] = outer(m)
	}
	return true
}

// sharing returns a copy's value, how many of the group have it, and how many of those come first.
func (b *builder) sharing(group []shardCopy, position int, attribute string) (value string, all, earlier int32) {
	valueOf := func(c *shardCopy) string {
		if home := b.Problem.Shards[c.id].Home; home != model.Unassigned {
			return b.Nodes[home].Attributes[attribute]
		}
		return ""
	}
	value = valueOf(&group[position])
	for i := range group {
		if value != "" && valueOf(&group[i]) == value {
			all++
			if i < position {
				earlier++
			}
		}
	}
	return value, all, earlier
}

func (b *builder) evictSurplus(group []shardCopy, a awareness) {
	for i := range group {
		switch value, all, earlier := b.sharing(group, i, a.attribute); {
		case all <= a.limit(group):
		case earlier < a.limit(group):
			b.Pin(group[i].id, "their zone holds too many copies, and the others must leave first")
		default:
			group[i].evicted = true
			b.Require(group[i].id, a.attribute+"!="+value, func(n *api.Node) bool { return n.Attributes[a.attribute] != value })
		}
	}
}

func (b *builder) keepValues(group []shardCopy, a awareness) {
	b.confined = true
	b.Notes.Add(fmt.Sprintf("a snapshot has one kind of zone, so copies keep their value of %q", a.attribute), group[0].index.name)
	for i := range group {
		if value, all, _ := b.sharing(group, i, a.attribute); all == 0 || all > a.limit(group) {
			b.Pin(group[i].id, fmt.Sprintf("they need another value of %q", a.attribute))
		} else {
			b.Require(group[i].id, a.attribute+"="+value, func(n *api.Node) bool { return n.Attributes[a.attribute] == value })
		}
	}
}
