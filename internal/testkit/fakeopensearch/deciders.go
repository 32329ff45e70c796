package fakeopensearch

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const allocation = "cluster.routing.allocation."

// RefusingDecider returns the name of a decider that refuses to move the copy to the node, or "".
func (c *Cluster) RefusingDecider(moving *Copy, to *Node) string {
	var others []*Copy
	primary := moving
	for _, held := range c.Copies {
		if held != moving && held.Index == moving.Index && held.Shard == moving.Shard {
			others = append(others, held)
			if held.Primary {
				primary = held
			}
		}
	}
	over := func(limit string, count int) bool {
		most, err := strconv.Atoi(limit)
		return err == nil && count >= most
	}
	switch {
	case moving.Target != "":
		return "move_allocation_command"
	case moving.Node == to.Name || slices.ContainsFunc(others, func(x *Copy) bool { return x.Node == to.Name || x.Target == to.Name }):
		return "same_shard"
	case to.Shutdown == "REMOVE":
		return "node_shutdown"
	case !c.filtersAllow(moving.Index, to):
		return "filter"
	case !c.awarenessAllows(others, to):
		return "awareness"
	case over(c.setting(allocation+"total_shards_per_node"), c.Count(to.Name, "")),
		over(c.IndexSettings[moving.Index]["index.routing.allocation.total_shards_per_node"], c.Count(to.Name, moving.Index)):
		return "shards_limit"
	case primary.Node != "" && to.Version < c.Node(primary.Node).Version:
		return "node_version"
	case 100*c.Used(to.Name) > 85*to.Disk || 100*(c.Used(to.Name)+moving.Bytes) > 90*to.Disk:
		return "disk_threshold"
	}
	return ""
}

// filtersAllow knows exclusion by name or id, and an index's required attributes and excluded name.
func (c *Cluster) filtersAllow(index string, node *Node) bool {
	for key, value := range c.IndexSettings[index] {
		if attribute, found := strings.CutPrefix(key, "index.routing.allocation.require."); found && node.Attributes[attribute] != value {
			return false
		}
	}
	return !c.Excludes(node.Name) && c.IndexSettings[index]["index.routing.allocation.exclude._name"] != node.Name
}

// Excludes reports whether the cluster's own filter keeps shards off a node.
func (c *Cluster) Excludes(name string) bool {
	lists := func(key, value string) bool {
		return !c.Arrays[key] && !c.forgotten[key] && slices.Contains(strings.Split(c.setting(key), ","), value)
	}
	return lists(allocation+"exclude._id", id(name)) || lists(allocation+"exclude._name", name)
}

func (c *Cluster) awarenessAllows(others []*Copy, to *Node) bool {
	for attribute := range strings.FieldsFuncSeq(c.setting(allocation+"awareness.attributes"), func(r rune) bool { return r == ',' }) {
		values, sharing := map[string]bool{}, 1
		for _, node := range c.Nodes {
			values[node.Attributes[attribute]] = true
		}
		for _, other := range others {
			if node := c.Node(other.destination()); node != nil && node.Attributes[attribute] == to.Attributes[attribute] {
				sharing++
			}
		}
		if sharing > (len(others)+len(values))/len(values) {
			return false
		}
	}
	return true
}

// Balance places the unassigned copies and runs the built-in balancer until it rests. It returns
// how many copies the balancer moved. Elasticsearch's may weigh bytes too, and then wants a
// difference that is larger by the index's largest shard.
func (c *Cluster) Balance() (moved int) {
	perByte, _ := strconv.ParseFloat(c.setting(allocation+"balance.disk_usage"), 64) // 0 if it is unset
	weight := func(node, index string) float64 {
		return 0.45*float64(c.Count(node, "")) + 0.55*float64(c.Count(node, index)) + perByte*float64(c.Used(node)-c.Node(node).Other)
	}
	threshold := map[string]float64{}
	for _, held := range c.Copies {
		threshold[held.Index] = max(threshold[held.Index], 1.001+perByte*float64(held.Bytes))
	}
	lightest := func(held *Copy) (best string) {
		for _, node := range c.Nodes {
			if (best == "" || weight(node.Name, held.Index) < weight(best, held.Index)) && c.RefusingDecider(held, node) == "" {
				best = node.Name
			}
		}
		return best
	}
	for _, held := range c.Copies {
		if held.Node == "" {
			held.Node = lightest(held)
		}
	}
	for before := -1; moved > before; {
		before = moved
		for _, held := range c.Copies {
			if to := lightest(held); to != "" && held.Node != "" && weight(held.Node, held.Index)-weight(to, held.Index) > threshold[held.Index] {
				held.Node = to
				moved++
			}
		}
	}
	return moved
}

// Settings returns a copy of the two layers, to compare with another.
func (c *Cluster) Settings() [2]map[string]string {
	return [2]map[string]string{maps.Clone(c.Persistent), maps.Clone(c.Transient)}
}
