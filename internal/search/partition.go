package search

import (
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// MaxBlock is the most machines in a block that is searched pair by pair. Their tables then stay in a core's own cache.
	MaxBlock = 64
	// leastBlock is the fewest machines worth a thread.
	leastBlock = 12
	// tradersTogether is how many machines that have traded are drawn into a block together.
	tradersTogether = 3
)

// blockCount is even where it can be, so that two threads finish a round together.
func blockCount(machines, most int) int {
	if machines < 2*leastBlock {
		return 1
	}
	return (machines + 2*most - 1) / (2 * most) * 2
}

// partitioner draws the blocks of a round.
type partitioner struct {
	st       *state.State
	freedom  float64 // chance that a round mixes zones
	shuffled []model.MachineID
	placed   []bool
	partners []model.MachineID   // per machine, for this round
	parts    [][]model.MachineID // by pool, or by pool and zone
	part     []int32             // per machine: its part when zones are apart
	blockOf  []int32
	blocks   [][]model.MachineID
	round    int
}

func newPartitioner(st *state.State) partitioner {
	p := st.Problem
	d := partitioner{st: st, freedom: 1, placed: make([]bool, len(p.Machines)), parts: make([][]model.MachineID, len(p.Pools))}
	d.partners = make([]model.MachineID, len(p.Machines))
	for m := range p.Machines {
		d.shuffled = append(d.shuffled, model.MachineID(m))
	}
	if len(st.DomainRules()) > 0 {
		d.blockOf = make([]int32, len(p.Machines))
	}
	if zones := slices.IndexFunc(st.DomainRules(), func(c constraints.Crowding) bool { return c.Rule == constraints.RuleZone }); zones >= 0 {
		// Even a few shards that may change zones are worth some rounds.
		d.freedom = zoneFreedom(st, zones)
		if d.freedom > 0 || st.Broken() {
			d.freedom = max(d.freedom, 0.15)
		}
		known := map[[2]int32]int32{}
		for _, machine := range p.Machines {
			key := [2]int32{int32(machine.Pool), int32(machine.Zone)}
			if _, seen := known[key]; !seen {
				known[key] = int32(len(known))
			}
			d.part = append(d.part, known[key])
		}
		d.parts = make([][]model.MachineID, max(len(known), len(p.Pools)))
	}
	return d
}

func (d *partitioner) next(rng *rand.Rand, most int) [][]model.MachineID {
	st := d.st
	apart := d.freedom < 1 && rng.Float64() >= d.freedom
	for i := range d.parts {
		d.parts[i] = d.parts[i][:0]
	}
	clear(d.placed)
	for m := range d.partners { // in order of memory: a large cluster does not fit the cache
		d.partners[m] = partner(st, model.MachineID(m), rng)
	}
	rng.Shuffle(len(d.shuffled), func(i, j int) { d.shuffled[i], d.shuffled[j] = d.shuffled[j], d.shuffled[i] })
	for _, m := range d.shuffled {
		for n := 0; n < tradersTogether && m != model.Unassigned && !d.placed[m] && st.Kept(m); n++ {
			part := int32(st.Problem.Machines[m].Pool)
			if apart {
				part = d.part[m]
			}
			d.placed[m], d.parts[part] = true, append(d.parts[part], m)
			m = d.partners[m]
		}
	}
	d.blocks = d.blocks[:0]
	for _, part := range d.parts {
		for i, count := 0, blockCount(len(part), most); i < count && len(part) > 1; i++ {
			d.blocks = append(d.blocks, part[i*len(part)/count:(i+1)*len(part)/count])
		}
	}
	if st.Budgeted() { // the first blocks get what little is left of a budget
		rng.Shuffle(len(d.blocks), func(i, j int) { d.blocks[i], d.blocks[j] = d.blocks[j], d.blocks[i] })
	}
	// Within one zone, only another rule than the zone's can need a group.
	if rules := len(st.DomainRules()); rules > 1 || rules == 1 && !apart {
		d.assignGroups()
	}
	return d.blocks
}

// partner returns a machine that m has traded with, or Unassigned. A move can be taken back only
// while both of its ends are in one block.
func partner(st *state.State, m model.MachineID, rng *rand.Rand) model.MachineID {
	list := st.Occupants(m)
	if st.Cost.MeanPrice() > 0 { // few of its own shards move then
		list = st.Incoming(m)
	}
	if len(list) == 0 {
		return model.Unassigned
	}
	start := rng.IntN(len(list))
	for i := range min(len(list), MaxBlock) {
		o := &list[(start+i)%len(list)]
		for w := st.Waves(); w >= 0; w-- {
			if !o.In(w) {
				return st.At(w, o.Shard)
			}
		}
	}
	return model.Unassigned
}

// assignGroups gives each group to the block of one of its shards, in turn.
func (d *partitioner) assignGroups() {
	st := d.st
	for i, block := range d.blocks {
		for _, m := range block {
			d.blockOf[m] = int32(i)
		}
	}
	d.round++
	st.AssignGroups(d.blockOf, d.round)
}

// zoneFreedom estimates the chance that a shard may enter a given other zone, under domain rule d.
func zoneFreedom(st *state.State, d int) float64 {
	barred := 0.0
	st.EachDomainCount(d, func(size int, count, limit int32) {
		if count >= limit {
			barred += float64(size - int(count))
		}
	})
	return 1 - barred/(float64(len(st.Problem.Shards))*max(1, float64(len(st.Problem.Zones)-1)))
}
