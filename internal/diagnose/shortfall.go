package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Shortfall is why violations remain: a pool that lacks room in all, or a shard that has nowhere to go.
type Shortfall struct {
	Rule     constraints.Rule `json:"rule"` // of the violation that it explains
	Pool     string           `json:"pool,omitempty"`
	Shard    string           `json:"shard,omitempty"`
	Resource string           `json:"resource,omitempty"`
	// Needs and Has are set with Resource: a pool's demand and room, or a shard's demand and the
	// free space of the machine that comes nearest to taking it.
	Needs   float64 `json:"needs,omitempty"`
	Has     float64 `json:"has,omitempty"`
	Message string  `json:"message"`
}

// Each violation explained takes a few passes over the cluster.
const (
	explainedPerRule = 3
	explainedInAll   = 8
	culpritsTried    = 4
)

func (c *Cluster) explainViolations(d *Diagnosis, violations []constraints.Violation) {
	if len(violations) == 0 {
		return
	}
	d.Shortfalls = append(d.Shortfalls, c.poolShortfalls()...)
	perRule, explained := map[constraints.Rule]int{}, 0
	for _, v := range violations {
		if perRule[v.Rule]++; perRule[v.Rule] > explainedPerRule || explained == explainedInAll {
			continue
		}
		culprits := c.culprits(v)
		if len(culprits) == 0 {
			continue
		}
		explained++
		shortfall, way := c.explainViolation(v, culprits)
		if !slices.Contains(d.Shortfalls, shortfall) {
			d.Shortfalls = append(d.Shortfalls, shortfall)
		}
		if len(d.Advice) == 0 && way != nil {
			d.advise(c.repairAdvice(way))
		}
	}
}

// poolShortfalls finds the resources of which no placement on the kept machines has enough.
func (c *Cluster) poolShortfalls() []Shortfall {
	p := c.p
	demand, _ := c.poolDemand()
	usable := model.NewMatrix(len(p.Pools), len(p.Resources))
	ceiling := usable.Clone()
	for m := range c.machineCount() {
		for r := range p.Resources {
			if pool := int(p.Machines[m].Pool); c.kept[m] {
				usable.Row(pool)[r] += p.Usable(m, r)
				ceiling.Row(pool)[r] += min(p.Usable(m, r), c.limits.Ceiling.Row(int(m))[r])
			}
		}
	}
	var shortfalls []Shortfall
	for i, needs := range demand.Values {
		pool, r := p.Pools[i/demand.Width], i%demand.Width
		resource, who := &p.Resources[r], "the cluster"
		if len(p.Pools) > 1 {
			who = "pool " + model.Printable(pool)
		}
		rule, has, where := constraints.RuleCapacity, usable.Values[i], ""
		if needs <= resource.Allowance(has) {
			rule, has, where = constraints.RuleCeiling, ceiling.Values[i], " under the ceiling"
		}
		if !resource.BalanceOnly && needs > resource.Allowance(has) {
			shortfalls = append(shortfalls, Shortfall{
				Rule: rule, Pool: pool, Resource: resource.Name, Needs: resource.Value(needs), Has: resource.Value(has),
				Message: fmt.Sprintf("%s is %s short of %s%s: the shards need %s, and the kept machines have %s",
					who, resource.Format(needs-has), p.ResourceName(r), where, resource.Format(needs), resource.Format(has)),
			})
		}
	}
	return shortfalls
}

// culprits returns a few shards of which any, by leaving, would lessen v: the easiest to move first.
func (c *Cluster) culprits(v constraints.Violation) []model.ShardID {
	p := c.p
	if v.Shard != "" {
		s, _ := p.FindShard(v.Shard)
		return []model.ShardID{s}
	}
	var shards []model.ShardID
	m, _ := p.FindMachine(v.Machine)
	switch v.Rule {
	case constraints.RuleCapacity, constraints.RuleCeiling:
		r := slices.IndexFunc(p.Resources, func(r model.Resource) bool { return r.Name == v.Resource })
		shards = matching(c.shardsOn(m), func(s model.ShardID) bool { return c.amount(s, r) > 0 })
	case constraints.RuleConflict:
		shards = matching(c.shardsOn(m), func(s model.ShardID) bool { return p.Groups[p.Shards[s].Group].Name == v.Group })
	case constraints.RuleZone:
		group := slices.IndexFunc(p.Groups, func(g model.Group) bool { return g.Name == v.Group })
		shards = matching(c.groups.Of(int32(group)), func(s model.ShardID) bool {
			return c.at[s] != model.Unassigned && p.Zones[p.Machines[c.at[s]].Zone] == v.Zone
		})
	case constraints.RuleIndexSpread:
		shards = matching(c.shardsOn(m), func(s model.ShardID) bool { return p.Indexes[p.Shards[s].Index].Name == v.Index })
	}
	list := shortlist[model.ShardID]{size: culpritsTried}
	for _, s := range shards {
		if !p.Shards[s].Pinned {
			list.offer(s, -c.measure.Size(s))
		}
	}
	if len(list.items) == 0 {
		return shards[:min(1, len(shards))]
	}
	return list.items
}

func matching(shards []model.ShardID, wanted func(model.ShardID) bool) []model.ShardID {
	return slices.DeleteFunc(slices.Clone(shards), func(s model.ShardID) bool { return !wanted(s) })
}

// explainViolation tells of the first culprit for which there is a way out, or else of the first.
func (c *Cluster) explainViolation(v constraints.Violation, culprits []model.ShardID) (Shortfall, *way) {
	var first Shortfall
	for _, s := range culprits {
		answers := c.survey(s, v.Rule, targetsTried)
		shortfall := Shortfall{Rule: v.Rule, Shard: c.p.Shards[s].ID, Message: c.sumUp(s, answers)}
		if answers.accepting > 0 {
			shortfall.Message = "once the plan has ended, " + shortfall.Message
		} else if len(answers.misses.items) > 0 {
			o := answers.misses.items[0]
			resource := &c.p.Resources[o.resource]
			shortfall.Resource, shortfall.Needs, shortfall.Has = resource.Name, resource.Value(c.amount(s, o.resource)), resource.Value(c.free(o.to, o.resource))
		}
		if way := c.findWay(s, answers); way != nil {
			return shortfall, way
		}
		first = cmp.Or(first, shortfall)
	}
	return first, nil
}
