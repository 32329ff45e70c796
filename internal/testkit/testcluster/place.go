package testcluster

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// placeTries bounds the machines tried for a shard, which keeps the generator linear.
const placeTries = 20

// placer puts shards on random machines, and breaks a rule only where Broken asks for it.
type placer struct {
	*generator
	limits *constraints.Limits
	loads  model.Matrix
	counts []map[[2]int32]int32 // per Crowding, by set and place
}

func (g *generator) place() {
	p := g.p
	pl := &placer{generator: g, limits: constraints.NewLimits(p, model.DefaultOptions().Rules), loads: p.Loads(nil)}
	for range pl.limits.Crowdings() {
		pl.counts = append(pl.counts, map[[2]int32]int32{})
	}
	for s := range model.ShardID(len(p.Shards)) {
		switch {
		case g.sometimes(Broken, 12):
		case g.sometimes(Broken, 4):
			pl.put(s, pl.anyMachine())
		default:
			pl.put(s, pl.validMachine(s))
		}
	}
	if !g.Has(Broken) {
		g.loosenZones()
	}
}

func (pl *placer) anyMachine() model.MachineID {
	if pl.size.Borrowed > 0 && pl.sometimes(LoadedBorrowed, 1+pl.size.Leaves/pl.size.Borrowed*2) {
		return model.MachineID(pl.size.Leaves + pl.rng.IntN(pl.size.Borrowed))
	}
	return model.MachineID(pl.rng.IntN(pl.size.Leaves))
}

// validMachine finds a place for shard s. Failing that, it strips the shard until it fits anywhere.
func (pl *placer) validMachine(s model.ShardID) model.MachineID {
	demand := pl.p.Demand.Row(int(s))
	for try := range placeTries {
		if m := pl.anyMachine(); pl.accepts(m, s) {
			return m
		}
		if try >= placeTries/2 {
			for r := range demand {
				demand[r] -= demand[r] / 4
			}
		}
	}
	m, shard := pl.anyMachine(), &pl.p.Shards[s]
	*shard = model.Shard{ID: shard.ID, Pool: pl.p.Machines[m].Pool}
	for r, load := range pl.loads.Row(int(m)) {
		demand[r] = max(0, min(demand[r], pl.p.Usable(m, r)-load))
	}
	return m
}

func (pl *placer) accepts(m model.MachineID, s model.ShardID) bool {
	for r, amount := range pl.p.Demand.Row(int(s)) {
		if pl.loads.Row(int(m))[r]+amount > pl.limits.Capacity.Row(int(m))[r] {
			return false
		}
	}
	for i, c := range pl.limits.Crowdings() {
		if constraints.Crowded(pl.counts[i][[2]int32{c.Set(s), c.Place(m)}], 1, c.Limit(c.Set(s))) {
			return false
		}
	}
	return pl.limits.Eligible(s, m)
}

func (pl *placer) put(s model.ShardID, m model.MachineID) {
	pl.p.Shards[s].Home = m
	pl.loads.Add(int(m), pl.p.Demand.Row(int(s)))
	for i, c := range pl.limits.Crowdings() {
		if c.Limit(c.Set(s)) > 0 {
			pl.counts[i][[2]int32{c.Set(s), c.Place(m)}]++
		}
	}
}

// loosenZones keeps the zone limits that the shards were placed under: the default of a group
// that lost a stripped shard may have fallen since.
func (g *generator) loosenZones() {
	p := g.p
	limits := constraints.NewLimits(p, model.DefaultOptions().Rules)
	counts := map[[2]int32]int32{}
	for _, shard := range p.Shards {
		if limit := limits.MaxPerZone[shard.Group]; limit > 0 {
			key := [2]int32{int32(shard.Group), int32(p.Machines[shard.Home].Zone)}
			counts[key]++
			if counts[key] > limit {
				p.Groups[shard.Group].MaxPerZone = max(p.Groups[shard.Group].MaxPerZone, counts[key])
			}
		}
	}
}
