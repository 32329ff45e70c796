package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// followFilters gives each distinct filter, with its data tier, a label of its own.
func (b *builder) followFilters() {
	for _, ix := range b.indexes {
		name := ix.filter.String()
		for _, s := range ix.copies {
			home := b.Problem.Shards[s].Home
			b.Require(s, name, ix.filter.Allows)
			b.copies[s].evicted = home != model.Unassigned && !ix.allowed[home]
		}
	}
}

// confineByVersion keeps every copy from going to a node older than its primary's, whatever the
// order of the moves. So a primary keeps its version, unless no other node can offer it; then all
// the shard's copies go only to the newest.
func (b *builder) confineByVersion() {
	nodes := b.Nodes
	newest := slices.MaxFunc(nodes, func(x, y *api.Node) int { return compareVersions(x.Version, y.Version) }).Version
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
			b.Require(group[i].id, "version>="+version, func(n *api.Node) bool { return compareVersions(n.Version, version) >= 0 })
		}
	}
}

func compareVersions(x, y string) int {
	numbers := func(version string) (parts []int) {
		release, _, _ := strings.Cut(version, "-")
		for part := range strings.SplitSeq(release, ".") {
			number, _ := strconv.Atoi(part)
			parts = append(parts, number)
		}
		return parts
	}
	return slices.Compare(numbers(x), numbers(y))
}

// followHosts follows same_shard.host, under which even the moving copy bars its own host.
func (b *builder) followHosts() {
	if b.settings[api.AllocationPrefix+"same_shard.host"] == "true" {
		for m, node := range b.Nodes {
			b.Problem.Machines[m].Host = cmp.Or(node.IP, node.Host)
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
	copies, settings := b.cluster.Routing.Shards[c.shard], c.index.Settings
	const primaryLimit = "routing.allocation.total_primary_shards_per_node"
	switch {
	case c.index.everywhere:
		return "the cluster keeps a copy on every node by itself"
	case b.oneHost():
		return "same_shard.host is set and all nodes share one host"
	case copies.InFlight():
		return "the shard has a copy in flight; import again once it has landed"
	case !copies.Primary().Active():
		return "the shard has no primary"
	case c.State == api.Unassigned && (c.Lack.Delayed || c.Lack.Failures > 0):
		return "the cluster has failed to place them, or is waiting for their node"
	case c.State != api.Unassigned && b.cluster.Size(c.shard, c.Copy) == 0:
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

func (b *builder) oneHost() bool {
	machines := b.Problem.Machines
	return machines[0].Host != "" && !slices.ContainsFunc(machines, func(m model.Machine) bool { return m.Host != machines[0].Host })
}
