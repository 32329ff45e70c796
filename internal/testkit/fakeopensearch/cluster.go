package fakeopensearch

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
)

// Node is a data node. Its id is its name after "id-".
type Node struct {
	Name        string
	Version     string
	Attributes  map[string]string
	Disk, Other int64  // bytes in all, and those that no shard uses
	Shutdown    string // what Elasticsearch's shutdown API has marked it for
	Manager     bool   // eligible
}

// Copy is a copy of a shard. Nodes go by name; an unassigned copy has none.
type Copy struct {
	Index        string
	Shard        int
	Primary      bool
	Node, Target string
	Bytes        int64
	Lack         string // why it is unassigned
	home         string // the stopped node that has its files
	looks        int    // since it set out
}

// Cluster serves the APIs that sra uses. A move lands at the second look at the routing table.
// While it serves, touch its fields only in Before or under its lock.
type Cluster struct {
	sync.Mutex
	UUID                            string
	Nodes                           []*Node
	Copies                          []*Copy
	IndexSettings                   map[string]map[string]string
	Persistent, Transient, Defaults map[string]string
	// Before sees each request first. A status other than 0 answers in the cluster's place.
	Before func(*http.Request) (status int)
	// Frozen keeps moves from landing, and Stalled those of an index.
	Frozen  bool
	Stalled map[string]bool
	// Arrays marks the settings that were given as JSON arrays, which OpenSearch stores and ignores.
	Arrays map[string]bool
	// BackedUp marks the indexes whose primaries a snapshot is reading.
	BackedUp map[string]bool
	// Elastic makes it Elasticsearch, which builds its filter from the keys that last changed.
	Elastic   bool
	forgotten map[string]bool // exclusions that are listed, but no longer in force

	// Reserved lists the settings that only a file may change.
	Reserved []string
	// Recovering is the manager after a restart, when it shows no index and no setting.
	Recovering bool
	stopped    []*Node

	Sent    []Copy   // as each was when its move began
	Refused []string // the deciders that refused a move or its trial
	DryRuns int
	Writes  int // moves, and changes to a setting
}

// New returns a cluster of nodes with disks of that size.
func New(disk int64, names ...string) *Cluster {
	c := &Cluster{UUID: "uuid-1", IndexSettings: map[string]map[string]string{}, Persistent: map[string]string{}, Transient: map[string]string{}}
	c.Arrays, c.BackedUp, c.Stalled = map[string]bool{}, map[string]bool{}, map[string]bool{}
	c.Defaults = map[string]string{"cluster.routing.rebalance.enable": "all"}
	for _, name := range names {
		c.Nodes = append(c.Nodes, &Node{Name: name, Version: "3.5.0", Attributes: map[string]string{}, Disk: disk})
	}
	return c
}

// Add gives an index one more shard, with a copy on each node and the primary on the first.
func (c *Cluster) Add(index string, bytes int64, nodes ...string) {
	shard := 0
	for _, held := range c.Copies {
		if held.Index == index {
			shard = max(shard, held.Shard+1)
		}
	}
	if c.IndexSettings[index] == nil {
		c.IndexSettings[index] = map[string]string{}
	}
	for i, node := range nodes {
		c.Copies = append(c.Copies, &Copy{Index: index, Shard: shard, Primary: i == 0, Node: node, Bytes: bytes, Lack: "INDEX_CREATED"})
	}
}

// Node returns the node of that name, or nil.
func (c *Cluster) Node(name string) *Node {
	if i := slices.IndexFunc(c.Nodes, func(n *Node) bool { return n.Name == name }); i >= 0 {
		return c.Nodes[i]
	}
	return nil
}

// Find returns the copy of a shard that is on node, or nil.
func (c *Cluster) Find(index string, shard int, node string) *Copy {
	if i := slices.IndexFunc(c.Copies, func(x *Copy) bool { return x.Index == index && x.Shard == shard && x.Node == node }); i >= 0 {
		return c.Copies[i]
	}
	return nil
}

// Stop removes a node: its copies are lost, and the moves to it are given up.
func (c *Cluster) Stop(name string) {
	c.stopped = append(c.stopped, c.Node(name))
	c.Nodes = slices.DeleteFunc(c.Nodes, func(n *Node) bool { return n.Name == name })
	for _, held := range c.Copies {
		if held.Target == name {
			held.Target = ""
		}
		if held.Node == name {
			held.Node, held.Target, held.Lack, held.home = "", "", "NODE_LEFT", name
		}
	}
}

// Rejoin brings the stopped nodes back, and has them recover their copies.
func (c *Cluster) Rejoin() {
	c.Nodes, c.stopped = append(c.Nodes, c.stopped...), nil
	for _, held := range c.Copies {
		if held.Node == "" && held.home != "" {
			held.Target, held.home, held.looks = held.home, "", 0
		}
	}
}

// Land ends every move in flight.
func (c *Cluster) Land() {
	for _, held := range c.Copies {
		held.Node, held.Target = held.destination(), ""
	}
}

// Used returns the bytes in use on a node, leaving and arriving copies included.
func (c *Cluster) Used(name string) int64 {
	used := c.Node(name).Other
	for _, held := range c.Copies {
		if held.Node == name || held.Target == name {
			used += held.Bytes
		}
	}
	return used
}

// Count returns how many copies of an index, or of all if that is "", are bound for a node.
func (c *Cluster) Count(name, index string) (count int) {
	for _, held := range c.Copies {
		if held.destination() == name && (index == "" || held.Index == index) {
			count++
		}
	}
	return count
}

func (x *Copy) destination() string { return cmp.Or(x.Target, x.Node) }

func (c *Cluster) setting(key string) string { return cmp.Or(c.Transient[key], c.Persistent[key]) }
