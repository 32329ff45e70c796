package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/execute"
)

// Admit lifts the exclusion of the needed nodes, and records that with the pause.
func (d *Driver) Admit(ctx context.Context, needed, borrowed []string) error {
	settings, err := d.settings(ctx)
	if err != nil {
		return err
	}
	pause, err := d.ownPause(&settings)
	if pause == nil {
		return cmp.Or(err, execute.ErrTakenOver)
	}
	admission, err := d.cluster.Admit(d.nodes(needed))
	if err != nil {
		// One pattern may cover them together with borrowed nodes that the plan does not use.
		admission, err = d.cluster.Admit(d.nodes(borrowed))
	}
	if err != nil || admission.Empty() {
		return err
	}
	if err := d.cluster.RecordAdmission(*pause, admission); err != nil {
		return err
	}
	return d.updateExclusions(ctx, admission)
}

// Exclude adds the nodes to the cluster's exclusion by id.
func (d *Driver) Exclude(ctx context.Context, nodes []string) error {
	settings, err := d.settings(ctx)
	if err != nil {
		return err
	}
	return d.updateExclusions(ctx, settings.Exclude(nodes))
}

func (d *Driver) updateExclusions(ctx context.Context, change opensearch.Change) error {
	settings, steps := d.cluster.Settings, []opensearch.Change{change}
	if !d.cluster.IsOpenSearch() {
		steps = settings.KeepingExclusions(change)
	}
	for _, step := range steps {
		if err := d.update(ctx, settings, step); err != nil {
			return err
		}
		settings = settings.With(step)
	}
	return nil
}

// probes bounds the copies that Refuses asks about. One may move or go while it is asked about.
const probes = 3

// Refuses asks the deciders about moving some copy onto the node. The refusal must come from the
// cluster's own filter: an index's would hold for that index alone.
func (d *Driver) Refuses(ctx context.Context, node string) (bool, error) {
	failure, asked := errors.New("no shard is at rest"), 0
	for shard, copies := range d.cluster.Routing.Shards {
		primary := copies.Primary()
		if primary.State != opensearch.Started || primary.Node == node {
			continue
		}
		verdicts, err := d.verdicts(ctx, opensearch.Move{Shard: shard, From: primary.Node, To: node})
		if err == nil && !slices.ContainsFunc(verdicts, func(v opensearch.Verdict) bool { return v.Decider == "move_allocation_command" }) {
			return slices.ContainsFunc(verdicts, func(v opensearch.Verdict) bool {
				return v.Decider == "filter" && v.Decision == "NO" && strings.Contains(v.Explanation, opensearch.AllocationPrefix)
			}), nil
		}
		if err != nil {
			failure = err
		}
		asked++
		if asked == probes {
			break
		}
	}
	return false, fmt.Errorf("the cluster could not be asked whether it refuses shards on a node: %w", failure)
}
