package fakesolr

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// Cluster is an http.Handler. Time passes only when its whole state is read: a copy then gets half
// way, a queued command runs, and a shard without a leader elects one. Lock it while it serves.
type Cluster struct {
	sync.Mutex
	Version  string
	Nodes    []*Node
	Replicas []*Replica
	Plugin   map[string]any    // the placement plugin, or nil
	Created  map[string]int64  // by collection
	Inactive map[string]bool   // by group
	Stalled  map[string]bool   // by collection: its copies do not advance
	Barred   map[string]string // by collection: a node that the placement plugin rules out
	Locked   bool              // no command runs, as during a backup
	// Before, unless it is nil, may fail a request by returning a status.
	Before func(*http.Request) int

	Added, Elections int
	Harm             []string // what a careful client never causes

	tasks map[string]*task
	queue []*task
	names int
}

// Node is a Solr process with its disk.
type Node struct {
	Name         string
	Version      string // if it is not the cluster's
	Flags        []string
	Disk, Other  int64
	Killed, Gone bool // Gone is no longer listed as live
	NoData       bool
	Hung         bool // a deletion of its cores fails
	Refuses      bool // by the placement plugin
}

// Replica is a core.
type Replica struct {
	Collection, Shard, Name, Node string
	Type, State                   string
	Leader, Unsized               bool
	Bytes, Copied, Log            int64
	Merged                        int64 // old segments that are still on disk
	Properties                    map[string]string
	// Each request counts as 2 ms. Inner has the searches from other cores.
	Searches, Inner, Updates int64
}

// New returns a cluster of empty nodes.
func New(version string, disk int64, nodes ...string) *Cluster {
	c := &Cluster{Version: version, Created: map[string]int64{}, Inactive: map[string]bool{}, Stalled: map[string]bool{}, Barred: map[string]string{}, tasks: map[string]*task{}}
	for _, name := range nodes {
		c.Nodes = append(c.Nodes, &Node{Name: name, Disk: disk})
	}
	return c
}

// Node returns nil for an unknown name.
func (c *Cluster) Node(name string) *Node {
	if i := slices.IndexFunc(c.Nodes, func(n *Node) bool { return n.Name == name }); i >= 0 {
		return c.Nodes[i]
	}
	return nil
}

// Stop kills a node, once the commands that Solr has taken have run, and takes it off the live ones.
func (c *Cluster) Stop(name string) {
	c.runQueue()
	c.Node(name).Killed, c.Node(name).Gone = true, true
}

// Add creates a shard with an NRT replica on each node, and the leader on the first.
func (c *Cluster) Add(collection, shard string, bytes int64, nodes ...string) (replicas []*Replica) {
	if c.Created[collection] == 0 {
		c.Created[collection] = 1_700_000_000_000 + int64(c.names)
	}
	for i, node := range nodes {
		r := c.newReplica(collection, shard, node)
		r.State, r.Leader, r.Bytes, r.Copied = "active", i == 0, bytes, bytes
		replicas = append(replicas, r)
	}
	return replicas
}

func (c *Cluster) newReplica(collection, shard, node string) *Replica {
	c.names++
	r := &Replica{Collection: collection, Shard: shard, Name: fmt.Sprint("core_node", c.names), Node: node, Type: "NRT", Properties: map[string]string{}}
	c.Replicas = append(c.Replicas, r)
	return r
}

func (r *Replica) core() string { return r.Collection + "_" + r.Shard + "_" + r.Name }

// Of lists a shard's replicas, the oldest first.
func (c *Cluster) Of(collection, shard string) []*Replica {
	return slices.DeleteFunc(slices.Clone(c.Replicas), func(r *Replica) bool { return r.Collection != collection || r.Shard != shard })
}

func (c *Cluster) serves(r *Replica) bool { return r.State == "active" && !c.Node(r.Node).Killed }

func (c *Cluster) free(node *Node) int64 {
	free := node.Disk - node.Other
	for _, r := range c.Replicas {
		if r.Node == node.Name {
			free -= r.Copied + r.Log + r.Merged
		}
	}
	return max(0, free)
}

func (c *Cluster) tick() {
	for _, r := range c.Replicas {
		shard := c.Of(r.Collection, r.Shard)
		led := slices.ContainsFunc(shard, func(other *Replica) bool { return other.Leader && c.serves(other) })
		switch node := c.Node(r.Node); {
		case !led && c.serves(r) && r.Type != "PULL":
			for _, other := range shard {
				other.Leader = other == r
			}
		case !led || r.State != "recovering" || node.Killed || c.Stalled[r.Collection]:
		case r.Copied == r.Bytes:
			r.State = "active"
		default:
			r.Copied += min((r.Bytes+1)/2, r.Bytes-r.Copied, c.free(node))
		}
	}
	c.runQueue()
}
