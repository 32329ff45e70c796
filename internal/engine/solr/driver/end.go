package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/execute"
)

// deletionID names the one deletion that a move gets, be it of its source or of its new replica.
// Solr runs only one task under an id, so an abort and a run, even a killed one whose command is
// still queued, can never delete both. For that, the id of a deletion that worked is never freed.
func (f found) deletionID() string {
	return taskID(f.shard.Group(), f.Successor.Properties[solr.MarkProperty])
}

// Finish asks for the source's deletion, if a fresh look shows that to be safe. It does not wait.
func (d *Driver) Finish(ctx context.Context, move execute.Move) error {
	f, err := d.find(ctx, move)
	if err != nil || f.Successor == nil {
		return err
	}
	if task, err := d.deletion(ctx, f); err != nil || task.State != solr.Unknown {
		return err
	}
	stats, err := d.ask(ctx, f.state, f.Replica, f.Successor)
	if err != nil || !d.ready(f.state, stats, f.shard, f.Copy) {
		return err
	}
	d.seen(f.Successor).replacing = true
	return d.client.Delete(ctx, f.deletionID(), f.shard, f.Replica)
}

// deletion reads the state of a move's deletion. A failed one is an error, and makes way for another try.
func (d *Driver) deletion(ctx context.Context, f found) (solr.Task, error) {
	task, err := d.client.Task(ctx, f.deletionID())
	if err == nil && task.State == solr.Failed {
		err = errors.Join(fmt.Errorf("a replica of %q could not be deleted: %s", f.shard.Group(), task.Reason), d.client.Free(ctx, f.deletionID()))
	}
	return task, err
}

// Cancel deletes a move's new replica, and waits until that is gone. If the source is being deleted
// already, it waits for that, and the move has then been made.
func (d *Driver) Cancel(ctx context.Context, move execute.Move) error {
	for asked := false; ; {
		f, err := d.find(ctx, move)
		if err != nil || f.Successor == nil {
			return err
		}
		s := d.seen(f.Successor)
		s.cancelled = cmp.Or(s.cancelled, time.Now())
		switch task, err := d.deletion(ctx, f); {
		case task.State == solr.Failed && !asked: // an earlier run's, whose cause may be mended
			asked = true
		case err != nil:
			return err
		case task.State == solr.Unknown:
			asked = true
			if err := d.deleteSuccessor(ctx, f); err != nil {
				return err
			}
		case time.Since(s.cancelled) > d.Queued:
			return fmt.Errorf("the deletion of a replica of %q has not ended after %v; Solr goes on with it", move.Group, d.Queued)
		}
		if err := rest.Sleep(ctx, d.Pause); err != nil {
			return err
		}
	}
}

func (d *Driver) deleteSuccessor(ctx context.Context, f found) error {
	stats, err := d.ask(ctx, f.state, f.Replica, f.Successor)
	if err != nil {
		return err
	}
	// One that is still empty must go even if the source is down: Solr would in time make it the leader.
	if sourceServes := f.state.Serves(f.Replica) && stats.Core(f.Replica) != nil; !sourceServes && !d.seen(f.Successor).empty {
		return fmt.Errorf("the replica of %q on %q does not serve, so the new one on %q is kept: it may be the last good copy",
			f.shard.Group(), f.Node, f.Successor.Node)
	}
	down := stats[f.Successor.Node] == nil
	if down && d.Abandon == nil {
		return fmt.Errorf("node %q is down, and would keep the files of a replica that is deleted now", f.Successor.Node)
	}
	err = d.client.Delete(ctx, f.deletionID(), f.shard, f.Successor)
	if err == nil && down {
		d.Abandon(f.Successor.Node, f.Successor.Core)
	}
	return err
}
