package state

import "github.com/sra/sra/model"

// machinePiles is what one machine has of the indexes that may pile up. Only the thread that has the machine uses it.
type machinePiles struct {
	gained map[model.IndexID]int32 // the shards that end there, less those that start there; nil until one moves
	cost   float64
}

// PileCost returns the part of the cost of machine m that model.Piles gives.
func (st *State) PileCost(m model.MachineID) float64 { return st.piled[m].cost }

// PileChange returns the change in that if it ends with more shards of an index, or fewer if that is negative.
func (st *State) PileChange(m model.MachineID, index model.IndexID, more int32) float64 {
	if !st.piles.Priced(index) {
		return 0
	}
	gained := st.piled[m].gained[index]
	return st.piles.Of(m, index, gained+more) - st.piles.Of(m, index, gained)
}

// countPile records that a move makes shard s end on machine m (sign 1), or no longer (sign -1). It returns the work.
func (st *State) countPile(m model.MachineID, s model.ShardID, sign int32) (work int64) {
	index, piled := st.Problem.Shards[s].Index, &st.piled[m]
	if !st.piles.Priced(index) {
		return 0
	}
	if piled.gained == nil {
		piled.gained = map[model.IndexID]int32{}
	}
	was, is := addCount(piled.gained, index, sign)
	piled.cost += st.piles.Of(m, index, is) - st.piles.Of(m, index, was)
	return WorkPerCount
}
