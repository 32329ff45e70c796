package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// usefulShare is the least part of a deviation that a thing must account for to be named its cause.
const usefulShare = 0.25

// cause explains the deviation of a kept machine in the resource that costs it most.
func (c *Cluster) cause(m model.MachineID) Cause {
	r, cost := noResource, 0.0
	for resource, load := range c.load(m) {
		if own := c.cost.OfLoad(m, resource, load); own > cost+noise {
			r, cost = resource, own
		}
	}
	switch {
	case c.imbalance(m) <= noise:
		return Cause{Kind: Balanced, Message: c.p.MachineName(m) + " is on target"}
	case r == noResource:
		return Cause{Kind: Tolerance, Message: c.p.MachineName(m) + " is within the tolerance of every resource (--tolerance)"}
	case c.options.RepairOnly:
		return Cause{Kind: RepairOnly, Resource: c.resourceID(r), Message: c.describeLoad(m, r) + ", and --repair-only makes no move for balance"}
	}
	if cause, found := c.shiftedPool(m, r, 2*usefulShare); found {
		return cause
	}
	trades, least := c.sample(m, r), usefulShare*(math.Abs(c.deviation(m, r))-c.cost.Tolerances[r])
	best := easiest(c.sortByObstacle(trades, m, r), least)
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
		return Cause{Kind: TradeOff, Resource: c.resourceID(r), Message: c.describeLoad(m, r) +
			", and each move or swap that was tried loses about as much in another resource or on the other machine"}
	}
	return c.blame(best, m, r)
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

// blame words a group of trades by the best of them.
func (c *Cluster) blame(group *blocked, m model.MachineID, r int) Cause {
	p, t := c.p, group.trades[0]
	cause := Cause{Kind: Movable, Shard: p.Shards[t.shard].ID, witness: t.trade}
	obstacles := c.obstacles(nil, t.trade, t.gain)
	var subjects, reasons []string
	for i, kind := range group.kinds {
		o := obstacle{t.trade, kind, r}
		if kind != ShardSizes {
			o = obstacles[slices.IndexFunc(obstacles, func(o obstacle) bool { return o.kind == kind })]
			reasons = append(reasons, c.describe(o))
		}
		subjects = append(subjects, c.subject(o))
		if i == 0 {
			cause.Kind, cause.Also, cause.Resource, cause.Shard = kind, group.kinds[1:], c.resourceID(o.resource), p.Shards[o.shard].ID
		}
	}
	what := fmt.Sprintf("moving shard %s from %s to %s", p.ShardName(t.shard), p.MachineName(t.from), p.MachineName(t.to))
	switch {
	case t.parts > 1:
		what = fmt.Sprintf("moving a part of shard %s from %s to %s", p.ShardName(t.shard), p.MachineName(t.from), p.MachineName(t.to))
	case t.other != model.NoShard:
		what = fmt.Sprintf("swapping shard %s on %s with %s on %s", p.ShardName(t.shard), p.MachineName(t.from), p.ShardName(t.other), p.MachineName(t.to))
	}
	switch {
	case cause.Kind == Movable:
		cause.Message = fmt.Sprintf("%s; %s would help, and no rule forbids it", c.describeLoad(m, r), what)
	case cause.Kind == ShardSizes && c.isHuge(t.shard, r):
		cause.Kind, cause.Message = HugeShard, fmt.Sprintf("shard %s is too large to balance: alone it takes %.1f%% of the %s of %s, and the target is %.1f%%",
			p.ShardName(t.shard), c.measure.Utilization(t.from, r, c.amount(t.shard, r)), p.ResourceName(r), p.MachineName(t.from), c.target(m, r))
	case cause.Kind == ShardSizes:
		cause.Message = fmt.Sprintf("%s: %s; smaller shards would even that out, but no move or swap of whole ones helps much", subjects[0], c.describeLoad(m, r))
	default:
		cause.Message = fmt.Sprintf("%s: %s; %s would help, but %s", strings.Join(subjects, " and "), c.describeLoad(m, r), what, strings.Join(reasons, ", and "))
	}
	return cause
}

func (c *Cluster) subject(o obstacle) string {
	switch o.kind {
	case Transient:
		return "too little headroom in transient " + c.p.ResourceName(o.resource)
	case Waves:
		return "the number of waves"
	case MinGain:
		return "the price of moves"
	case ShardSizes:
		return "the sizes of the shards"
	case Budget, Margin:
		return "the " + constraints.Rule(o.kind).Words()
	}
	return "the " + constraints.Rule(o.kind).Words() + " rule"
}

func (c *Cluster) target(m model.MachineID, r int) float64 {
	return c.measure.Target(c.p.Machines[m].Pool)[r]
}

func (c *Cluster) describeLoad(m model.MachineID, r int) string {
	return fmt.Sprintf("%s is at %.1f%% of its %s against a target of %.1f%%",
		c.p.MachineName(m), c.measure.Utilization(m, r, c.load(m)[r]), c.p.ResourceName(r), c.target(m, r))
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
	kind, why := Unplaced, "shards that are still to be drained or placed count in the target"
	if byExchange := target*servingSize/keptSize - target; byExchange/shift >= 0.5 {
		kind, why = Exchange, "the machines kept have another capacity than those returned"
	}
	return Cause{Kind: kind, Resource: c.resourceID(r), Message: fmt.Sprintf(
		"%s: the kept machines together use %.1f%% of their %s, and the target is %.1f%%", why, load/keptSize, c.p.ResourceName(r), target)}, true
}
