package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/model"
)

// Idle is a set of like machines that end empty, as they can take no shard at all.
type Idle struct {
	Machines []model.MachineID
	Refusal  *Obstacle // an example of the commonest, or nil if no shard belongs in their pool
}

// idleMachines looks at the cluster's own active machines. Each kind of them takes a pass over the shards.
func (c *Cluster) idleMachines() (idle []Idle) {
	const mostWork = 32_000_000 // kinds times shards
	var kinds [][]model.MachineID
	known := map[string]int{}
	for m := range c.machineCount() {
		machine := &c.p.Machines[m]
		if len(c.shardsOn(m)) > 0 || !c.kept[m] || machine.Borrowed || machine.State != model.Active {
			continue
		}
		key := fmt.Sprint(machine.Pool, machine.Zone, machine.Host, machine.Labels, c.planning.Arrival.Row(int(m)))
		if _, met := known[key]; !met {
			known[key], kinds = len(kinds), append(kinds, nil)
		}
		kinds[known[key]] = append(kinds[known[key]], m)
	}
	for _, machines := range kinds[:min(len(kinds), mostWork/(1+len(c.p.Shards)))] {
		refusal, takes := c.takesAny(machines[0])
		if takes {
			continue
		}
		sameCause := slices.IndexFunc(idle, func(other Idle) bool {
			return c.p.Machines[other.Machines[0]].Pool == c.p.Machines[machines[0]].Pool && (refusal == nil || other.Refusal.Kind == refusal.Kind)
		})
		if sameCause < 0 {
			idle = append(idle, Idle{machines, refusal})
		} else {
			idle[sameCause].Machines = append(idle[sameCause].Machines, machines...)
		}
	}
	return idle
}

// takesAny reports whether machine m takes some shard, and otherwise why not.
func (c *Cluster) takesAny(m model.MachineID) (commonest *Obstacle, takes bool) {
	var asked []model.ShardID
	for s := range model.ShardID(len(c.p.Shards)) {
		if c.p.Shards[s].Pool != c.p.Machines[m].Pool {
			continue
		}
		if c.now.Takes(s, m) {
			return nil, true
		}
		asked = append(asked, s)
	}
	var a Answers
	for _, s := range spreadOut(asked, refugesTried) {
		for _, o := range c.refusals(nil, c.move(s, m)) {
			c.countRefusal(&a, o)
		}
	}
	if len(a.Refusals) == 0 {
		return nil, false
	}
	return new(slices.MaxFunc(a.Refusals, func(a, b Refusal) int { return cmp.Compare(a.Machines, b.Machines) }).Obstacle), false
}
