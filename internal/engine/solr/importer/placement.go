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
)

func (b *builder) zoneOf(node *solr.Node) string {
	return cmp.Or(b.GivenZones[node], node.Properties[zoneProperty], importing.None)
}

// followZones makes a rule of what Solr only prefers.
func (b *builder) followZones() {
	if !b.Varies(b.zoneOf) {
		if b.zoneOf(b.Nodes[0]) == importing.None {
			b.Assumptions.Add("zones were not checked, as no node has an " + zoneProperty + ", so a plan may put all replicas of a shard in one; --zone gives them")
		}
		return
	}
	b.SetZones(b.zoneOf)
	for _, node := range b.Nodes {
		if b.zoneOf(node) == importing.None {
			b.Notes.Add("these have no "+zoneProperty+", so they count as one more zone", node.Name)
		}
	}
}

// followHosts keeps a shard's replicas on different servers where several nodes run on one, if
// there are enough servers for that.
func (b *builder) followHosts() {
	var hosts []string
	for _, node := range b.Nodes {
		hosts = append(hosts, node.Host())
	}
	most := 1
	for _, shard := range b.cluster.Shards() {
		most = max(most, len(shard.Copies()))
	}
	if !b.SetHosts(hosts, most) && b.Varies((*solr.Node).Host) {
		b.Notes.Add("a shard has more replicas than there are hosts, so a plan may put several on one")
	}
}

// keepLeadersApart covers what the zone rule does not: it counts all replicas alike, and so could
// gather in one zone those that can lead, and leave only PULL replicas in the others.
func (b *builder) keepLeadersApart() {
	for s := range b.copies {
		c := &b.copies[s]
		pulls := len(slices.DeleteFunc(slices.Clone(c.shard.Replicas), func(r *solr.Replica) bool { return r.Type != solr.PULL }))
		home := b.Problem.Shards[s].Home
		if len(b.Problem.Zones) > 1 && c.Type != solr.PULL && pulls > 0 && len(c.shard.Replicas)-pulls > 1 && home != model.Unassigned {
			zone := b.zoneOf(b.Nodes[home])
			b.Require(model.ShardID(s), zoneProperty+"="+zone, func(n *solr.Node) bool { return b.zoneOf(n) == zone })
			b.Notes.Add("these have PULL replicas, so the replicas that can lead keep their zones", c.shard.Collection)
		}
	}
}

// affinity reports whether that plugin places replicas. One that a node's property names is not in CLUSTERSTATUS.
func (b *builder) affinity() bool {
	if class := b.cluster.Plugin.Class; class != "" {
		return strings.HasSuffix(class, "AffinityPlacementFactory")
	}
	return slices.ContainsFunc(b.Nodes, func(n *solr.Node) bool {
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
			b.Require(model.ShardID(s), nodeTypeProperty+"="+types, func(n *solr.Node) bool { return overlap(types, n.Properties[nodeTypeProperty]) })
		}
		b.Require(model.ShardID(s), replicaTypeProperty+"="+c.Type, func(n *solr.Node) bool {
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
	return cmp.Or(strings.Trim(node.Properties[nodeTypeProperty]+"/"+node.Properties[replicaTypeProperty], "/"), importing.None)
}

// findPools balances each kind of node by itself, with or without a plugin: whoever names hot and
// warm nodes does not want their replicas mixed.
func (b *builder) findPools() {
	if b.Varies(poolOf) {
		b.SetPools(poolOf, b.Qualifies)
		b.Notes.Add("each type of node is a pool, balanced by itself", b.Problem.Pools...)
	}
}
