package opensearch

import (
	"maps"
	"slices"
	"strings"
)

// TierKey is the filter key that stands for Elasticsearch's data roles.
const TierKey = "_tier"

const (
	indexAllocationPrefix = "index.routing.allocation."
	tierPreferenceKey     = indexAllocationPrefix + "include._tier_preference"
)

// Clause lists values by node attribute.
type Clause map[string][]string

// Filter is a set of allocation filters, the cluster's or an index's.
type Filter struct {
	Require Clause // a node needs every value of every key
	Include Clause // a node needs any value of any key
	Exclude Clause // a node may have no value of any key
}

// Filter returns the filter on all shards.
func (c *Cluster) Filter() Filter { return c.readFilter(c.Settings.InForce(), AllocationPrefix) }

// IndexFilter returns an index's own filter, with the data tier that it prefers.
func (c *Cluster) IndexFilter(index *Index) Filter {
	filter := c.readFilter(index.Settings, indexAllocationPrefix)
	if preferred := index.Settings.List(tierPreferenceKey); len(preferred) > 0 && !c.IsOpenSearch() {
		// Only the first tier that has a node is allowed. If none has, neither has the first.
		first := slices.IndexFunc(preferred, func(tier string) bool {
			return slices.ContainsFunc(c.Nodes, func(n *Node) bool { return n.InTier(tier) })
		})
		filter.Require[TierKey] = append(filter.Require[TierKey], preferred[max(0, first)])
	}
	return filter
}

func (c *Cluster) readFilter(settings Flat, prefix string) Filter {
	read := func(kind string) Clause {
		clause := Clause{}
		for name := range settings {
			key, found := strings.CutPrefix(name, prefix+kind+".")
			ignored := name == tierPreferenceKey || key == TierKey && c.IsOpenSearch()
			if found && !ignored && settings.List(name) != nil {
				clause[key] = settings.List(name)
			}
		}
		return clause
	}
	return Filter{read("require"), read("include"), read("exclude")}
}

// count returns how many of the clause's values node has, and how many there are.
func (c Clause) count(node *Node) (matched, all int) {
	for key, values := range c {
		for _, value := range values {
			all++
			if node.Matches(key, value) {
				matched++
			}
		}
	}
	return matched, all
}

// Allows reports whether the filter lets a shard be on node.
func (f Filter) Allows(node *Node) bool {
	required, needed := f.Require.count(node)
	included, choices := f.Include.count(node)
	excluded, _ := f.Exclude.count(node)
	return required == needed && (included > 0 || choices == 0) && excluded == 0
}

// Keys lists the attributes that the filter names.
func (f Filter) Keys() []string {
	all := Clause{}
	for _, clause := range []Clause{f.Require, f.Include, f.Exclude} {
		maps.Copy(all, clause)
	}
	return slices.Sorted(maps.Keys(all))
}

// String is the same for equal filters, empty for none, and holds no comma.
func (f Filter) String() string {
	var terms []string
	for i, clause := range []Clause{f.Require, f.Include, f.Exclude} {
		for _, key := range slices.Sorted(maps.Keys(clause)) {
			terms = append(terms, [...]string{"require.", "include.", "exclude."}[i]+key+"="+strings.Join(clause[key], "|"))
		}
	}
	return strings.Join(terms, ";")
}
