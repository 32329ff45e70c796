package opensearch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Identity tells one cluster from another.
type Identity struct {
	UUID    string `json:"cluster_uuid"`
	Name    string `json:"cluster_name"`
	Version struct {
		Distribution string `json:"distribution,omitempty"` // only OpenSearch sets it
		Number       string `json:"number"`
	} `json:"version"`
}

// IsOpenSearch is false for Elasticsearch.
func (i *Identity) IsOpenSearch() bool { return i.Version.Distribution == "opensearch" }

// Cluster is what the replies say.
type Cluster struct {
	Identity
	Settings Settings
	Nodes    []*Node // the data nodes, by name
	Indexes  map[string]*Index
	Routing  *Routing
	Stats    Stats
	Earlier  Stats // nil without a first sample
	// ManagerRead says that Settings.Defaults have the manager's file, and not that of the node that answered.
	ManagerRead bool
	// Partial says that the source lacks the settings, the time and maybe some sizes, as _cat does.
	Partial bool
	// Assumptions say what stands in for the facts that the source lacks.
	Assumptions []string
}

// AutoExpandKey is the setting by which an index has as many replicas as there are nodes for them.
const AutoExpandKey = "index.auto_expand_replicas"

// Index is an index's metadata.
type Index struct {
	State     string
	Settings  Flat
	Aliases   []string
	RolledFor map[string]Rollover `json:"rollover_info"` // by the alias or data stream that has moved on from it
	// Elasticsearch forecasts these for each copy of a data stream's write index. They are 0 otherwise.
	ShardSizeForecast int64   `json:"shard_size_forecast"`
	WriteLoadForecast float64 `json:"write_load_forecast"`

	ILM       struct{ Phase string }
	Departure *Departure `json:"-"` // nil without a lifecycle policy that tells
}

// Read fetches and parses the cluster as it is now, without what only an import needs.
func (c *Client) Read(ctx context.Context) (*Cluster, error) {
	replies := Replies{}
	err := c.fetchRequired(ctx, replies)
	if err != nil {
		return nil, err
	}
	cluster, err := replies.Parse()
	if err == nil {
		c.server = cluster.Identity
	}
	return cluster, err
}

// Parse reads the replies, and checks that they belong together.
func (r Replies) Parse() (*Cluster, error) {
	var (
		c     Cluster
		nodes struct{ Nodes map[string]*Node }
		state struct {
			routingReply
			UUID     string `json:"cluster_uuid"`
			Manager  string `json:"master_node"`
			Metadata struct {
				Indices   map[string]*Index
				Shutdowns struct{ Nodes map[string]shutdown } `json:"node_shutdown"`
				lifecycles
			}
		}
		stats, earlier statsReply
		indexStats     indexStatsReply
	)
	files := r.names()
	err := errors.Join(r.decode(files.root, &c.Identity), r.decode(files.nodes, &nodes), r.decode(files.settings, &c.Settings),
		r.decode(files.state, &state), r.decode(files.stats, &stats))
	if r[EarlierFile] != nil {
		err = errors.Join(err, r.decode(EarlierFile, &earlier))
		c.Earlier = earlier.stats()
	}
	if r[indexStatsFile] != nil {
		err = errors.Join(err, r.decode(indexStatsFile, &indexStats))
	}
	switch {
	case err != nil:
		return nil, err
	case c.UUID == "" || c.UUID == "_na_":
		return nil, fmt.Errorf("%s names no cluster: the server is another product, or has not formed a cluster yet", files.root)
	case state.UUID != c.UUID:
		return nil, fmt.Errorf("%s is of the cluster %q, and %s of %q", files.root, c.UUID, files.state, state.UUID)
	case len(c.Settings.Defaults) == 0:
		return nil, fmt.Errorf("%s has no defaults; ask with include_defaults=true", files.settings)
	}
	c.Indexes, c.Routing, c.Stats = state.Metadata.Indices, state.routing(), stats.stats()
	indexStats.addTo(c.Stats)
	c.Stats.joinSizes(c.Routing)
	maps.DeleteFunc(nodes.Nodes, func(_ string, node *Node) bool { return node == nil })
	for id, node := range nodes.Nodes {
		node.ID = id
		node.markShutdown(state.Metadata.Shutdowns.Nodes)
		if node.HoldsData() {
			c.Nodes = append(c.Nodes, node)
		}
	}
	slices.SortFunc(c.Nodes, (*Node).Compare)
	c.readPolicies(&state.Metadata.lifecycles, r[PoliciesFile])
	if manager := nodes.Nodes[state.Manager]; manager != nil && len(manager.File) > 0 {
		c.ManagerRead = true
		c.Settings.adoptManagersFile(manager, nodes.Nodes)
	}
	if err := c.checkWhole(nodes.Nodes, files); err != nil {
		return nil, err
	}
	return &c, nil
}

func (c *Cluster) checkWhole(all map[string]*Node, files fileNames) error {
	if len(c.Nodes) == 0 {
		return fmt.Errorf("%s lists no data node", files.nodes)
	}
	for _, node := range c.Nodes {
		if c.Stats[node.ID].Total <= 0 {
			return fmt.Errorf("%s has no disk for node %q; ask again", files.stats, node.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Indexes)) {
		if index := c.Indexes[name]; index != nil && index.State == "open" && c.Routing.Shards[Shard{name, 0}] == nil {
			return fmt.Errorf("%s has no routing table for index %q", files.state, name)
		}
	}
	started, sized := false, false
	for _, shard := range c.Routing.Sorted() {
		if c.Indexes[shard.Index] == nil {
			return fmt.Errorf("%s has no metadata for index %q", files.state, shard.Index)
		}
		for _, held := range c.Routing.Shards[shard] {
			if id := held.Destination(); id != "" && all[id] == nil {
				return fmt.Errorf("%s puts shard %s on node %q, which %s lacks; ask again", files.state, shard, id, files.nodes)
			}
			started = started || held.Active() && c.Indexes[shard.Index].State == "open"
		}
		sized = sized || c.Routing.Shards[shard].Sized()
	}
	if started && !sized {
		return fmt.Errorf("%s has the size of no shard; ask with level=shards, or add %s, the reply to GET /_stats?level=shards", files.stats, indexStatsFile)
	}
	return nil
}
