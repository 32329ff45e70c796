package search

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// features say which rules a snapshot uses, so that it pays nothing for the others.
type features struct {
	zoned   bool // zones limit some group
	indexed bool // some index has a limit per machine or a count range
	// strict is set where a safe edit can change a violation on a machine: because there is one at
	// the start, or because count ranges are not enforced by safety.
	strict bool
	// tangled marks, likewise, the machines whose violations depend on which shards they hold.
	tangled []bool

	pools     [][]model.MachineID
	labelled  map[hostKey][]model.MachineID
	members   [][]model.ShardID // of each group that zones limit
	zoneOwner []int32           // per group: the block that may move its shards between zones
	leastSum  []int32           // per machine: the sum of every index's least count
	tally     *tally            // for counts made outside an edit
}

func newFeatures(l *constraints.Limits) features {
	p := l.Problem
	f := features{
		zoned: slices.ContainsFunc(l.MaxPerZone, func(limit int32) bool { return limit > 0 }),
		tally: newTally(p), labelled: map[hostKey][]model.MachineID{}, pools: make([][]model.MachineID, len(p.Pools)),
	}
	for m := range p.Machines {
		f.pools[p.Machines[m].Pool] = append(f.pools[p.Machines[m].Pool], model.MachineID(m))
	}
	if f.zoned {
		f.members, f.zoneOwner = make([][]model.ShardID, len(p.Groups)), make([]int32, len(p.Groups))
		for s := range p.Shards {
			if g := p.Shards[s].Group; l.MaxPerZone[g] > 0 {
				f.members[g] = append(f.members[g], model.ShardID(s))
			}
		}
	}
	f.leastSum = make([]int32, len(p.Machines))
	for i := range p.Indexes {
		index := &p.Indexes[i]
		f.indexed = f.indexed || index.MaxPerMachine > 0 || index.Count != model.CountRange{}
		if index.Count.Least > 0 {
			for m := range f.leastSum {
				f.leastSum[m] += l.IndexCount(model.IndexID(i), model.MachineID(m)).Least
			}
		}
	}
	f.strict, f.tangled = true, slices.Repeat([]bool{true}, len(p.Machines)) // until relax has seen the start
	return f
}

// Strict reports whether a safe edit can mend or worsen a violation on a machine.
func (f *features) Strict() bool { return f.strict }

// Pool lists the machines of a pool.
func (f *features) Pool(pool model.PoolID) []model.MachineID { return f.pools[pool] }

// hostKey is what decides which machines a shard is eligible for.
type hostKey struct {
	pool     model.PoolID
	requires model.RequirementID
}

// rareHosts is the most machines in a list of those that have some labels. Where more have them, a
// draw from the whole pool finds one soon enough, and the lists stay small.
const rareHosts = 256

// hosts returns machines among which are all that shard s is eligible for. Only one thread may call it.
func (st *State) hosts(s model.ShardID) []model.MachineID {
	shard := &st.Problem.Shards[s]
	pool, key := st.pools[shard.Pool], hostKey{shard.Pool, shard.Requires}
	if shard.Requires == model.NoRequirement {
		return pool
	}
	list, known := st.labelled[key]
	if !known {
		for i := 0; i < len(pool) && len(list) <= rareHosts; i++ {
			if st.HasLabels(s, pool[i]) {
				list = append(list, pool[i])
			}
		}
		if len(list) > rareHosts {
			list = pool
		}
		st.labelled[key] = list
	}
	return list
}

// relax stops the counting of violations on machines where none can arise or be mended.
func (st *State) relax() {
	p := st.Problem
	ranged := slices.ContainsFunc(p.Indexes, func(i model.Index) bool { return i.Count != model.CountRange{} })
	st.strict = ranged
	for m := range st.standing {
		broken, machine := &st.standing[m].severity.Rules, &p.Machines[m]
		st.strict = st.strict || !broken.None() || machine.Count != model.CountRange{}
		misplaced := machine.State != model.Drain && broken[model.RankUndrained] > 0
		st.tangled[m] = ranged || misplaced || broken[model.RankConflict] > 0 || st.indexed && broken[model.RankSpread] > 0
	}
}

// tally counts shards by group and by index. It is all zeros between uses.
type tally struct {
	group, index []int32
}

func newTally(p *model.Problem) *tally {
	return &tally{group: make([]int32, len(p.Groups)), index: make([]int32, len(p.Indexes))}
}
