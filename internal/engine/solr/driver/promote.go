package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
)

// Promote makes the replica on a node its shard's leader. Some writes to the shard fail meanwhile.
func (d *Driver) Promote(ctx context.Context, group, node string) error {
	collection, _, _ := strings.Cut(group, "/")
	state, err := d.client.StateOf(ctx, collection)
	if err != nil || state.Shard(group) == nil {
		return err
	}
	shard := state.Shard(group)
	chosen := shard.Replicas.Find(func(r *solr.Replica) bool { return r.Node == node })
	switch {
	case !shard.AllNRT():
		return errors.New("not all of its replicas are NRT, so acknowledged writes could be lost")
	case !state.Serves(chosen) || !shard.Settled():
		return errors.New("that replica is not active, or the shard is being split")
	}
	// The command acts on the whole collection.
	for _, other := range state.Shards() {
		if preferred := other.Prefers(); preferred != nil && preferred != chosen && (other == shard || !preferred.Leader) {
			return fmt.Errorf("shard %q has a preferred leader, which would be overruled or elected too", other.Group())
		}
	}
	err = d.client.Prefer(ctx, shard, chosen, true)
	if err == nil {
		err = d.elect(ctx, shard, chosen)
	}
	return errors.Join(err, d.client.Prefer(context.WithoutCancel(ctx), shard, chosen, false))
}

// electionTries is how often the command is sent. It can fail to start an election, and then waits a minute for it.
const electionTries = 6

// elect goes by the cluster's state. The preference takes a moment to show there, and the command's
// reply claims success whatever it did.
func (d *Driver) elect(ctx context.Context, shard *solr.Shard, chosen *solr.Replica) error {
	var sent time.Time
	for began, interval := time.Now(), d.Election/electionTries; ; {
		state, err := d.client.StateOf(ctx, shard.Collection)
		if err != nil || state.Shard(shard.Group()) == nil {
			return err
		}
		now := state.Shard(shard.Group())
		switch leader, preferred := now.Leader(), now.Prefers(); {
		case state.Serves(leader) && leader.Name == chosen.Name:
			return nil
		case time.Since(began) > d.Election:
			return fmt.Errorf("it has not been elected after %v", d.Election)
		case leader != nil && preferred != nil && preferred.Name == chosen.Name && time.Since(sent) >= interval:
			sent = time.Now()
			brief, cancel := context.WithTimeout(ctx, interval)
			err := d.client.RebalanceLeaders(brief, shard.Collection)
			cancel()
			if err != nil && time.Since(sent) < interval {
				return err
			}
		}
		if err := rest.Sleep(ctx, d.Pause); err != nil {
			return err
		}
	}
}
