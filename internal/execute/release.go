package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

// clearRounds bounds the chase after new indexes.
const clearRounds = 3

// release shuts the emptied nodes out, and names those that can be given back. An empty node is
// where the balancer and every new index would go first.
func (r *runner) release(ctx context.Context) error {
	nodes := only(r.emptied, func(node string) bool { return r.start.node(node).ID != "" })
	if len(nodes) == 0 {
		return nil
	}
	cluster, err := r.clear(ctx, nodes)
	if err != nil {
		return err
	}
	if r.allocator != nil {
		if err := r.exclude(ctx, cluster, nodes); err != nil {
			return err
		}
	}
	// The cluster now drops the copies of the indexes that it keeps on every node.
	err = r.pollUntil(ctx, func(p *Placement, _ bool) (bool, error) {
		holder := slices.IndexFunc(nodes, p.Holds)
		if holder >= 0 && time.Since(r.watch.busy) > r.Grace {
			return false, fmt.Errorf("node %s still holds shards; do not give it back yet", r.name(nodes[holder]))
		}
		return holder < 0, nil
	})
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if cluster.node(node).Votes { // no plan returns such a node, but one may drain it
			r.Note("node %s is empty, but is manager-eligible or runs ZooKeeper; do not give it back while it votes", r.name(node))
		} else {
			r.outcome.Released = append(r.outcome.Released, r.name(node))
		}
	}
	return nil
}

// exclude ends only when the cluster has shown, for each node, that it refuses shards.
func (r *runner) exclude(ctx context.Context, cluster *Cluster, nodes []string) error {
	open := only(nodes, func(node string) bool { return !shutOut(ctx, r.allocator, cluster, node) })
	if len(open) == 0 {
		return nil
	}
	if err := r.allocator.Exclude(context.WithoutCancel(ctx), open); err != nil {
		return err
	}
	for _, node := range open {
		if refuses, err := r.allocator.Refuses(ctx, node); err != nil {
			return fmt.Errorf("do not give node %s back yet: %w", r.name(node), err)
		} else if !refuses {
			return fmt.Errorf("do not give node %s back: the cluster has stored its exclusion, but would still place shards on it", r.name(node))
		}
	}
	return nil
}

// clear moves off the nodes whatever the cluster has put there since the snapshot.
func (r *runner) clear(ctx context.Context, nodes []string) (*Cluster, error) {
	for round := 0; ; round++ {
		if err := r.pollUntil(ctx, func(p *Placement, well bool) (bool, error) {
			inFlight := trafficOf(p)
			return well && !slices.ContainsFunc(nodes, func(node string) bool { return inFlight.nodes[node] > 0 }), nil
		}); err != nil {
			return nil, err
		}
		cluster, err := r.driver.Inspect(ctx, View{Drain: nodes})
		if err != nil {
			return nil, err
		}
		plan, left, err := r.evacuate(ctx, cluster, nodes)
		if err != nil || left == nil {
			return cluster, err
		}
		if round == clearRounds || len(plan.Moves) == 0 {
			return nil, &StaleError{fmt.Errorf("node %s cannot be given back: it holds shard %s, which found no other place",
				r.name(left.From), model.Printable(left.Group))}
		}
		for _, row := range plan.Moves {
			r.Note("adding %s: that node is to end empty", r.describeRow(row))
		}
		if err := r.carryOut(ctx, plan, false); err != nil {
			return nil, err
		}
	}
}

// evacuate plans the moves of the copies on those nodes, and of no other, under the plan's own
// limits and cordons. left is one of those copies, or nil if the nodes are empty.
func (p *Plan) evacuate(ctx context.Context, cluster *Cluster, nodes []string) (plan progress.Plan, left *Move, err error) {
	p.nameMachines(cluster)
	problem, after := cluster.Problem, p.result.After
	for s := range problem.Shards {
		if shard := &problem.Shards[s]; shard.Home != model.Unassigned && slices.Contains(nodes, cluster.Nodes[shard.Home].ID) {
			left = &Move{Group: problem.Groups[shard.Group].Name, From: cluster.Nodes[shard.Home].ID}
		} else {
			shard.Pinned = true
		}
	}
	if left == nil {
		return plan, nil, nil
	}
	for m := range problem.Machines {
		machine := &problem.Machines[m]
		if planned, kept := after.FindMachine(machine.ID); kept && machine.State == model.Active && after.Machines[planned].State == model.Cordon {
			machine.State = model.Cordon
		}
	}
	options := model.DefaultOptions()
	options.Rules = p.rulesFor(problem)
	options.Waves = 1 // no other copy moves, so none can make room
	solution, err := sra.Solve(ctx, problem, options)
	if err != nil {
		return plan, nil, err
	}
	for _, move := range slices.Concat(solution.Plan.Waves...) {
		shard := &problem.Shards[move.Shard]
		plan.Moves, p.groups[shard.ID] = append(plan.Moves, rowOf(problem, 1, move)), problem.Groups[shard.Group].Name
	}
	return plan, left, nil
}

// shutOut reports whether the cluster's settings exclude a node, and the cluster has confirmed it.
func shutOut(ctx context.Context, allocator Allocator, cluster *Cluster, node string) bool {
	if !cluster.node(node).Excluded {
		return false
	}
	refuses, _ := allocator.Refuses(ctx, node) // if it cannot be asked, it has confirmed nothing
	return refuses
}
