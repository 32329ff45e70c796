package search

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// Visitor is a shard that is on a machine at some time in the plan.
type Visitor struct {
	Layers uint64 // bit w is set if the shard is here in layer w
	Shard  model.ShardID
	Group  model.GroupID
}

// In reports whether the visitor is on the machine in layer w.
func (v *Visitor) In(w int) bool { return v.Layers>>w&1 != 0 }

// Stays reports whether the visitor is on the machine in every layer from first to last.
func (v *Visitor) Stays(first, last int) bool {
	layers := ^uint64(0) >> (63 - last) >> first << first
	return v.Layers&layers == layers
}

// Visitors lists the shards that are on m at any time. The next edit changes the list. It begins
// with the natives, which start there: they keep their order, by group and then by shard, so that a
// machine with thousands of shards is still quick to search. The guests follow, in any order.
func (st *State) Visitors(m model.MachineID) []Visitor { return st.visitors[m] }

func (st *State) guests(m model.MachineID) []Visitor { return st.visitors[m][st.natives[m]:] }

// Trades reports whether any shard moves to or from machine m.
func (st *State) Trades(m model.MachineID) bool {
	return len(st.guests(m)) > 0 || st.counts[m] != st.natives[m]
}

func (v *Visitor) key() uint64 { return uint64(v.Group)<<32 | uint64(v.Shard) }

// nativesFrom returns the natives of m from the first that is not before v.
func (st *State) nativesFrom(m model.MachineID, v Visitor) []Visitor {
	list, key := st.visitors[m][:st.natives[m]], v.key()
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

// nativesOf returns the natives of m that are in group g.
func (st *State) nativesOf(m model.MachineID, g model.GroupID) []Visitor {
	list, n := st.nativesFrom(m, Visitor{Group: g}), 0
	for n < len(list) && list[n].Group == g {
		n++
	}
	return list[:n]
}

// visitor returns the entry of shard s on machine m, which must have one.
func (st *State) visitor(m model.MachineID, s model.ShardID) *Visitor {
	if shard := &st.Problem.Shards[s]; shard.Home == m {
		return &st.nativesFrom(m, Visitor{Shard: s, Group: shard.Group})[0]
	}
	list := st.visitors[m]
	i := len(list) - 1 // the shards that move most are at the end
	for list[i].Shard != s {
		i--
	}
	return &list[i]
}

// listNatives also gives every machine room for its usual guests, all in one allocation.
func (st *State) listNatives() {
	shards := st.Problem.Shards
	for s := range shards {
		if m := shards[s].Home; m != model.Unassigned {
			st.natives[m]++
		}
	}
	spare := len(shards)/(2*max(1, len(st.natives))) + 2
	arena := make([]Visitor, len(shards)+spare*len(st.natives))
	for m, count := range st.natives {
		st.visitors[m], arena = arena[:0:int(count)+spare], arena[int(count)+spare:]
	}
	for s := range shards {
		if m := shards[s].Home; m != model.Unassigned {
			st.visitors[m] = append(st.visitors[m], Visitor{Shard: model.ShardID(s), Group: shards[s].Group})
		}
	}
	for _, list := range st.visitors {
		slices.SortFunc(list, func(a, b Visitor) int { return cmp.Compare(a.key(), b.key()) })
	}
}

// listVisitors derives the visitors, and the counts at the end, from the layers.
func (st *State) listVisitors() {
	for m := range st.visitors {
		st.visitors[m] = st.visitors[m][:st.natives[m]]
		for i := range st.visitors[m] {
			v := &st.visitors[m][i]
			v.Layers = st.layersOn(model.MachineID(m), v.Shard)
		}
	}
	clear(st.counts)
	for i := range st.Problem.Shards {
		s := model.ShardID(i)
		for w := 1; w < len(st.layers); w++ {
			if m := st.At(w, s); m != st.At(w-1, s) {
				if layers := st.layersOn(m, s); layers&(1<<w-1) == 0 { // its first visit
					st.visitors[m] = append(st.visitors[m], Visitor{layers, s, st.Problem.Shards[s].Group})
				}
			}
		}
		if m := st.End(s); m != model.Unassigned {
			st.counts[m]++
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
