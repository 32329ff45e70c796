package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/execute"
)

// placement derives health from the routing table, so that it is of the same moment as the moves. It
// fails if the settings show that this driver has lost its pause.
func (d *Driver) placement(ctx context.Context, routing *opensearch.Routing, settings opensearch.Settings) (*execute.Placement, error) {
	pause, err := settings.Paused()
	if err != nil {
		return nil, err
	}
	if d.undo != nil && (pause == nil || pause.Owner != d.owner) {
		return nil, execute.ErrTakenOver
	}
	p := &execute.Placement{Members: map[string]string{}, Groups: make(map[string][]execute.Copy, len(routing.Shards))}
	if pause != nil {
		p.Paused, p.PausedSince = true, pause.Since
	}
	if value := settings.InForce()[clusterFreezeKey]; restricts(value) {
		p.Frozen = fmt.Sprintf("allocation is frozen: %s is %q", clusterFreezeKey, value)
	}
	if node := d.markedForRestart(); node != nil {
		p.Restarting = fmt.Sprintf("the shutdown API has marked node %q for a restart", node.Name)
	}
	for id, member := range routing.Members {
		p.Members[id] = member.Name
	}
	var recoveries map[opensearch.Arrival]opensearch.Recovery
	if slices.ContainsFunc(slices.Collect(maps.Values(routing.Shards)), opensearch.Copies.InFlight) {
		// The run can do without. A user who may monitor only some indexes is not told of the others.
		recoveries, _ = d.client.Recoveries(ctx)
	}
	for shard, copies := range routing.Shards {
		group := make([]execute.Copy, len(copies))
		for i, held := range copies {
			c := &group[i]
			c.Primary = held.Primary
			if held.Active() {
				c.Node = held.Node
			} else if !isNew(held) {
				c.Lost = held.Lack.Reason
			}
			if held.Lack.Delayed && held.State == opensearch.Unassigned {
				p.Restarting = "a node has left, and the cluster is keeping its shards for its return"
			}
			if held.InFlight() {
				c.Target = held.Destination()
				recovery, listed := recoveries[opensearch.Arrival{Shard: shard, Node: c.Target}]
				c.Copied, c.Phase, c.Unmeasured = recovery.Bytes, recovery.Phase, !listed
			}
			p.Health = max(p.Health, healthOf(held))
		}
		p.Groups[shard.String()] = group
	}
	return p, nil
}

// markedForRestart returns such a node of the last reading of the whole cluster, or nil. ECK restarts
// its nodes in turn that way, with no freeze.
func (d *Driver) markedForRestart() *opensearch.Node {
	if d.cluster == nil {
		return nil
	}
	for _, node := range d.cluster.Nodes {
		if node.Shutdown == opensearch.Restart {
			return node
		}
	}
	return nil
}

func healthOf(held opensearch.Copy) execute.Health {
	switch {
	case held.Active():
		return execute.Green
	case held.Primary && (!isNew(held) || held.Lack.Outcome == "deciders_no"):
		return execute.Red
	}
	return execute.Yellow
}

// isNew reports whether a copy is inactive because it was just asked for, not because it was lost.
func isNew(held opensearch.Copy) bool {
	return slices.Contains([]string{"INDEX_CREATED", "REPLICA_ADDED", "INDEX_REOPENED", "INDEX_CLOSED",
		"NEW_INDEX_RESTORED", "EXISTING_INDEX_RESTORED"}, held.Lack.Reason)
}

// Body returns the request to the reroute API that starts the moves.
func Body(moves []execute.Move) any {
	var commands []opensearch.Move
	for _, move := range moves {
		commands = append(commands, moveOf(move))
	}
	return opensearch.RerouteBody(commands...)
}

// moveOf reads a group's name, INDEX/NUMBER. Any other name gives a shard that no cluster has.
func moveOf(move execute.Move) opensearch.Move {
	index, text, _ := strings.Cut(move.Group, "/")
	number, err := strconv.Atoi(text)
	if err != nil {
		number = -1
	}
	return opensearch.Move{Shard: opensearch.Shard{Index: index, Number: number}, From: move.From, To: move.To}
}
