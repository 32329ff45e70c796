package testcluster

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sra/sra/model"
)

// Size is the shape of a random problem. It needs at least one leaf and one resource.
type Size struct {
	Leaves, Borrowed, Shards, Resources int
}

// Sizes for common needs. Tiny suits Exhaustive.
var (
	Tiny  = Size{Leaves: 3, Borrowed: 1, Shards: 5, Resources: 2}
	Small = Size{Leaves: 12, Borrowed: 2, Shards: 60, Resources: 2}
)

// Random draws a problem, in time linear in its size. Machines and shards are sorted by id.
func Random(seed uint64, size Size, features Features) *model.Problem {
	g := &generator{rng: rand.New(rand.NewPCG(seed, 0)), size: size, Features: features}
	g.drawResources()
	g.drawMachines()
	g.drawIndexes()
	g.drawShards()
	g.place()
	return g.p
}

type generator struct {
	Features
	p    *model.Problem
	rng  *rand.Rand
	size Size
	unit int64 // the capacity of a plain machine
}

// sometimes reports true once in n times, if the feature is on.
func (g *generator) sometimes(feature Features, n int) bool {
	return g.Has(feature) && g.rng.IntN(n) == 0
}

func (g *generator) drawResources() {
	resources := make([]model.Resource, g.size.Resources)
	// Coarse amounts make exact fits, where an error of one shows, common.
	g.unit = int64(20 * (1 + g.size.Shards/g.size.Leaves))
	if g.Has(Fractional) {
		g.unit *= 1e9
	}
	for r := range resources {
		resource := model.Resource{Name: resourceName(r), Weight: 1, Transient: r == 0}
		if g.Has(Weights) {
			resource.Weight, resource.Transient = float64(g.rng.IntN(5))/2, g.rng.IntN(2) == 0
		}
		if g.Has(Tolerances) {
			resource.Tolerance = float64(g.rng.IntN(6))
		}
		if g.Has(Fractional) {
			resource.Fractional, resource.Decimals = true, 9
		}
		if g.Has(BalanceOnly) && r > 0 && r == len(resources)-1 {
			resource.BalanceOnly, resource.Transient = true, false
		}
		resources[r] = resource
	}
	g.p = model.NewProblem(resources...)
	if g.Has(Zones) {
		g.p.Zones = []string{"a", "b", "c"}[:min(g.size.Leaves, 2+g.rng.IntN(2))]
	}
	if g.Has(Pools) {
		g.p.Pools = []string{"cold", "hot"}[:min(g.size.Leaves, 2)]
	}
	if g.Has(Labels) {
		g.p.Requirements = append(g.p.Requirements, []string{"ssd"}, []string{"gpu", "ssd"})
	}
}

func (g *generator) drawMachines() {
	p := g.p
	for i := range g.size.Leaves + g.size.Borrowed {
		machine := model.Machine{
			ID: numbered("m", i, g.size.Leaves), Borrowed: i >= g.size.Leaves,
			Zone: model.ZoneID(g.rng.IntN(len(p.Zones))), Pool: model.PoolID(g.rng.IntN(len(p.Pools))),
			Labels: p.Requirements[g.rng.IntN(len(p.Requirements))],
		}
		if g.Has(Hosts) {
			machine.Host = fmt.Sprint("h", i/2, p.Zones[machine.Zone])
		}
		founder := i < len(p.Pools) // gives its pool an undrained leaf
		switch {
		case machine.Borrowed:
			machine.ID = numbered("x", i-g.size.Leaves, g.size.Borrowed)
			machine.Unreturnable = g.sometimes(LoadedBorrowed, 6)
		case founder:
			machine.Pool = model.PoolID(i)
		case g.sometimes(Drains, min(6, g.size.Leaves)):
			machine.State = model.Drain
		}
		if machine.State == model.Active && g.sometimes(Cordons, 5) {
			machine.State = model.Cordon
		}
		if !machine.Borrowed {
			machine.Unreturnable = g.sometimes(Unreturnable, 3)
		}
		if mean := int32(g.size.Shards / g.size.Leaves); g.sometimes(CountRanges, 2) {
			machine.Count = model.CountRange{Least: g.rng.Int32N(mean + 1), Most: mean + 1 + g.rng.Int32N(2)}
		}
		g.drawCapacities(p.AddMachine(machine, make([]int64, len(p.Resources))...), founder)
	}
}

func (g *generator) drawCapacities(m model.MachineID, founder bool) {
	p := g.p
	for r := range p.Resources {
		capacity := g.unit
		if g.Has(MixedMachines) {
			capacity = g.unit * (2 + g.rng.Int64N(5)) / 4
		}
		if !founder && g.sometimes(Zeros, 10) {
			capacity = 0
		}
		p.Capacity.Row(int(m))[r] = capacity
		if p.Resources[r].BalanceOnly {
			continue
		}
		if g.sometimes(Reservations, 2) {
			p.Reserved.Row(int(m))[r] = g.rng.Int64N(capacity/5 + 1)
		}
		if g.sometimes(FillLimits, 2) {
			p.FillLimit.Row(int(m))[r] = p.Usable(m, r) * (6 + g.rng.Int64N(4)) / 10
		}
	}
}

func (g *generator) drawIndexes() {
	if !g.Has(IndexSpread | CountRanges) {
		return
	}
	count := 2 + g.size.Shards/(2*g.size.Leaves)
	for i := range count {
		index := model.Index{Name: numbered("i", i, count)}
		if g.Has(IndexSpread) {
			index.MaxPerMachine = g.rng.Int32N(4)
		}
		if g.sometimes(CountRanges, 2) {
			index.Count = model.CountRange{Least: g.rng.Int32N(2), Most: g.rng.Int32N(4)}
		}
		g.p.Indexes = append(g.p.Indexes, index)
	}
}

func (g *generator) drawShards() {
	p := g.p
	fullness := 0.3 + 0.5*g.rng.Float64()
	mean := fullness * float64(g.unit) * float64(g.size.Leaves) / float64(max(g.size.Shards, g.size.Leaves))
	for len(p.Shards) < g.size.Shards {
		// Replicas share all but their id, demand and pin.
		shard := model.Shard{Home: model.Unassigned, Index: model.IndexID(g.rng.IntN(len(p.Indexes)))}
		shard.Pool = p.Machines[g.rng.IntN(g.size.Leaves)].Pool
		if g.sometimes(Labels, 3) {
			shard.Requires = model.RequirementID(g.rng.IntN(len(p.Requirements)))
		}
		copies := 1
		if g.Has(Groups|Zones) && g.rng.IntN(4) > 0 {
			copies = 1 + g.rng.IntN(3)
			group := model.Group{Name: numbered("g", len(p.Groups), g.size.Shards+1)}
			if g.sometimes(Zones, 4) {
				group.MaxPerZone = 1 + g.rng.Int32N(2)
			}
			shard.Group = p.AddGroup(group)
		}
		for range min(copies, g.size.Shards-len(p.Shards)) {
			shard.ID, shard.Pinned = numbered("s", len(p.Shards), g.size.Shards), g.sometimes(Pins, 6)
			demand := make([]int64, len(p.Resources))
			for r := range demand {
				if !g.sometimes(Zeros, 6) {
					demand[r] = int64(math.Ceil(mean * (0.1 + 1.8*g.rng.Float64())))
				}
			}
			p.AddShard(shard, demand...)
		}
	}
}

// numbered pads i so that count such names sort in their order.
func numbered(prefix string, i, count int) string {
	return fmt.Sprintf("%s%0*d", prefix, len(fmt.Sprint(count-1)), i)
}
