package driver

import (
	"context"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/engine/solr/importer"
	"github.com/sra/sra/internal/execute"
)

// Options set a driver's times. Start from DefaultOptions.
type Options struct {
	// Settle is how long a new replica must stay active. One can fall back into recovery at once.
	Settle time.Duration
	// Lag is how long the cloud may take to notice that a node has died.
	Lag time.Duration
	// A command is looked at after each Pause. An addition or a deletion that has not ended after
	// Queued is left to Solr, and an election has failed after Election.
	Pause, Queued, Election time.Duration

	// Abandon, unless it is nil, lets Cancel delete a replica whose node is down, and is told of the
	// files that stay there. Without it the move stays in flight, to be resumed when the node is back.
	Abandon func(node, core string)
}

// DefaultOptions suit a real cluster.
func DefaultOptions() Options {
	return Options{Settle: 3 * time.Second, Lag: 45 * time.Second, Pause: 200 * time.Millisecond, Queued: 30 * time.Second, Election: time.Minute}
}

// Driver is an execute.Driver, an execute.Finisher and an execute.Promoter.
type Driver struct {
	Options
	client     *solr.Client
	successors map[string]*successor // by mark
}

// successor is what a run has seen of a replica that is to replace another.
type successor struct {
	activeSince time.Time // at every look, or zero
	empty       bool      // this run added it, and it has never been active
	furthest    int64     // bytes that it has had
	cancelled   time.Time // when this run first set about deleting it
	replacing   bool      // this run has asked for its source's deletion
}

var (
	_ execute.Finisher = (*Driver)(nil)
	_ execute.Promoter = (*Driver)(nil)
)

// New returns a driver for one run.
func New(client *solr.Client, options Options) *Driver {
	return &Driver{Options: options, client: client, successors: map[string]*successor{}}
}

// Preflight tries the four permissions.
func (d *Driver) Preflight(ctx context.Context) error { return d.client.Preflight(ctx) }

// Inspect reads the whole cluster.
func (d *Driver) Inspect(ctx context.Context, view execute.View) (*execute.Cluster, error) {
	cluster, err := d.client.Read(ctx, 0)
	if err != nil {
		return nil, err
	}
	var imported *importing.Imported
	if len(view.Drain) == 0 {
		imported, err = importer.Live(cluster)
	} else {
		imported, err = importer.Import(cluster, importing.Options{Drain: view.Drain})
	}
	if err != nil {
		return nil, &execute.StaleError{Cause: err}
	}
	described := &execute.Cluster{
		ID: imported.Origin.ClusterID, Is: cluster.Is, Name: imported.Origin.ClusterName, Placement: d.placement(cluster.State, cluster.Stats),
		Problem: imported.Problem, InFlight: imported.InFlight, Lag: d.Lag,
	}
	for _, node := range cluster.Nodes {
		described.Nodes = append(described.Nodes, execute.Node{ID: node.Name, Votes: node.RunsZooKeeper()})
	}
	return described, nil
}

// Poll reads the cluster's state, and asks both ends of each move in flight.
func (d *Driver) Poll(ctx context.Context) (*execute.Placement, error) {
	state, err := d.client.State(ctx)
	if err != nil {
		return nil, err
	}
	var ends []*solr.Replica
	for _, shard := range state.Shards() {
		for _, c := range shard.Copies() {
			if c.Successor != nil {
				ends = append(ends, c.Replica, c.Successor)
			}
		}
	}
	stats, err := d.ask(ctx, state, ends...)
	if err != nil {
		return nil, err
	}
	return d.placement(state, stats), nil
}

// ask reads the metrics of those replicas' nodes that are listed as live.
func (d *Driver) ask(ctx context.Context, state *solr.State, replicas ...*solr.Replica) (solr.Stats, error) {
	var nodes []string
	for _, r := range replicas {
		if state.Live[r.Node] {
			nodes = append(nodes, r.Node)
		}
	}
	return d.client.Stats(ctx, nodes...)
}
