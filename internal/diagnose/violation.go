package diagnose

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Each violation explained takes a few passes over the cluster.
const (
	explainedPerRule = 3
	explainedInAll   = 8
	culpritsTried    = 4
)

// explainViolations adds the shortfalls behind the violations that remain, and the first repair
// that looser options would make.
func (c *Cluster) explainViolations(d *Diagnosis, violations []constraints.Violation) {
	if len(violations) == 0 {
		return
	}
	d.Shortfalls = append(d.Shortfalls, c.SpaceShortfalls()...)
	lacksSpace := len(d.Shortfalls) > 0 // which says it all, and needs only one example
	perRule, explained := map[constraints.Rule]int{}, 0
	for _, v := range violations {
		perRule[v.Rule]++
		if perRule[v.Rule] > explainedPerRule || explained == explainedInAll {
			continue
		}
		culprits := c.easiestToMove(c.culprits(v, perRule[v.Rule]))
		if len(culprits) == 0 {
			continue
		}
		explained++
		shortfall, repair := c.explainViolation(v.Rule, culprits)
		told := slices.ContainsFunc(d.Shortfalls, func(s Shortfall) bool { return s.Rule == shortfall.Rule && s.Shard == shortfall.Shard })
		if !told && (!lacksSpace || explained == 1) {
			d.Shortfalls = append(d.Shortfalls, shortfall)
		}
		d.Repair = cmp.Or(d.Repair, repair)
	}
}

// culprits returns the shards of which any, by leaving, would lessen v, the nth violation of its rule.
func (c *Cluster) culprits(v constraints.Violation, nth int) []model.ShardID {
	p := c.p
	if crowding, found := c.crowding(v.Rule); found {
		return c.crowded(crowding, nth)
	}
	if s, found := p.FindShard(v.Shard); found {
		return []model.ShardID{s}
	}
	m, found := p.FindMachine(v.Machine)
	r := p.ResourceNamed(v.Resource)
	if !found || r < 0 {
		return nil
	}
	if v.Rule == constraints.RuleCeiling && c.given.Ceiling.Row(int(m))[r] == model.NoLimit {
		return nil // the ceiling is out of reach, and a move would only pass the excess on
	}
	return slices.DeleteFunc(slices.Clone(c.shardsOn(m)), func(s model.ShardID) bool { return c.amount(s, r) == 0 })
}

// crowded returns the shards that are in a place with too many of their set, for the nth such set.
func (c *Cluster) crowded(crowding constraints.Crowding, nth int) (shards []model.ShardID) {
	for set := int32(0); int(set) < crowding.Sets() && nth > 0; set++ {
		shards = shards[:0]
		for _, s := range c.now.Members(crowding, set) {
			if m, limit := c.now.At[s], crowding.Limit(set); limit > 0 && m != model.Unassigned && constraints.Excess(c.now.Count(crowding, s, m), limit) > 0 {
				shards = append(shards, s)
			}
		}
		if len(shards) > 0 {
			nth--
		}
	}
	return shards
}

// easiestToMove returns the smallest few shards that are not pinned, or else one that is.
func (c *Cluster) easiestToMove(shards []model.ShardID) []model.ShardID {
	list := shortlist[model.ShardID]{size: culpritsTried}
	for _, s := range shards {
		if !c.p.Shards[s].Pinned {
			list.offer(s, -c.measure.Size(s))
		}
	}
	if len(list.items) == 0 {
		return shards[:min(1, len(shards))]
	}
	return list.items
}

// explainViolation tells of the first culprit for which there is a repair, or else of the first.
func (c *Cluster) explainViolation(broken constraints.Rule, culprits []model.ShardID) (first Shortfall, _ *Repair) {
	for _, s := range culprits {
		answers := c.ask(s, broken, targetsTried)
		shortfall := Shortfall{Rule: broken, Shard: c.p.Shards[s].ID, Stuck: answers}
		if answers.Accepting == 0 && len(answers.Misses) > 0 {
			o := answers.Misses[0]
			resource := &c.p.Resources[o.Resource]
			shortfall.Resource, shortfall.Needs, shortfall.Has = resource.Name, resource.Value(o.Needs), resource.Value(o.Free)
		}
		if repair := c.findRepair(s, answers); repair != nil {
			return shortfall, repair
		}
		first = cmp.Or(first, shortfall)
	}
	return first, nil
}
