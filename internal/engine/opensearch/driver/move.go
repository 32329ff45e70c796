package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/execute"
)

const backup = "a backup"

// Weigh asks the deciders. An explicit move overrides a freeze and every decider that only throttles,
// so those are looked at here.
func (d *Driver) Weigh(ctx context.Context, planned execute.Move) error {
	move := moveOf(planned)
	index, err := d.client.IndexSettings(ctx, move.Shard.Index)
	if err != nil {
		return asRefusal(err)
	}
	if err := frozenIndex(move.Shard.Index, index); err != nil {
		return err
	}
	verdicts, err := d.verdicts(ctx, move)
	if err != nil {
		return asRefusal(err)
	}
	if refusal := refusalOf(verdicts); refusal != nil {
		return refusal
	}
	return nil
}

// Start sends a move unless the cluster objects to it.
func (d *Driver) Start(ctx context.Context, planned execute.Move) error {
	if err := d.Weigh(ctx, planned); err != nil {
		return err
	}
	move := moveOf(planned)
	// The move may begin although its reply is lost or the run is interrupted.
	ctx = context.WithoutCancel(ctx)
	switch err := d.client.Reroute(ctx, move); {
	case err == nil:
		return d.spareBackup(ctx, move)
	case rest.Retryable(err):
		return cmp.Or(d.spareBackup(ctx, move), asRefusal(err))
	default:
		return asRefusal(err)
	}
}

// spareBackup takes a primary's move back if a snapshot of it began since the deciders were asked.
// One that begins later waits for the move by itself.
func (d *Driver) spareBackup(ctx context.Context, move opensearch.Move) error {
	if !d.isPrimary(move) {
		return nil
	}
	if busy, err := d.client.BackingUp(ctx, move.Shard, move.From); !busy {
		return err
	}
	if err := d.client.Cancel(ctx, move); err != nil {
		return fmt.Errorf("a snapshot of %s began as it set out, and may be incomplete: %w", move.Shard, err)
	}
	return &execute.Refusal{Reason: "a snapshot is reading it", Wait: backup}
}

// Cancel gives up a move in flight.
func (d *Driver) Cancel(ctx context.Context, move execute.Move) error {
	return d.client.Cancel(ctx, moveOf(move))
}

func (d *Driver) isPrimary(move opensearch.Move) bool {
	return move.From != "" && d.cluster.Routing.Shards[move.Shard].Primary().Node == move.From
}

var errUnweighed = errors.New("the cluster did not weigh that node for the copy")

// verdicts asks the deciders about a move, and changes nothing.
func (d *Driver) verdicts(ctx context.Context, move opensearch.Move) ([]opensearch.Verdict, error) {
	if d.cluster.IsOpenSearch() {
		return d.client.DryRun(ctx, move)
	}
	verdicts, weighed, err := d.client.Explain(ctx, move, d.isPrimary(move))
	if err == nil && !weighed {
		err = errUnweighed
	}
	return verdicts, err
}

// asRefusal marks the failures that the next look at the cluster explains: a reply that was lost,
// and a 400 or 404, which means that the cluster changed after the last look.
func asRefusal(err error) error {
	status, answered := errors.AsType[*rest.StatusError](err)
	if rest.Retryable(err) || answered && (status.Status == http.StatusBadRequest || status.Status == http.StatusNotFound) {
		return &execute.Refusal{Reason: err.Error(), Retry: true}
	}
	return err
}

// refusalOf returns nil if the verdicts let the move start. The gravest decides the kind.
func refusalOf(verdicts []opensearch.Verdict) *execute.Refusal {
	var reasons []string
	var final bool
	refusal := &execute.Refusal{}
	for _, verdict := range verdicts {
		switch decider := verdict.Decider; {
		case verdict.Decision != "NO" && verdict.Decision != "THROTTLE":
			continue
		case decider == "snapshot_in_progress":
			refusal.Wait = backup
		case verdict.Decision == "THROTTLE" && (decider == "throttling" || decider == "cluster_concurrent_recoveries"):
			continue // the run has its own limits on copies in flight
		case verdict.Decision == "THROTTLE" || mayRelent(decider):
			refusal.Retry = true
		default:
			final = true
		}
		reasons = append(reasons, verdict.Decider+": "+verdict.Explanation)
	}
	if len(reasons) == 0 {
		return nil
	}
	refusal.Reason = strings.Join(reasons, "; ")
	if final {
		return &execute.Refusal{Reason: refusal.Reason}
	}
	return refusal
}

// mayRelent is true of the deciders that can change their mind with no help. The manager's view of
// the disks is up to an interval old, so it still counts copies that have left.
func mayRelent(decider string) bool {
	switch decider {
	case "disk_threshold", "restore_in_progress", "move_allocation_command", "allocate_replica (allocation command)":
		return true
	}
	return false
}

const (
	clusterFreezeKey = opensearch.AllocationPrefix + "enable"
	indexFreezeKey   = "index.routing.allocation.enable"
)

// restricts is true of any value of those keys but the usual one. The cluster lets an index's own "all"
// override its freeze, and lets primaries move under "primaries"; but whoever sets either wants no copying.
func restricts(value string) bool { return value != "" && !strings.EqualFold(value, "all") }

func frozenIndex(name string, settings opensearch.Flat) error {
	if value := settings[indexFreezeKey]; restricts(value) {
		return &execute.Refusal{Reason: fmt.Sprintf("allocation is frozen for the index %q: %s is %q", name, indexFreezeKey, value)}
	}
	return nil
}
