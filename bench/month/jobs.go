package month

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/series"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// Job is a way to rebalance the cluster.
type Job struct {
	Name string
	run  func(context.Context, *cluster) error
}

// Jobs returns those that the benchmark compares. The last is the default plan.
func Jobs() []Job {
	return []Job{
		{"none", func(context.Context, *cluster) error { return nil }},
		{"greedy script", greedy},
		{"sra --horizon 0", plan(0)},
		{"sra", plan(model.DefaultHorizon)},
	}
}

// greedy is the script that operators write: while the fullest and the emptiest disk of a tier are over
// five points apart, it moves the copy that brings the two closest.
func greedy(_ context.Context, c *cluster) error {
	byFill := func(a, b *node) int { return cmp.Compare(a.fill(), b.fill()) }
	for _, nodes := range c.tiers {
		for {
			from, to := slices.MaxFunc(nodes, byFill), slices.MinFunc(nodes, byFill)
			apart := from.fill() - to.fill()
			var best *replica
			closest := apart
			for _, r := range from.replicas {
				left := math.Abs(apart - r.size/from.capacity - r.size/to.capacity)
				if left < 0.99*closest && to.accepts(r) {
					best, closest = r, left
				}
			}
			if apart <= 0.05 || best == nil {
				break
			}
			c.move(best, to)
		}
	}
	return nil
}

func plan(horizon time.Duration) func(context.Context, *cluster) error {
	return func(ctx context.Context, c *cluster) error {
		options := model.DefaultOptions()
		options.Horizon = horizon
		p, replicas := c.snapshot()
		result, err := planner.Request{Problem: p, Options: options, Bare: true}.Solve(ctx)
		if err != nil {
			return err
		}
		nodes := slices.Concat(c.tiers[:]...)
		for _, move := range slices.Concat(result.Plan.Waves...) {
			c.move(replicas[move.Shard], nodes[move.To])
		}
		return nil
	}
}

// snapshot describes the cluster as an import of _cat does, and lists the replica that each shard stands for.
func (c *cluster) snapshot() (p *model.Problem, replicas []*replica) {
	const gib = 1 << 30
	p = model.NewProblem(model.Resource{Name: "disk", Unit: model.Bytes, Weight: 1, Transient: true})
	p.Pools, p.Zones = []string{hot: "hot", warm: "warm"}, []string{"a", "b", "c"}
	for tier, nodes := range c.tiers {
		copies := 0
		for _, n := range nodes {
			copies += len(n.replicas)
		}
		for _, n := range nodes {
			machine := model.Machine{ID: fmt.Sprint("node", n.id), Pool: model.PoolID(tier), Zone: model.ZoneID(n.zone), Count: c.even(copies)}
			p.AddMachine(machine, int64(n.capacity*gib))
			p.Reserved.Row(n.id)[0] = int64((1 - highWatermark) * n.capacity * gib)
			p.FillLimit.Row(n.id)[0] = int64(lowWatermark * n.capacity * gib)
		}
	}
	var indexes []series.Index
	for _, s := range c.shards {
		if s.number == 0 {
			p.Indexes, indexes = append(p.Indexes, model.Index{Name: s.index}), append(indexes, series.Index{Name: s.index})
		}
		id, index := model.IndexID(len(indexes)), &indexes[len(indexes)-1]
		group := p.AddGroup(model.Group{Name: fmt.Sprint(s.index, "/", s.number)})
		for i, r := range s.copies {
			shard := model.Shard{ID: fmt.Sprint(p.Groups[group].Name, "/", i), Home: model.MachineID(r.node.id), Group: group, Index: id, Pool: model.PoolID(s.tier)}
			index.Copies, replicas = append(index.Copies, p.AddShard(shard, 1+int64(s.size*gib))), append(replicas, r)
		}
		p.Indexes[id].Count = c.even(len(index.Copies))
	}
	series.Forecast(p, indexes, time.Time{}, &importing.Notes{})
	return p, replicas
}

// even returns the counts that the cluster's balancer leaves alone.
func (c *cluster) even(copies int) model.CountRange {
	return model.CountRange{Least: int32(copies / c.Nodes), Most: int32((copies + c.Nodes - 1) / c.Nodes)}
}
