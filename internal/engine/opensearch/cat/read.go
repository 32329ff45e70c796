package cat

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// Source names the files, of which the last two may be "".
type Source struct {
	Shards, Allocation, Nodes, Attributes string
	// ZoneAttribute and TierAttribute name node attributes. "" tries the usual names.
	ZoneAttribute, TierAttribute string
}

// reader is a cluster being put together. A node's id is its name, which the reroute API takes too.
type reader struct {
	source  Source
	cluster *api.Cluster
	nodes   map[string]*api.Node // those of _cat/allocation
	disks   map[string]row
	// zone and tier are the attributes that were taken for those, or "".
	zone, tier string
}

func (r *reader) assume(format string, args ...any) {
	r.cluster.Assumptions = append(r.cluster.Assumptions, fmt.Sprintf(format, args...))
}

// Read describes the cluster, which has no UUID and no time. Any error is one of input.
func Read(source Source) (*api.Cluster, error) {
	r := &reader{source: source, nodes: map[string]*api.Node{}, disks: map[string]row{}, cluster: &api.Cluster{
		Settings: api.Settings{Defaults: api.Flat{}}, Indexes: map[string]*api.Index{},
		Routing: &api.Routing{Shards: map[api.Shard]api.Copies{}}, Stats: api.Stats{}, Partial: true,
	}}
	steps := []func() error{r.readAllocation, r.readNodes, r.readAttributes, r.readShards, r.leaveOutCaches, r.findZones, r.assumeDefaults, r.measureDisks, r.findTiers, r.findBalancer}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r.cluster, nil
}

func (r *reader) assumeDefaults() error {
	r.assume("the cluster's settings were not checked, as _cat shows none: a plan assumes watermarks of 85%% and 90%%, " +
		"recoveries at the default speed, and no allocation filter, excluded node or limit of shards per node")
	return nil
}

func (r *reader) readAllocation() error {
	rows, err := readTable(r.source.Allocation, allocationSchema, "node")
	for _, row := range rows {
		name := row.cells["node"]
		if name == "" || r.nodes[name] != nil {
			return row.errorf("the node name %q is blank or is listed twice; each node needs a name of its own", name)
		}
		node := &api.Node{ID: name, Name: name, IP: row.cells["ip"], Host: row.cells["host"], Roles: []string{genericRole}, Attributes: map[string]string{}}
		setRoles(node, row)
		r.nodes[name], r.disks[name], r.cluster.Stats[name] = node, row, api.NodeStats{Copies: map[api.Shard]api.CopyStats{}}
	}
	return err
}

// readNodes also settles which nodes hold data.
func (r *reader) readNodes() error {
	if r.source.Nodes != "" {
		rows, err := readTable(r.source.Nodes, nodesSchema, "name")
		if err != nil {
			return err
		}
		listed := map[string]row{}
		for _, row := range rows {
			listed[row.cells["name"]] = row
		}
		for _, name := range slices.Sorted(maps.Keys(r.nodes)) {
			row, known := listed[name]
			if !known {
				return fmt.Errorf("%s lacks the node %q, which %s has; take both at the same time", r.source.Nodes, name, r.source.Allocation)
			}
			r.nodes[name].Version = row.cells["version"]
			setRoles(r.nodes[name], row)
			// A cell that is blank, or too large to be true, stays unknown.
			stats := r.cluster.Stats[name]
			stats.CPU, _ = strconv.ParseFloat(row.cells["cpu"], 64)
			heap, _ := parseSize(row.cells["heap.max"])
			memory, _ := parseSize(row.cells["ram.max"])
			stats.Heap, stats.Memory = heap.least, memory.least
			r.cluster.Stats[name] = stats
		}
	}
	r.cluster.Nodes = slices.DeleteFunc(slices.SortedFunc(maps.Values(r.nodes), (*api.Node).Compare), func(n *api.Node) bool { return !n.HoldsData() })
	if len(r.cluster.Nodes) == 0 {
		return fmt.Errorf("%s lists no data node", r.source.Allocation)
	}
	return nil
}

// leaveOutCaches finds OpenSearch's search and warm nodes, whose letters are those of Elasticsearch's
// content and warm nodes. What tells them apart is that their shards lie in a remote store, and so add
// up to far more than their disks have in use.
func (r *reader) leaveOutCaches() error {
	caches := func(node *api.Node) bool {
		used, err := parseSize(r.disks[node.ID].cells["disk.used"])
		tiers := strings.Join(node.Tiers(), "+")
		ambiguous := tiers == "data_content" || tiers == "data_warm" || tiers == "data_content+data_warm"
		return ambiguous && err == nil && r.cluster.Stats[node.ID].Stored() > 2*used.most
	}
	// A cluster with no node of the role "data" is not an OpenSearch.
	if slices.ContainsFunc(r.cluster.Nodes, isGeneric) {
		for _, node := range r.cluster.Nodes {
			if caches(node) {
				node.Roles = nil
			}
		}
		r.cluster.Nodes = slices.DeleteFunc(r.cluster.Nodes, func(n *api.Node) bool { return !n.HoldsData() })
	}
	return nil
}

// isGeneric reports whether the node has the role "data", which serves every tier.
func isGeneric(node *api.Node) bool { return slices.Contains(node.Roles, genericRole) }

const genericRole = "data"

var roleOfLetter = map[rune]string{
	'd': genericRole, 'h': "data_hot", 'w': "data_warm", 'c': "data_cold", 'f': "data_frozen", 's': "data_content", 'm': "master",
}

// setRoles prefers the full names, which only OpenSearch prints: its letters mean other roles.
func setRoles(node *api.Node, from row) {
	if names := from.cells["node.roles"]; names != "" {
		node.Roles = strings.Split(names, ",")
	} else if letters := from.cells["node.role"]; letters != "" {
		node.Roles = nil
		for _, letter := range letters {
			// The role "data" covers every tier.
			if role := roleOfLetter[letter]; role != "" && (!strings.HasPrefix(role, "data_") || !strings.Contains(letters, "d")) {
				node.Roles = append(node.Roles, role)
			}
		}
	}
}

func (r *reader) readAttributes() error {
	if r.source.Attributes == "" {
		return nil
	}
	rows, err := readTable(r.source.Attributes, attributesSchema, "node", "attr", "value")
	for _, row := range rows {
		if node := r.nodes[row.cells["node"]]; node != nil {
			node.Attributes[row.cells["attr"]] = row.cells["value"]
		}
	}
	return err
}
