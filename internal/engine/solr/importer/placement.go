package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/model"
)

// The system properties by which Solr's placement knows a node.
const (
	zoneProperty        = "availability_zone"
	nodeTypeProperty    = "node_type"
	replicaTypeProperty = "replica_type"
	none                = "(none)"
)

func (b *builder) varies(trait func(*solr.Node) string) bool {
	return slices.ContainsFunc(b.cluster.Nodes, func(n *solr.Node) bool { return trait(n) != trait(b.cluster.Nodes[0]) })
}

func zoneOf(node *solr.Node) string { return cmp.Or(node.Properties[zoneProperty], none) }

// followZones makes a rule of what Solr only prefers.
func (b *builder) followZones() {
	if p := b.problem; b.varies(zoneOf) {
		p.Zones = nil
		for m, node := range b.cluster.Nodes {
			p.Machines[m].Zone = model.ZoneID(importing.Intern(&p.Zones, zoneOf(node)))
			if zoneOf(node) == none {
				b.notes.Add("these have no "+zoneProperty+", so they count as one more zone", node.Name)
			}
		}
	}
}

// followHosts keeps a shard's replicas on different servers where several nodes run on one, if
// there are enough servers for that.
func (b *builder) followHosts() {
	hosts, most := map[string]bool{}, 1
	for _, node := range b.cluster.Nodes {
		hosts[node.Host()] = true
	}
	for _, shard := range b.cluster.Shards() {
		most = max(most, len(shard.Copies()))
	}
	switch {
	case len(hosts) == 1 || len(hosts) == len(b.cluster.Nodes):
	case len(hosts) < most:
		b.notes.Add("a shard has more replicas than there are hosts, so a plan may put several on one")
	default:
		for m, node := range b.cluster.Nodes {
			b.problem.Machines[m].Host = node.Host()
		}
	}
}

// require lets a copy go only to the nodes for which has is true.
func (b *builder) require(c *shardCopy, label string, has func(*solr.Node) bool) {
	if b.holders[label] == nil {
		for _, node := range b.cluster.Nodes {
			b.holders[label] = append(b.holders[label], has(node))
		}
	}
	if slices.Contains(b.holders[label], false) {
		c.requires = append(c.requires, label)
	}
}

// keepLeadersApart covers what the zone rule does not: it counts all replicas alike, and so could
// gather in one zone those that can lead, and leave only PULL replicas in the others.
func (b *builder) keepLeadersApart() {
	for s := range b.copies {
		c := &b.copies[s]
		pulls := len(slices.DeleteFunc(slices.Clone(c.shard.Replicas), func(r *solr.Replica) bool { return r.Type != solr.PULL }))
		home := b.problem.Shards[s].Home
		if len(b.problem.Zones) > 1 && c.Type != solr.PULL && pulls > 0 && len(c.shard.Replicas)-pulls > 1 && home != model.Unassigned {
			zone := zoneOf(b.cluster.Nodes[home])
			b.require(c, zoneProperty+"="+zone, func(n *solr.Node) bool { return zoneOf(n) == zone })
			b.notes.Add("these have PULL replicas, so the replicas that can lead keep their zones", c.shard.Collection)
		}
	}
}

// affinity reports whether that plugin places replicas. One that a node's property names is not in CLUSTERSTATUS.
func (b *builder) affinity() bool {
	if class := b.cluster.Plugin.Class; class != "" {
		return strings.HasSuffix(class, "AffinityPlacementFactory")
	}
	return slices.ContainsFunc(b.cluster.Nodes, func(n *solr.Node) bool {
		return strings.EqualFold(n.Properties["solr.placementplugin.default"], "affinity")
	})
}

// followAffinity follows the types of nodes and replicas, which only that plugin enforces.
func (b *builder) followAffinity() {
	if !b.affinity() {
		return
	}
	for s := range b.copies {
		c := &b.copies[s]
		if types := b.cluster.Plugin.Config.CollectionNodeType[c.shard.Collection]; types != "" {
			b.require(c, nodeTypeProperty+"="+types, func(n *solr.Node) bool { return overlap(types, n.Properties[nodeTypeProperty]) })
		}
		b.require(c, replicaTypeProperty+"="+c.Type, func(n *solr.Node) bool {
			return overlap(c.Type, strings.ToUpper(cmp.Or(n.Properties[replicaTypeProperty], c.Type)))
		})
	}
}

// overlap compares two lists that are separated by commas.
func overlap(x, y string) bool {
	items := func(list string) []string {
		return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	}
	return slices.ContainsFunc(items(x), func(item string) bool { return slices.Contains(items(y), item) })
}

func poolOf(node *solr.Node) string {
	return cmp.Or(strings.Trim(node.Properties[nodeTypeProperty]+"/"+node.Properties[replicaTypeProperty], "/"), none)
}

// findPools balances each kind of node by itself, with or without a plugin: whoever names hot and
// warm nodes does not want their replicas mixed. A replica belongs to the pool that it is in,
// unless no node that stays there may hold it.
func (b *builder) findPools() {
	p := b.problem
	if !b.varies(poolOf) {
		return
	}
	p.Pools = nil
	for m, node := range b.cluster.Nodes {
		p.Machines[m].Pool = model.PoolID(importing.Intern(&p.Pools, poolOf(node)))
	}
	b.notes.Add("each type of node is a pool, balanced by itself", p.Pools...)
	for s, c := range b.copies {
		shard := &p.Shards[s]
		if shard.Home != model.Unassigned {
			shard.Pool = p.Machines[shard.Home].Pool
		}
		var open []model.PoolID
		for m, machine := range p.Machines {
			if machine.Serving() && !slices.ContainsFunc(c.requires, func(label string) bool { return !b.holders[label][m] }) {
				open = append(open, machine.Pool)
			}
		}
		if len(open) > 0 && !slices.Contains(open, shard.Pool) && !shard.Pinned {
			shard.Pool = open[0]
		}
	}
}
