package diagnose

import (
	"fmt"
	"iter"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// arrival is a shard that would come to a machine in a wave of its own, as another may leave it.
type arrival struct {
	shard   model.ShardID
	to      model.MachineID
	leaving model.ShardID // or noShard
}

// obstacle is a rule that refuses an arrival.
type obstacle struct {
	arrival
	rule     constraints.Rule
	resource int // or noResource
}

const noResource = -1

// obstacles yields every rule that refuses the arrival, those that are hardest to lift first.
func (c *Cluster) obstacles(a arrival) iter.Seq[obstacle] {
	return func(yield func(obstacle) bool) {
		if rule := c.limits.Barred(a.shard, a.to); rule != "" && !yield(obstacle{a, rule, noResource}) {
			return
		}
		for _, crowding := range c.limits.Crowdings() {
			if c.crowds(crowding, a) && !yield(obstacle{a, crowding.Rule, noResource}) {
				return
			}
		}
		for _, transientOnly := range []bool{false, true} {
			for r := range c.p.Resources {
				rule := c.overflow(a, r)
				if rule != "" && (rule == constraints.RuleTransient) == transientOnly && !yield(obstacle{a, rule, r}) {
					return
				}
			}
		}
	}
}

func (c *Cluster) firstObstacle(a arrival) (obstacle, bool) {
	for o := range c.obstacles(a) {
		return o, true
	}
	return obstacle{}, false
}

func (c *Cluster) crowds(crowding constraints.Crowding, a arrival) bool {
	limit := crowding.Limit(crowding.Set(a.shard))
	return limit > 0 && crowding.Place(c.at[a.shard]) != crowding.Place(a.to) &&
		constraints.Crowded(c.count(crowding, a.shard, a.to), 1, limit)
}

// overflow names the limit on resource r that the arrival breaks. It is RuleTransient if only the
// shard that leaves is in the way.
func (c *Cluster) overflow(a arrival, r int) constraints.Rule {
	before, arriving, leaving := c.load(a.to)[r], c.amount(a.shard, r), c.amount(a.leaving, r)
	after := before + arriving - leaving
	switch {
	case c.limits.Fits(a.to, r, before, arriving, after):
		return ""
	case c.limits.Fits(a.to, r, before-leaving, arriving, after):
		return constraints.RuleTransient
	}
	rule, _ := c.limits.Tightest(a.to, r)
	return rule
}

// under names the limit by which free space is measured, unless it is the capacity.
func (c *Cluster) under(m model.MachineID, r int) string {
	if rule, _ := c.limits.Tightest(m, r); rule == constraints.RuleFillLimit || rule == constraints.RuleCeiling {
		return " under its " + rule.Words()
	}
	return ""
}

func (c *Cluster) describe(o obstacle) string {
	p := c.p
	if o.resource != noResource {
		format := p.Resources[o.resource].Format
		return fmt.Sprintf("shard %s needs %s %s, and %s has %s free%s", p.ShardName(o.shard), format(c.amount(o.shard, o.resource)),
			p.ResourceName(o.resource), p.MachineName(o.to), format(c.free(o.to, o.resource)), c.under(o.to, o.resource))
	}
	for _, crowding := range c.limits.Crowdings() {
		if crowding.Rule == o.rule {
			count := c.count(crowding, o.shard, o.to) + 1
			return fmt.Sprintf("with shard %s, %s", p.ShardName(o.shard),
				crowding.Describe(crowding.Set(o.shard), crowding.Place(o.to), count, "would hold").Message)
		}
	}
	return c.limits.DescribeBarred(o.shard, o.to).Message
}

// waitsForWave returns a transient resource for which an arrival, though it fits the cluster as
// the plan leaves it, finds no room in the plan's last wave; or noResource.
func (c *Cluster) waitsForWave(a arrival) int {
	for r := range c.p.Resources {
		held := c.spent.left.Row(int(a.to))[r]
		if !c.p.Resources[r].Transient || held == 0 || (c.spent.arrived[a.shard] && c.p.Shards[a.shard].Home == a.to) {
			continue
		}
		held += c.load(a.to)[r]
		if c.spent.arrived[a.leaving] { // it need not come at all
			held -= c.amount(a.leaving, r)
		}
		if !c.limits.Fits(a.to, r, held, c.amount(a.shard, r), held) {
			return r
		}
	}
	return noResource
}

// affords reports whether the budgets leave enough to move these shards too.
func (c *Cluster) affords(shards ...model.ShardID) bool {
	moves, moved := c.spent.moves, model.Matrix{Width: len(c.spent.moved), Values: c.spent.moved}.Clone()
	for _, s := range shards {
		if s != noShard {
			moves++
			moved.Add(0, c.demand(s))
		}
	}
	return c.limits.WithinBudget(moves, moved.Values)
}

func (c *Cluster) resourceID(r int) string {
	if r == noResource {
		return ""
	}
	return c.p.Resources[r].Name
}
