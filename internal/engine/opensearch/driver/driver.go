package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/importer"
	"github.com/sra/sra/internal/execute"
)

// Driver is an execute.Driver and an execute.Allocator.
type Driver struct {
	client  *opensearch.Client
	cluster *opensearch.Cluster // as last read, with the settings and the routing table of the last poll
	owner   string              // names this run in the record of a pause
	undo    *opensearch.Change  // ends the pause; nil unless this driver may hold one
}

var _ execute.Allocator = (*Driver)(nil)

// New returns a driver for one run.
func New(client *opensearch.Client) *Driver { return &Driver{client: client, owner: rand.Text()} }

// Inspect reads the whole cluster.
func (d *Driver) Inspect(ctx context.Context, view execute.View) (*execute.Cluster, error) {
	cluster, err := d.client.Read(ctx)
	if err != nil {
		return nil, err
	}
	d.cluster = cluster
	paused, err := d.checkOwner(cluster.Settings)
	if err != nil {
		return nil, err
	}
	interval, _ := time.ParseDuration(cluster.Settings.InForce()["cluster.info.update.interval"])
	described := &execute.Cluster{
		ID: cluster.UUID, Name: cluster.Name, Placement: d.placement(ctx, cluster.Routing, paused),
		Lag: 2 * cmp.Or(interval, 30*time.Second),
	}
	described.Balancing, err = cluster.BalancerOn()
	if err != nil {
		return nil, err
	}
	filter := cluster.Filter()
	for _, node := range cluster.Nodes {
		described.Nodes = append(described.Nodes, execute.Node{ID: node.ID, Excluded: !filter.Allows(node), Votes: node.ManagerEligible()})
	}
	viewed := *cluster
	admission, barred := cluster.Admit(d.nodes(view.Borrowed))
	if barred == nil {
		viewed.Settings = cluster.Settings.With(admission)
	}
	settings := cluster.Settings.InForce()
	described.Forbids = func(move execute.Move) error {
		if barred != nil && slices.Contains(view.Borrowed, move.To) && !filter.Allows(d.nodes([]string{move.To})[0]) {
			return barred
		}
		name := moveOf(move).Shard.Index
		return frozen(settings, name, cluster.Indexes[name].Settings)
	}
	imported, err := describe(&viewed, view.Drain)
	if err != nil {
		return nil, &execute.StaleError{Cause: err}
	}
	described.Problem, described.InFlight = imported.Problem, imported.InFlight
	return described, nil
}

func describe(cluster *opensearch.Cluster, drain []string) (*importing.Imported, error) {
	if len(drain) == 0 {
		return importer.Live(cluster)
	}
	return importer.Import(cluster, importing.Options{Drain: drain, Plan: importing.Free})
}

func (d *Driver) nodes(ids []string) []*opensearch.Node {
	return slices.DeleteFunc(slices.Clone(d.cluster.Nodes), func(node *opensearch.Node) bool { return !slices.Contains(ids, node.ID) })
}

// Poll reads the routing table, and the settings, in which a freeze or another run would show.
func (d *Driver) Poll(ctx context.Context) (*execute.Placement, error) {
	routing, err := d.client.Routing(ctx)
	if err != nil {
		return nil, err
	}
	if d.cluster != nil {
		d.cluster.Routing = routing
	}
	settings, err := d.settings(ctx)
	if err != nil {
		return nil, err
	}
	paused, err := d.checkOwner(settings)
	if err != nil {
		return nil, err
	}
	return d.placement(ctx, routing, paused), nil
}

// settings reads the two layers that can change, and keeps the defaults of the last Inspect.
func (d *Driver) settings(ctx context.Context) (opensearch.Settings, error) {
	settings, err := d.client.Settings(ctx)
	if err == nil && d.cluster != nil {
		settings.Defaults = d.cluster.Settings.Defaults
		d.cluster.Settings = settings
	}
	return settings, err
}
