package state

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// Occupant is a shard that is on a machine at some time in the plan.
type Occupant struct {
	Layers uint64 // bit w is set if the shard is here in layer w
	Shard  model.ShardID
	Group  model.GroupID
}

// In reports whether the occupant is on the machine in layer w.
func (o *Occupant) In(w int) bool { return o.Layers>>w&1 != 0 }

// Stays reports whether the occupant is on the machine in every layer from first to last.
func (o *Occupant) Stays(first, last int) bool {
	layers := ^uint64(0) >> (63 - last) >> first << first
	return o.Layers&layers == layers
}

// Occupants lists the shards that are on m at any time. The next edit changes the list. It begins with
// the initial ones, which start there: they keep their order, by group and then by shard, so that a
// machine with thousands of shards is still quick to search. The incoming ones follow, in any order.
func (st *State) Occupants(m model.MachineID) []Occupant { return st.occupants[m] }

// Incoming lists the occupants of m that start elsewhere.
func (st *State) Incoming(m model.MachineID) []Occupant { return st.occupants[m][st.initial[m]:] }

// Residents appends the shards that end on machine m to list.
func (st *State) Residents(m model.MachineID, list []model.ShardID) []model.ShardID {
	for _, o := range st.occupants[m] {
		if o.In(st.Waves()) {
			list = append(list, o.Shard)
		}
	}
	return list
}

// Trades reports whether any shard moves to or from machine m.
func (st *State) Trades(m model.MachineID) bool {
	return len(st.Incoming(m)) > 0 || st.counts[m] != st.initial[m]
}

func (o *Occupant) key() uint64 { return uint64(o.Group)<<32 | uint64(o.Shard) }

// initialFrom returns the initial occupants of m from the first that is not before o.
func (st *State) initialFrom(m model.MachineID, o Occupant) []Occupant {
	list, key := st.occupants[m][:st.initial[m]], o.key()
	low := 0
	for high := len(list); low < high; {
		if middle := (low + high) / 2; list[middle].key() < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return list[low:]
}

// initialOf returns the initial occupants of m that are in group g.
func (st *State) initialOf(m model.MachineID, g model.GroupID) []Occupant {
	list, n := st.initialFrom(m, Occupant{Group: g}), 0
	for n < len(list) && list[n].Group == g {
		n++
	}
	return list[:n]
}

// occupant returns the entry of shard s on machine m, which must have one.
func (st *State) occupant(m model.MachineID, s model.ShardID) *Occupant {
	if shard := &st.Problem.Shards[s]; shard.Home == m {
		return &st.initialFrom(m, Occupant{Shard: s, Group: shard.Group})[0]
	}
	list := st.occupants[m]
	if d := st.directories[m]; d != nil {
		return &list[d.places[s]]
	}
	i := len(list) - 1 // the shards that move most are at the end
	for list[i].Shard != s {
		i--
	}
	return &list[i]
}

// listInitial also gives every machine room for its usual incoming shards, all in one allocation.
func (st *State) listInitial() {
	shards := st.Problem.Shards
	for s := range shards {
		if m := shards[s].Home; m != model.Unassigned {
			st.initial[m]++
		}
	}
	spare := len(shards)/(2*max(1, len(st.initial))) + 2
	arena := make([]Occupant, len(shards)+spare*len(st.initial))
	for m, count := range st.initial {
		st.occupants[m], arena = arena[:0:int(count)+spare], arena[int(count)+spare:]
	}
	for s := range shards {
		if m := shards[s].Home; m != model.Unassigned {
			st.occupants[m] = append(st.occupants[m], Occupant{Shard: model.ShardID(s), Group: shards[s].Group})
		}
	}
	for _, list := range st.occupants {
		slices.SortFunc(list, func(a, b Occupant) int { return cmp.Compare(a.key(), b.key()) })
	}
}

// listOccupants derives the occupants, and the counts at the end, from the layers.
func (st *State) listOccupants() {
	st.directories = make([]*directory, len(st.occupants))
	for m := range st.occupants {
		st.occupants[m] = st.occupants[m][:st.initial[m]]
		for i := range st.occupants[m] {
			o := &st.occupants[m][i]
			o.Layers = st.layersOn(model.MachineID(m), o.Shard)
		}
	}
	st.clearCounts()
	clear(st.piled)
	for i := range st.Problem.Shards {
		s := model.ShardID(i)
		for w := 1; w < len(st.layers); w++ {
			if m := st.At(w, s); m != st.At(w-1, s) {
				if layers := st.layersOn(m, s); layers&(1<<w-1) == 0 { // its first visit
					st.addIncoming(m, Occupant{layers, s, st.Problem.Shards[s].Group})
				}
			}
		}
		home, end := st.At(0, s), st.End(s)
		if end != model.Unassigned {
			st.countShard(end, s, 1)
		}
		if end != home {
			st.countPile(end, s, 1)
		}
		if end != home && home != model.Unassigned {
			st.countPile(home, s, -1)
		}
	}
}

func (st *State) layersOn(m model.MachineID, s model.ShardID) (layers uint64) {
	for w := range st.layers {
		if st.layers[w].at[s] == m {
			layers |= 1 << w
		}
	}
	return layers
}
