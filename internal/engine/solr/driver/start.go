package driver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/model"
)

// found is a move as the cluster's state shows it now. Its shard is nil if that has been deleted, and
// its Successor is nil unless the move is in flight.
type found struct {
	solr.Copy
	state *solr.State
	shard *solr.Shard
}

func (d *Driver) find(ctx context.Context, move execute.Move) (f found, err error) {
	collection, _, _ := strings.Cut(move.Group, "/")
	f.state, err = d.client.StateOf(ctx, collection)
	if err != nil {
		return f, err
	}
	f.shard = f.state.Shard(move.Group)
	if f.shard == nil {
		return f, nil
	}
	for _, c := range f.shard.Copies() {
		switch {
		case c.Node != move.From:
		case c.Successor != nil && c.Successor.Node == move.To:
			f.Copy = c
			return f, nil
		case c.Successor == nil && (f.Replica == nil || f.Leader): // Solr lets a node have two
			f.Copy = c
		}
	}
	return f, nil
}

// taskID is the same in every run, so that none repeats a command that another has sent.
func taskID(parts ...string) string {
	return fmt.Sprintf("sra-%.12x", sha256.Sum256([]byte(strings.Join(parts, "/"))))
}

// Start adds the replica that is to replace the one on the move's source.
func (d *Driver) Start(ctx context.Context, move execute.Move) error {
	f, err := d.find(ctx, move)
	if err != nil || f.Successor != nil {
		return err
	}
	if err := d.check(ctx, f, move.To); err != nil {
		return err
	}
	id, token := taskID(move.Group, f.Name, move.To), rand.Text()
	task, err := d.client.Task(ctx, id)
	if err != nil {
		return err
	}
	if task.State == solr.Pending {
		return errQueued
	}
	if task.State != solr.Unknown {
		// Either its replica has been cancelled since, or it has ended only just now.
		if again, err := d.find(ctx, move); err != nil || again.Successor != nil {
			return err
		}
		if err := d.client.Free(ctx, id); err != nil {
			return err
		}
	}
	if err := d.client.AddSuccessor(ctx, id, f.shard, f.Replica, move.To, token); err != nil {
		return err
	}
	d.successors[f.Name+"."+token] = &successor{empty: true}
	return d.awaitAddition(ctx, id, move)
}

var errQueued = &execute.Refusal{Reason: "Solr has queued the request", Wait: "other work on its collection, such as a backup"}

// check does what Solr does not: it accepts a second replica on one node, and one that cannot fit.
func (d *Driver) check(ctx context.Context, f found, target string) error {
	switch {
	case f.Replica == nil:
		return &execute.Refusal{Reason: "the source has no such replica", Retry: true} // a check of the plan tells why
	case !f.shard.Settled():
		return &execute.Refusal{Reason: "the shard is being split, or has been"}
	case f.shard.Replicas.Find(func(r *solr.Replica) bool { return r.Node == target }) != nil:
		return &execute.Refusal{Reason: "the target has a replica of that shard", Retry: true}
	case !f.state.Serves(f.shard.Leader()):
		return &execute.Refusal{Reason: "the shard has no active leader to copy from", Retry: true}
	}
	leader := f.shard.Leader()
	stats, err := d.ask(ctx, f.state, leader, f.Replica, &solr.Replica{Node: target})
	switch {
	case err != nil:
		return err
	case stats.Core(leader) == nil || stats[f.Node] == nil || stats[target] == nil:
		return &execute.Refusal{Reason: "the source, the target or the shard's leader does not answer", Retry: true}
	case stats[target].Usable < stats.Core(leader).Size():
		return &execute.Refusal{Retry: true, Reason: fmt.Sprintf("the target's disk has only %s free, for %s",
			model.FormatBytes(float64(stats[target].Usable)), model.FormatBytes(float64(stats.Core(leader).Size())))}
	}
	return nil
}

// awaitAddition returns once the new core exists and the cluster's state shows it.
func (d *Driver) awaitAddition(ctx context.Context, id string, move execute.Move) error {
	for began := time.Now(); ; {
		if err := rest.Sleep(ctx, d.Pause); err != nil {
			return err
		}
		task, err := d.client.Task(ctx, id)
		if err != nil {
			return err
		}
		if task.State == solr.Failed {
			_ = d.client.Free(ctx, id) // the next try would, too
			return &execute.Refusal{Reason: explain(task.Reason)}
		}
		late := time.Since(began) > d.Queued
		if task.State != solr.Completed && !late {
			continue
		}
		switch f, err := d.find(ctx, move); {
		case err != nil:
			return err
		case f.Successor != nil && task.State == solr.Completed:
			return d.client.Free(ctx, id)
		case f.Successor != nil:
			return nil
		case late && task.State == solr.Pending:
			return errQueued
		case late || f.shard == nil:
			return &execute.Refusal{Reason: "Solr took the request, but shows no new replica", Retry: true}
		}
	}
}

// explain adds to the one answer that a placement plugin gives for all its rules.
func explain(reason string) string {
	if strings.Contains(reason, "Not enough eligible nodes") {
		return "its placement plugin rules the target out, by its free disk, its type or what it holds: " + reason
	}
	return reason
}
