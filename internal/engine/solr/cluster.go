package solr

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sra/sra/internal/engine/rest"
)

const systemPath = "/solr/admin/info/system"

// Cluster is all that an import reads.
type Cluster struct {
	*State
	Nodes          []*Node // the live ones that take replicas or hold some, by name
	Stats, Earlier Stats   // Earlier is nil without a sample of load
}

// Node is a live node.
type Node struct {
	Name       string // HOST:PORT_solr
	Version    string
	ZooKeeper  string // the address
	Processors int64
	Properties map[string]string // its -D flags
	Data       bool              // its roles let it take replicas
}

// Host returns the part of the name before the port.
func (n *Node) Host() string {
	host, _, _ := net.SplitHostPort(n.Name)
	return host
}

// RunsZooKeeper reports whether the cloud's state lives in this process.
func (n *Node) RunsZooKeeper() bool {
	_, runs := n.Properties["zkRun"]
	return runs || n.Properties["solr.zookeeper.server.enabled"] == "true"
}

// mayHoldData reads the roles that the node was started with. A list that leaves out "data" turns it off.
func (n *Node) mayHoldData() bool {
	roles := n.Properties["solr.node.roles"]
	return roles == "" || strings.Contains(roles, "data:on")
}

type system struct {
	ZKHost string
	Lucene struct {
		Version string `json:"solr-spec-version"`
	}
	JVM struct {
		Processors int64
		JMX        struct{ CommandLineArgs []string }
	}
}

// Read reads the cluster. With a sample, it also reads the counters of load that long before.
func (c *Client) Read(ctx context.Context, sample time.Duration) (cluster *Cluster, err error) {
	cluster = &Cluster{}
	if sample > 0 {
		cluster, err = c.read(ctx, true)
		if err != nil {
			return nil, err
		}
		if err := rest.Sleep(ctx, sample); err != nil {
			return nil, err
		}
	}
	earlier := cluster.Stats
	cluster, err = c.read(ctx, sample > 0)
	if err == nil {
		cluster.Earlier = earlier
	}
	return cluster, err
}

func (c *Client) read(ctx context.Context, withLoad bool) (*Cluster, error) {
	state, err := c.State(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.learnVersion(ctx); err != nil {
		return nil, err
	}
	var roles struct {
		Roles struct{ Data struct{ Off []string } } `json:"node-roles"`
	}
	var systems map[string]json.RawMessage
	// A cloud without the v2 API answers 404. The nodes' own flags then tell their roles.
	err = c.get(ctx, "/api/cluster/node-roles", &roles)
	if err != nil && !refused(err, http.StatusNotFound, "") {
		return nil, err
	}
	if err := c.get(ctx, systemPath+"?nodes=all", &systems); err != nil {
		return nil, err
	}
	cluster, holds, names := &Cluster{State: state}, map[string]bool{}, []string{}
	for _, shard := range state.Shards() {
		for _, r := range shard.Replicas {
			holds[r.Node] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(state.Live)) {
		node := parseNode(name, systems[name])
		node.Data = !slices.Contains(roles.Roles.Data.Off, name) && node.mayHoldData()
		if node.Data || holds[name] {
			cluster.Nodes, names = append(cluster.Nodes, node), append(names, name)
		}
	}
	cluster.Stats, err = c.stats(ctx, names, withLoad)
	if err != nil {
		return nil, err
	}
	for _, node := range cluster.Nodes {
		if node.Version == "" || cluster.Stats[node.Name] == nil {
			return nil, fmt.Errorf("node %q is listed as live, but did not report its version and its disk; it may have just died, so try again in a minute", node.Name)
		}
	}
	return cluster, nil
}

// parseNode leaves the version empty if the node did not answer.
func parseNode(name string, reply json.RawMessage) *Node {
	var s system
	_ = json.Unmarshal(reply, &s)
	node := &Node{Name: name, Version: s.Lucene.Version, ZooKeeper: s.ZKHost, Processors: s.JVM.Processors, Properties: map[string]string{}}
	for _, argument := range s.JVM.JMX.CommandLineArgs {
		if property, is := strings.CutPrefix(argument, "-D"); is {
			key, value, _ := strings.Cut(property, "=")
			node.Properties[key] = value
		}
	}
	return node
}

func (c *Client) learnVersion(ctx context.Context) error {
	if c.major > 0 {
		return nil
	}
	var s system
	if err := c.get(ctx, systemPath, &s); err != nil {
		return err
	}
	text, _, _ := strings.Cut(s.Lucene.Version, ".")
	major, _ := strconv.Atoi(text)
	if major < 9 {
		return fmt.Errorf("the cluster runs Solr %q, and sra needs 9 or later", s.Lucene.Version)
	}
	c.major = major
	return nil
}
