package advise

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// candidates are the machines of one pool that may still be retired.
type candidates struct {
	limits   *constraints.Limits
	machines int               // serving machines of the pool
	open     []model.MachineID // the smallest first, and of equals the emptiest
	spare    []int64           // per resource: the room of all those leaves beyond the pool's demand
	loads    model.Matrix
	size     []float64 // per machine: its share of the pool's capacity, weighed by how full each resource is
	zones    []zoneSize
}

type zoneSize struct {
	machines int
	size     float64
}

func newCandidates(limits *constraints.Limits, pool model.PoolID) *candidates {
	p := limits.Problem
	c := &candidates{limits: limits, loads: p.Loads(p.Homes()), spare: make([]int64, len(p.Resources)), size: make([]float64, len(p.Machines)), zones: make([]zoneSize, len(p.Zones))}
	pinned := make([]bool, len(p.Machines))
	for s, shard := range p.Shards {
		if shard.Pinned && shard.Home != model.Unassigned {
			pinned[shard.Home] = true
		} else if shard.Pinned {
			continue
		}
		for r, amount := range p.Demand.Row(s) {
			if shard.Pool == pool {
				c.spare[r] -= amount
			}
		}
	}
	for m := range model.MachineID(len(p.Machines)) {
		machine := &p.Machines[m]
		if machine.Pool != pool || !machine.Serving() {
			continue
		}
		for r, target := range limits.Measure.Target(pool) {
			c.spare[r] += c.room(m, r)
			if perUnit := limits.Measure.PerUnit(m)[r]; perUnit > 0 {
				c.size[m] += target * limits.Measure.MeanPerUnit()[r] / perUnit
			}
		}
		c.machines++
		c.zones[machine.Zone].machines++
		c.zones[machine.Zone].size += c.size[m]
		if !pinned[m] && !machine.Unreturnable {
			c.open = append(c.open, m)
		}
	}
	slices.SortStableFunc(c.open, func(a, b model.MachineID) int {
		return cmp.Or(cmp.Compare(c.size[a], c.size[b]), cmp.Compare(c.fullness(a), c.fullness(b)))
	})
	return c
}

// room returns the most that a machine may end with, or 0 for a resource that has no limit.
func (c *candidates) room(m model.MachineID, r int) int64 {
	if c.limits.Problem.Resources[r].BalanceOnly {
		return 0
	}
	return c.limits.MostAtEnd(m, r, c.loads.Row(int(m))[r])
}

func (c *candidates) fullness(m model.MachineID) (sum float64) {
	for r, load := range c.loads.Row(int(m)) {
		sum += c.limits.Measure.Utilization(m, r, load)
	}
	return sum
}

// atMost returns how many machines could go if, for each resource, those with least room of it went.
func (c *candidates) atMost() int {
	most := min(len(c.open), max(0, c.machines-1))
	for r, spare := range c.spare {
		if c.limits.Problem.Resources[r].BalanceOnly {
			continue
		}
		byRoom := slices.SortedFunc(slices.Values(c.open), func(a, b model.MachineID) int { return cmp.Compare(c.room(a, r), c.room(b, r)) })
		for count, m := range byRoom {
			spare -= c.room(m, r)
			if spare < 0 {
				most = min(most, count)
				break
			}
		}
	}
	return most
}

// order lists the machines as they should go: each the one that takes the least share of what is left
// of its zone. The last of a zone stays, since fewer zones would loosen the zone rule unseen.
func (c *candidates) order() []model.MachineID {
	p, zones := c.limits.Problem, slices.Clone(c.zones)
	var order []model.MachineID
	share := make([]float64, len(p.Machines)) // rises within a zone, as sizes rise and less is left
	for _, m := range c.open {
		if zone := &zones[p.Machines[m].Zone]; zone.machines > 1 {
			share[m], order = c.size[m]/cmp.Or(zone.size, 1), append(order, m)
			zone.machines, zone.size = zone.machines-1, zone.size-c.size[m]
		}
	}
	slices.SortStableFunc(order, func(a, b model.MachineID) int { return cmp.Compare(share[a], share[b]) })
	return order
}

func (c *candidates) retire(machines []model.MachineID) {
	gone := map[model.MachineID]bool{}
	for _, m := range machines {
		zone := &c.zones[c.limits.Problem.Machines[m].Zone]
		zone.machines, zone.size, gone[m] = zone.machines-1, zone.size-c.size[m], true
	}
	c.open = slices.DeleteFunc(c.open, func(m model.MachineID) bool { return gone[m] })
}

// keepLike gives up on the machines with the zone, state and labels of one that could not go. None is smaller.
func (c *candidates) keepLike(needed model.MachineID) {
	machines := c.limits.Problem.Machines
	c.open = slices.DeleteFunc(c.open, func(m model.MachineID) bool {
		a, b := &machines[m], &machines[needed]
		return a.Zone == b.Zone && a.State == b.State && slices.Equal(a.Labels, b.Labels)
	})
}
