package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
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
	audit   *slog.Logger
	cluster *opensearch.Cluster // as last read, with the settings and the routing table of the last poll
	owner   string              // names this run in the record of a pause
	undo    *opensearch.Change  // ends the pause; nil unless this driver may hold one
}

var _ execute.Allocator = (*Driver)(nil)

// New returns a driver for one run. audit gets a record for each setting that it changes.
func New(client *opensearch.Client, audit *slog.Logger) *Driver {
	return &Driver{client: client, audit: audit, owner: rand.Text()}
}

// Preflight also finds out whether the balancer can be paused.
func (d *Driver) Preflight(ctx context.Context) error {
	if err := d.client.Preflight(ctx); err != nil {
		return err
	}
	reserved, err := d.client.Reserved(ctx)
	if err != nil || len(reserved) == 0 {
		return err
	}
	cluster, err := d.client.Read(ctx)
	if err != nil {
		return err
	}
	_, err = cluster.Settings.Pause(d.owner, reserved)
	return cmp.Or(err, cluster.CheckPause(reserved))
}

// Inspect reads the whole cluster.
func (d *Driver) Inspect(ctx context.Context, view execute.View) (*execute.Cluster, error) {
	cluster, err := d.client.Read(ctx)
	if err != nil {
		return nil, err
	}
	d.cluster = cluster
	placement, err := d.placement(ctx, cluster.Routing, cluster.Settings)
	if err != nil {
		return nil, err
	}
	interval, _ := time.ParseDuration(cluster.Settings.InForce()["cluster.info.update.interval"])
	described := &execute.Cluster{
		ID: cluster.UUID, Name: cluster.Name, Placement: placement,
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
	described.Forbids = func(move execute.Move) error {
		if barred != nil && slices.Contains(view.Borrowed, move.To) && !filter.Allows(d.nodes([]string{move.To})[0]) {
			return barred
		}
		name := moveOf(move).Shard.Index
		return frozenIndex(name, cluster.Indexes[name].Settings)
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
	p, err := d.poll(ctx)
	// A manager that restarts between the two requests has no settings for a moment.
	if errors.Is(err, execute.ErrTakenOver) {
		return d.poll(ctx)
	}
	return p, err
}

func (d *Driver) poll(ctx context.Context) (*execute.Placement, error) {
	routing, err := d.client.Routing(ctx)
	if err != nil {
		return nil, err
	}
	if d.markedForRestart() != nil { // the routing table does not show when the mark is gone
		cluster, err := d.client.Read(ctx)
		if err != nil {
			return nil, err
		}
		d.cluster = cluster
	}
	if d.cluster != nil {
		d.cluster.Routing = routing
	}
	settings, err := d.settings(ctx)
	if err != nil {
		return nil, err
	}
	return d.placement(ctx, routing, settings)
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

// update makes a change to the settings as they were before, and records each that it alters.
func (d *Driver) update(ctx context.Context, before opensearch.Settings, change opensearch.Change) error {
	err := d.client.Update(ctx, change)
	record := func(layer string, was opensearch.Flat, values map[string]*string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			var from, to any // nil for a setting that is absent
			if value, set := was[key]; set {
				from = value
			}
			if value := values[key]; value != nil {
				to = *value
			}
			fields := []any{"layer", layer, "setting", key, "from", from, "to", to}
			if err != nil {
				d.audit.Warn("setting may not have changed", append(fields, "error", err.Error())...)
			} else {
				d.audit.Info("setting changed", fields...)
			}
		}
	}
	record("persistent", before.Persistent, change.Persistent)
	record("transient", before.Transient, change.Transient)
	return err
}
