package cat

import (
	"cmp"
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

// reader is a cluster being put together.
type reader struct {
	source  Source
	cluster *api.Cluster
	nodes   map[string]*node   // those of _cat/allocation
	data    []*node            // those that hold data, by name
	holders map[string][]*node // per index, but for those that follow the nodes by themselves

	indexNames map[string]string
	// zone and tier are the attributes that were taken for those, or "".
	zone, tier string
}

// node has its name as its id, which the reroute API takes too.
type node struct {
	*api.Node
	number int // from 0
	row    row // of _cat/allocation
	stats  api.NodeStats
	copies int // once those in flight have landed
	listed int // copies; one in flight counts at both ends, as in _cat/allocation
}

func (r *reader) assume(format string, args ...any) {
	r.cluster.Assumptions = append(r.cluster.Assumptions, fmt.Sprintf(format, args...))
}

// Read describes the cluster, which has no UUID and no time. Any error is one of input.
func Read(source Source) (*api.Cluster, error) {
	r := &reader{source: source, nodes: map[string]*node{}, holders: map[string][]*node{}, indexNames: map[string]string{}, cluster: &api.Cluster{
		Settings: api.Settings{Defaults: api.Flat{}}, Indexes: map[string]*api.Index{}, Routing: &api.Routing{}, Stats: api.Stats{}, Partial: true,
	}}
	for _, step := range []func() error{r.readAllocation, r.readNodes, r.readAttributes, r.readShards, r.findZones, r.measureDisks, r.findTiers} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	r.findBalancer()
	r.assume("the cluster's settings were not checked, as _cat shows none: a plan assumes watermarks of 85%% and 90%%, " +
		"recoveries at the default speed, and no allocation filter, excluded node or limit of shards per node")
	for _, n := range r.data {
		r.cluster.Nodes = append(r.cluster.Nodes, n.Node)
		r.cluster.Stats[n.ID] = n.stats
	}
	return r.cluster, nil
}

func (r *reader) readAllocation() error {
	rows, err := readTable(r.source.Allocation, allocationSchema, "node")
	for _, row := range rows {
		name := row.cell("node")
		if name == "" || r.nodes[name] != nil {
			return row.errorf("the node name %q is blank or is listed twice; each node needs a name of its own", name)
		}
		member := &api.Node{ID: name, Name: name, Roles: []string{genericRole}, Attributes: map[string]string{}}
		setAddress(member, row)
		setRoles(member, row)
		r.nodes[name] = &node{Node: member, row: row, number: len(r.nodes)}
	}
	return err
}

// readNodes also settles which nodes hold data.
func (r *reader) readNodes() error {
	r.data = slices.SortedFunc(maps.Values(r.nodes), byName)
	if r.source.Nodes != "" {
		rows, err := readTable(r.source.Nodes, nodesSchema, "name")
		if err != nil {
			return err
		}
		for _, n := range r.data {
			at := slices.IndexFunc(rows, func(r row) bool { return r.cell("name") == n.Name })
			if at < 0 {
				return fmt.Errorf("%s lacks the node %q, which %s has; take both at the same time", r.source.Nodes, n.Name, r.source.Allocation)
			}
			n.describe(rows[at])
		}
	}
	r.data = slices.DeleteFunc(r.data, func(n *node) bool { return !n.HoldsData() })
	if len(r.data) == 0 {
		return fmt.Errorf("%s lists no data node", r.source.Allocation)
	}
	return nil
}

func byName(x, y *node) int { return x.Compare(y.Node) }

// describe takes a row of _cat/nodes. A cell that is blank, or too large to be true, stays unknown.
func (n *node) describe(from row) {
	n.Version = from.cell("version")
	setAddress(n.Node, from)
	setRoles(n.Node, from)
	n.stats.CPU, _ = strconv.ParseFloat(from.cell("cpu"), 64)
	n.stats.Heap, _ = parseBytes(from.cell("heap.max"))
	n.stats.Memory, _ = parseBytes(from.cell("ram.max"))
}

// leaveOutCaches finds OpenSearch's search and warm nodes, whose letters are those of Elasticsearch's
// content and warm nodes. What tells them apart is that their shards lie in a remote store, and so add
// up to far more than their disks have in use.
func (r *reader) leaveOutCaches() {
	caches := func(n *node) bool {
		used, err := parseSize(n.row.cell("disk.used"))
		tiers := strings.Join(n.Tiers(), "+")
		ambiguous := tiers == "data_content" || tiers == "data_warm" || tiers == "data_content+data_warm"
		return ambiguous && err == nil && n.stats.Stored > 2*used.most
	}
	// A cluster with no node of the role "data" is not an OpenSearch.
	if slices.ContainsFunc(r.data, isGeneric) {
		r.data = slices.DeleteFunc(r.data, caches)
	}
	if len(r.data) == len(r.nodes) {
		return
	}
	for index, nodes := range r.holders {
		r.holders[index] = slices.DeleteFunc(nodes, func(n *node) bool { return !slices.Contains(r.data, n) })
	}
	maps.DeleteFunc(r.holders, func(_ string, nodes []*node) bool { return len(nodes) == 0 })
}

// isGeneric reports whether the node has the role "data", which serves every tier.
func isGeneric(n *node) bool { return slices.Contains(n.Roles, genericRole) }

const genericRole = "data"

var roleOfLetter = map[rune]string{
	'd': genericRole, 'h': "data_hot", 'w': "data_warm", 'c': "data_cold", 'f': "data_frozen", 's': "data_content", 'm': "master",
}

// setAddress takes the first that a file has. A masked one, as Amazon's service prints, shows no common host.
func setAddress(node *api.Node, from row) {
	if node.IP == "" && !strings.ContainsAny(from.cell("ip"), "xX*") {
		node.IP, node.Host = from.cell("ip"), cmp.Or(node.Host, from.cell("host"))
	}
}

// setRoles prefers the full names, which only OpenSearch prints: its letters mean other roles.
func setRoles(node *api.Node, from row) {
	if names := from.cell("node.roles"); names != "" {
		node.Roles = strings.Split(names, ",")
	} else if letters := from.cell("node.role"); letters != "" {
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
		if node := r.nodes[row.cell("node")]; node != nil {
			node.Attributes[row.cell("attr")] = row.cell("value")
		}
	}
	return err
}
