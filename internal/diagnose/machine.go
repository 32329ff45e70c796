package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// MachineReport says how far a machine is from the target, and why.
type MachineReport struct {
	Machine   string            `json:"machine"`
	Shards    int               `json:"shards"`
	Imbalance float64           `json:"imbalance"` // its term in the sum; 0 if it is not kept
	Resources []MachineResource `json:"resources"`
	Cause     Cause             `json:"cause"`
}

// MachineResource is one resource of a machine.
type MachineResource struct {
	Resource    string   `json:"resource"`
	Load        float64  `json:"load"`
	Free        *float64 `json:"free"`        // for arrivals; nil if there is no limit
	Utilization float64  `json:"utilization"` // percent
	Target      float64  `json:"target"`      // percent
}

// Machine explains the deviation of machine m by the best moves and swaps that would lower it.
func (c *Cluster) Machine(m model.MachineID) MachineReport {
	report := MachineReport{Machine: c.p.Machines[m].ID, Shards: len(c.shardsOn(m)), Imbalance: c.imbalance(m), Cause: c.cause(m)}
	for r, load := range c.load(m) {
		resource := &c.p.Resources[r]
		entry := MachineResource{
			Resource: resource.Name, Load: resource.Value(load),
			Utilization: c.measure.Utilization(m, r, load), Target: c.measure.Target(c.p.Machines[m].Pool)[r],
		}
		if free := c.free(m, r); free != model.NoLimit {
			entry.Free = new(resource.Value(free))
		}
		report.Resources = append(report.Resources, entry)
	}
	return report
}

func (c *Cluster) imbalance(m model.MachineID) float64 {
	if !c.kept[m] {
		return 0
	}
	return c.measure.MachineImbalance(m, c.load(m))
}

// usefulShare is the least part of a deviation that a thing must account for to be named its cause.
const usefulShare = 0.25

func (c *Cluster) cause(m model.MachineID) Cause {
	switch {
	case !c.kept[m]:
		return c.notKept(m)
	case c.imbalance(m) <= noise:
		return Cause{Kind: Balanced, Message: c.p.MachineName(m) + " is on target"}
	}
	r, deviation := c.worstResource(m)
	if r == noResource {
		return Cause{Kind: Tolerance, Message: c.p.MachineName(m) + " is within the tolerance of every resource (--tolerance)"}
	}
	if cause, found := c.hugeShard(m, r, deviation); found {
		return cause
	}
	if cause, found := c.shiftedPool(m, r, deviation); found {
		return cause
	}
	if t, found := easiest(c.bestTrades(m, r), usefulShare*c.beyondTolerance(r, deviation)); found {
		return c.describeTrade(t)
	}
	side := "above"
	if deviation < 0 {
		side = "below"
	}
	return Cause{Kind: ShardSizes, Resource: c.resourceID(r), Message: fmt.Sprintf(
		"the sizes of the shards: %s is %s %s the %s target, and no move or swap that was tried helps much",
		c.p.MachineName(m), points(math.Abs(deviation)), side, c.p.ResourceName(r))}
}

// worstResource returns the resource whose deviation beyond its tolerance weighs most on m.
func (c *Cluster) worstResource(m model.MachineID) (worst int, deviation float64) {
	worst, most := noResource, 0.0
	for r, load := range c.load(m) {
		signed := c.measure.Deviation(m, r, load)
		if beyond := c.beyondTolerance(r, signed); beyond > most {
			worst, deviation, most = r, signed, beyond
		}
	}
	return worst, deviation
}

// easiest picks, among the trades that gain at least half as much as the best and no less than
// least, the one whose obstacle is easiest to lift.
func easiest(trades []trade, least float64) (trade, bool) {
	for _, t := range trades {
		least = max(least, t.gain/2)
	}
	trades = slices.DeleteFunc(trades, func(t trade) bool { return t.gain < least })
	if len(trades) == 0 {
		return trade{}, false
	}
	ease := func(t trade) int { return slices.Index([]Kind{MinGain, Transient, Waves, Budget, Movable}, t.kind) }
	return slices.MaxFunc(trades, func(a, b trade) int {
		return cmp.Or(cmp.Compare(ease(a), ease(b)), cmp.Compare(a.gain, b.gain))
	}), true
}

// hugeShard finds a shard that would by itself put even the largest machine open to it above the
// target, by at least half of the deviation of m.
func (c *Cluster) hugeShard(m model.MachineID, r int, deviation float64) (Cause, bool) {
	if deviation <= 0 {
		return Cause{}, false
	}
	s := slices.MaxFunc(c.shardsOn(m), func(a, b model.ShardID) int { return cmp.Compare(c.amount(a, r), c.amount(b, r)) })
	roomiest := m
	for other := range c.machineCount() {
		if c.kept[other] && c.p.Usable(other, r) > c.p.Usable(roomiest, r) && c.limits.Eligible(s, other) {
			roomiest = other
		}
	}
	if c.measure.Deviation(roomiest, r, c.amount(s, r)) < deviation/2 {
		return Cause{}, false
	}
	return Cause{Kind: HugeShard, Resource: c.resourceID(r), Shard: c.p.Shards[s].ID, Message: fmt.Sprintf(
		"shard %s is too large to balance: alone it takes %.1f%% of the %s of %s, and the target is %.1f%%",
		c.p.ShardName(s), c.measure.Utilization(m, r, c.amount(s, r)), c.p.ResourceName(r), c.p.MachineName(m),
		c.measure.Target(c.p.Machines[m].Pool)[r])}, true
}

// shiftedPool finds that the kept machines of m's pool miss the target together, by at least half
// of the deviation of m. No move among them can change that.
func (c *Cluster) shiftedPool(m model.MachineID, r int, deviation float64) (Cause, bool) {
	pool := c.p.Machines[m].Pool
	var load, keptSize, leafSize float64 // sizes are in units of load per point
	for other := range c.machineCount() {
		machine, perUnit := &c.p.Machines[other], c.measure.PerUnit(other)[r]
		if machine.Pool != pool || perUnit == 0 {
			continue
		}
		if machine.Serving() {
			leafSize += 1 / perUnit
		}
		if c.kept[other] {
			load, keptSize = load+float64(c.load(other)[r]), keptSize+1/perUnit
		}
	}
	target := c.measure.Target(pool)[r]
	shift := load/keptSize - target
	if shift/deviation < 0.5 {
		return Cause{}, false
	}
	kind, why := Unplaced, "shards that are still to be drained or placed count in the target"
	if byExchange := target*leafSize/keptSize - target; byExchange/shift >= 0.5 {
		kind, why = Exchange, "the machines kept have another capacity than those returned"
	}
	return Cause{Kind: kind, Resource: c.resourceID(r), Message: fmt.Sprintf(
		"%s: the kept machines together use %.1f%% of their %s, and the target is %.1f%%", why, load/keptSize, c.p.ResourceName(r), target)}, true
}

func (c *Cluster) notKept(m model.MachineID) Cause {
	name := c.p.MachineName(m)
	if c.p.Machines[m].State != model.Drain {
		return Cause{Kind: NotKept, Message: name + " is borrowed, and has a target only if a plan keeps it"}
	}
	for _, s := range spreadOut(c.shardsOn(m), shardsTried) {
		if v := c.survey(s, constraints.RuleDrain, 1); v.accepting == 0 {
			return Cause{Kind: NotKept, Shard: c.p.Shards[s].ID, Message: name + " is to be drained, but " + c.sumUp(s, v)}
		}
	}
	return Cause{Kind: NotKept, Message: name + " is to be drained, and so has no target"}
}
