package datasets

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// randomTries is how many machines a shard tries at random before it looks at each in turn.
const randomTries = 100

// place puts each shard, largest first, on a random machine of its pool that has room and keeps its
// group apart. It reports whether all found one. The shards of a group must be neighbours.
func (g *generator) place() bool {
	p, pools := g.p, g.machinesByPool()
	type sized struct {
		size  float32
		shard int32
	}
	order, groupEnds := make([]sized, len(p.Shards)), make([]int32, len(p.Groups))
	for s := range p.Shards {
		p.Shards[s].Home, order[s].shard = model.Unassigned, int32(s)
		groupEnds[p.Shards[s].Group]++
		for r, amount := range p.Demand.Row(s) {
			order[s].size = max(order[s].size, float32(float64(amount)/largestMachine[r%2]))
		}
	}
	for i := 1; i < len(groupEnds); i++ {
		groupEnds[i] += groupEnds[i-1]
	}
	g.assignPools(pools)
	slices.SortFunc(order, func(a, b sized) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.shard, b.shard)) })
	free := p.Capacity.Clone()
	for _, next := range order {
		shard, demand := &p.Shards[next.shard], p.Demand.Row(int(next.shard))
		group := p.Shards[groupEnds[shard.Group-1]:groupEnds[shard.Group]]
		shard.Home = g.pick(pools[shard.Pool], func(m model.MachineID) bool {
			return covers(free.Row(int(m)), demand) && g.keepsApart(group, m)
		})
		if shard.Home == model.Unassigned {
			return false
		}
		free.Subtract(int(shard.Home), demand)
	}
	return true
}

func (g *generator) machinesByPool() [][]model.MachineID {
	pools := make([][]model.MachineID, g.Pools)
	for m, machine := range g.p.Machines {
		pools[machine.Pool] = append(pools[machine.Pool], model.MachineID(m))
	}
	return pools
}

// assignPools gives whole groups to the pools, each a share of the shards that matches its machines.
func (g *generator) assignPools(pools [][]model.MachineID) {
	pool, machines := 0, len(pools[0])
	for s := 1; s < g.Shards; s++ {
		shard := &g.p.Shards[s]
		if shard.Group != g.p.Shards[s-1].Group && s*g.Machines >= machines*g.Shards {
			pool++
			machines += len(pools[pool])
		}
		shard.Pool = model.PoolID(pool)
	}
}

func (g *generator) pick(machines []model.MachineID, fits func(model.MachineID) bool) model.MachineID {
	at := 0
	for try := range randomTries + len(machines) {
		at++
		if try < randomTries {
			at = g.random.IntN(len(machines))
		} else if at == len(machines) {
			at = 0
		}
		if fits(machines[at]) {
			return machines[at]
		}
	}
	return model.Unassigned
}

func covers(free, demand []int64) bool {
	for r, amount := range demand {
		if amount > free[r] {
			return false
		}
	}
	return true
}

// keepsApart reports whether one more shard of a group on m leaves it on distinct machines, and as
// even over the zones as it can be.
func (g *generator) keepsApart(group []model.Shard, m model.MachineID) bool {
	inZone := 0
	for i := range group {
		if home := group[i].Home; home == m {
			return false
		} else if home != model.Unassigned && int(home)%g.Zones == int(m)%g.Zones {
			inZone++
		}
	}
	return inZone < ceilDiv(len(group), g.Zones)
}
