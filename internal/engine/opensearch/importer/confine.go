package importer

import (
	"slices"

	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// followFilters gives each distinct filter, with its data tier, a label of its own.
func (b *builder) followFilters() {
	for _, ix := range b.indexes {
		if ix.places == len(b.Nodes) {
			continue
		}
		allows := ix.Allows
		for _, s := range ix.copies {
			if home := b.Problem.Shards[s].Home; !b.copies[s].stranded {
				b.Require(s, ix.label, allows)
				b.copies[s].evicted = home != model.Unassigned && !ix.allowed[home]
			}
		}
	}
}

// findStranded marks the copies of the shards whose filter the cluster is content to leave unmet. Before
// a shrink, a filter names one node, and one copy of each shard goes there. In the same way, surplus
// copies stay where they are once each node of a small tier has one.
func (b *builder) findStranded() {
	for _, group := range b.groups {
		ix, inside := group[0].index, 0
		for _, c := range group {
			if home := b.Problem.Shards[c.id].Home; home != model.Unassigned && ix.allowed[home] {
				inside++
			}
		}
		shrinking := ix.places == 1 && (ix.Require["_id"] != nil || ix.Require["_name"] != nil)
		full := inside > 0 && inside == ix.places && inside < len(group) && ix.places < len(b.Nodes)
		for i := range group {
			group[i].stranded = shrinking || full
		}
	}
}

// confineByVersion keeps every copy from going to a node older than its primary's, whatever the
// order of the moves. So a primary keeps its version, unless no other node can offer it; then all
// the shard's copies go only to the newest.
func (b *builder) confineByVersion() {
	nodes := b.Nodes
	newest := slices.MaxFunc(nodes, func(x, y *api.Node) int { return api.CompareVersions(x.Version, y.Version) }).Version
	if !slices.ContainsFunc(nodes, func(n *api.Node) bool { return n.Version != newest }) {
		return
	}
	b.confined = true
	b.Notes.Add("the nodes run several versions, so a primary keeps its version and no replica goes to an older one")
	receivers := map[string]int{}
	for m, node := range nodes {
		if b.Problem.Machines[m].State == model.Active {
			receivers[node.Version]++
		}
	}
	for _, group := range b.groups {
		version := newest
		if home := b.Problem.Shards[group[0].id].Home; home != model.Unassigned {
			others := receivers[nodes[home].Version]
			if b.Problem.Machines[home].State == model.Active {
				others--
			}
			if others > 0 {
				version = nodes[home].Version
			}
		}
		b.Require(group[0].id, "version="+version, func(n *api.Node) bool { return n.Version == version })
		for i := 1; i < len(group); i++ {
			b.Require(group[i].id, "version>="+version, func(n *api.Node) bool { return api.CompareVersions(n.Version, version) >= 0 })
		}
	}
}

// pin holds the copies that the cluster would not move now, or by rules that a snapshot lacks.
func (b *builder) pin() {
	for s := range b.copies {
		if reason := b.pinReason(&b.copies[s]); reason != "" {
			b.Pin(model.ShardID(s), reason)
		}
	}
}

func (b *builder) pinReason(c *shardCopy) string {
	copies, settings := c.siblings, c.index.Settings
	const primaryLimit = "routing.allocation.total_primary_shards_per_node"
	switch {
	case c.index.everywhere:
		return "the cluster keeps a copy on every node by itself"
	case c.stranded:
		return "their filter allows too few nodes to move them, as before a shrink"
	case b.cordoned(b.Problem.Shards[c.id].Home):
		return "their node is left as it is"
	case b.oneHost():
		return "same_shard.host is set and all nodes share one host"
	case copies.InFlight():
		return "the shard has a copy in flight; import again once it has landed"
	case !copies.Primary().Active():
		return "the shard has no primary"
	case c.State == api.Unassigned && (c.Lack.Delayed || c.Lack.Failures > 0):
		return "the cluster has failed to place them, or is waiting for their node"
	case c.State != api.Unassigned && c.size == 0:
		return "no node reports their size"
	case settings["index.store.type"] == "remote_snapshot" || settings["index.store.snapshot.partial"] == "true":
		return "they are a cache of a snapshot"
	case c.Primary && (b.settings.Number("cluster."+primaryLimit) > 0 || settings.Number("index."+primaryLimit) > 0):
		return "a snapshot cannot express total_primary_shards_per_node"
	case b.settings.Number(api.AllocationPrefix+"load_awareness.provisioned_capacity") > 0:
		return "a snapshot cannot express load_awareness"
	}
	return ""
}

func (b *builder) cordoned(m model.MachineID) bool {
	return m != model.Unassigned && b.Problem.Machines[m].State == model.Cordon
}
