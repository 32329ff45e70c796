package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// usefulShare is the least part of a deviation that a thing must account for to be named its cause.
const usefulShare = 0.25

// cause explains the deviation of a kept machine in the resource that costs it most, of those that a reader sees.
func (c *Cluster) cause(m model.MachineID) Cause {
	r, cost := NoResource, 0.0
	for resource, load := range c.load(m) {
		if own := c.cost.OfLoad(m, resource, load); own > cost+noise && !c.p.Resources[resource].Auxiliary() {
			r, cost = resource, own
		}
	}
	switch {
	case c.imbalance(m) <= noise:
		return Cause{Kind: Balanced, Evidence: Evidence{Machine: m}}
	case r == NoResource:
		return Cause{Kind: Tolerance, Evidence: Evidence{Machine: m}}
	case c.options.RepairOnly:
		return c.offTarget(RepairOnly, m, r)
	}
	if cause, found := c.shiftedPool(m, r, 2*usefulShare); found {
		return cause
	}
	trades, least := c.sample(m, r), usefulShare*(math.Abs(c.deviation(m, r))-c.cost.Tolerances[r])
	best := easiest(c.sortByObstacle(trades, m, r), least)
	if free := c.withoutBalancer(trades, m, r, least); free != nil && (best == nil || len(free.kinds) < len(best.kinds)) {
		return c.offTarget(Balancer, m, r)
	}
	if best == nil || len(best.kinds) > 1 {
		c.split(trades, m, r)
		if inParts := easiest(c.sortByObstacle(trades, m, r), least); best == nil || inParts != nil && len(inParts.kinds) < len(best.kinds) {
			best = inParts
		}
	}
	if best == nil {
		if cause, found := c.shiftedPool(m, r, leastNet); found {
			return cause
		}
		return c.offTarget(TradeOff, m, r)
	}
	return c.blame(best, m, r)
}

// withoutBalancer returns the easiest trades that would bring that much relief, were it not for the weights of
// the cluster's own balancer. It returns nil if there are no such trades, or no such weights.
func (c *Cluster) withoutBalancer(trades []Trade, m model.MachineID, r int, least float64) *blocked {
	weights := c.p.ResourceNamed(model.BalancerResource)
	if weights < 0 {
		return nil
	}
	penalty := c.cost.Weights[weights]
	c.cost.Weights[weights] = 0
	best := easiest(c.sortByObstacle(trades, m, r), least)
	c.cost.Weights[weights] = penalty
	return best
}

// easiest picks among the groups that bring at least that relief: one with the fewest obstacles,
// and the easiest to lift unless another brings twice as much. It returns nil if there is none.
func easiest(groups []blocked, least float64) *blocked {
	groups = slices.DeleteFunc(groups, func(g blocked) bool { return g.relief < least })
	if len(groups) == 0 {
		return nil
	}
	slices.SortStableFunc(groups, func(a, b blocked) int {
		return cmp.Or(cmp.Compare(len(a.kinds), len(b.kinds)), cmp.Compare(b.relief, a.relief))
	})
	best := &groups[0]
	for i, g := range groups[1:] {
		if len(g.kinds) == len(best.kinds) && g.relief >= groups[0].relief/2 && ease(g.kinds[0]) > ease(best.kinds[0]) {
			best = &groups[i+1]
		}
	}
	return best
}

// offTarget returns a cause for the level of machine m in resource r.
func (c *Cluster) offTarget(kind Kind, m model.MachineID, r int) Cause {
	return Cause{Kind: kind, Resource: c.p.Resources[r].Name, Evidence: Evidence{
		Machine: m, Resource: r, Level: c.measure.Percent(m, r, c.load(m)[r]), Target: c.measure.Whole(m, r, c.target(m, r)),
	}}
}

// blame makes a cause of what stops the best of a group of trades.
func (c *Cluster) blame(group *blocked, m model.MachineID, r int) Cause {
	t, cause := group.trades[0], c.offTarget(Movable, m, r)
	cause.Shard, cause.Resource, cause.Evidence.Trade = c.p.Shards[t.Shard].ID, "", t.Trade
	obstacles := append(c.obstacles(nil, t.Trade, t.gain), t.stoppedBy(ShardSizes, r))
	for i, kind := range group.kinds {
		o := obstacles[slices.IndexFunc(obstacles, func(o Obstacle) bool { return o.Kind == kind })]
		cause.Evidence.Obstacles = append(cause.Evidence.Obstacles, c.detailed(o))
		if i == 0 {
			cause.Kind, cause.Also, cause.Resource, cause.Shard = kind, group.kinds[1:], ResourceID(c.p, o.Resource), c.p.Shards[o.Shard].ID
		}
	}
	if cause.Kind == ShardSizes && c.isHuge(t.Shard, r) {
		cause.Kind, cause.Evidence.Level = HugeShard, c.measure.Percent(t.From, r, c.amount(t.Shard, r))
	}
	return cause
}

func (c *Cluster) target(m model.MachineID, r int) float64 {
	return c.measure.Target(c.p.Machines[m].Pool)[r]
}

// isHuge reports whether a shard would by itself put even the largest machine open to it above the
// target, by at least half as much as its own machine is.
func (c *Cluster) isHuge(s model.ShardID, r int) bool {
	largest := c.now.At[s]
	for m := range c.machineCount() {
		if c.kept[m] && c.p.Usable(m, r) > c.p.Usable(largest, r) && c.given.Eligible(s, m) {
			largest = m
		}
	}
	return c.measure.Deviation(largest, r, c.amount(s, r)) > max(0, c.deviation(c.now.At[s], r)/2)
}

// shiftedPool finds that the kept machines of m's pool miss the target together, by at least that
// share of the deviation of m. No move among them can change that.
func (c *Cluster) shiftedPool(m model.MachineID, r int, share float64) (Cause, bool) {
	var load, keptSize, servingSize float64 // sizes are in units of load per point
	for other := range c.machineCount() {
		machine, perUnit := &c.p.Machines[other], c.measure.PerUnit(other)[r]
		if machine.Pool != c.p.Machines[m].Pool || perUnit == 0 {
			continue
		}
		if machine.Serving() {
			servingSize += 1 / perUnit
		}
		if c.kept[other] {
			load, keptSize = load+float64(c.load(other)[r]), keptSize+1/perUnit
		}
	}
	target := c.target(m, r)
	shift := load/keptSize - target
	if shift/c.deviation(m, r) < share {
		return Cause{}, false
	}
	cause := c.offTarget(Unplaced, m, r)
	cause.Evidence.Level = c.measure.Whole(m, r, load/keptSize)
	if byExchange := target*servingSize/keptSize - target; byExchange/shift >= 0.5 {
		cause.Kind = Exchange
	}
	return cause, true
}
