package search

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// layer is the cluster after a wave; layer 0 is the snapshot.
type layer struct {
	at       []model.MachineID
	zone     []model.ZoneID // of each shard, or noZone; only where zones limit a group
	load     model.Matrix
	arriving model.Matrix // in the wave that leads to this layer
}

const noZone model.ZoneID = -1

// State is a plan in the form that is quick to change.
type State struct {
	*constraints.Limits
	objective
	features

	layers   []layer
	visitors [][]Visitor  // per machine
	natives  []int32      // per machine: how many of its first visitors started there
	counts   []int32      // per machine: the shards that end there
	standing []standing   // per machine
	closed   []bool       // per machine: it is to be returned
	class    []int32      // per machine: its index in Quotas, or -1 if it cannot pay
	repaid   model.Matrix // per quota class: the usable capacity of its closed machines
	ledger   ledger
}

// NewState returns the empty plan that returns the given machines, whether vacant or not.
func NewState(limits *constraints.Limits, options *model.Options, returned []model.MachineID) *State {
	p := limits.Problem
	st := &State{
		Limits:    limits,
		objective: newObjective(p, options),
		features:  newFeatures(limits),
		visitors:  make([][]Visitor, len(p.Machines)),
		natives:   make([]int32, len(p.Machines)),
		counts:    make([]int32, len(p.Machines)),
		standing:  make([]standing, len(p.Machines)),
		closed:    make([]bool, len(p.Machines)),
		class:     slices.Repeat([]int32{-1}, len(p.Machines)),
		repaid:    model.NewMatrix(len(limits.Quotas), len(p.Resources)),
	}
	for c := range limits.Quotas {
		for _, m := range limits.Quotas[c].Payers {
			st.class[m] = int32(c)
		}
	}
	start := layer{at: p.Homes()}
	start.load = p.Loads(start.at)
	if st.zoned {
		start.zone = make([]model.ZoneID, len(start.at))
		for s, m := range start.at {
			start.zone[s] = st.zoneOf(m)
		}
	}
	st.layers = []layer{start}
	st.listNatives()
	st.Load(&model.Plan{Returned: returned})
	return st
}

// Waves returns the number of waves open to moves, some of which may be empty. It is at least 1.
func (st *State) Waves() int { return len(st.layers) - 1 }

// At returns where shard s is in layer w.
func (st *State) At(w int, s model.ShardID) model.MachineID { return st.layers[w].at[s] }

// End returns where shard s is when the plan has run.
func (st *State) End(s model.ShardID) model.MachineID { return st.At(st.Waves(), s) }

// EndLoad returns what machine m holds when the plan has run.
func (st *State) EndLoad(m model.MachineID) []int64 { return st.layers[st.Waves()].load.Row(int(m)) }

// EndCount returns the number of shards on m when the plan has run.
func (st *State) EndCount(m model.MachineID) int { return int(st.counts[m]) }

// Closed reports whether machine m is to be returned.
func (st *State) Closed(m model.MachineID) bool { return st.closed[m] }

// Kept reports whether machine m counts in the imbalance.
func (st *State) Kept(m model.MachineID) bool {
	return !st.closed[m] && st.Problem.Machines[m].State != model.Drain
}

// RoomIn returns how much more of resource r may arrive on machine m in wave w.
func (st *State) RoomIn(w int, m model.MachineID, r int) int64 {
	i := int(m)*len(st.weights) + r
	now := &st.layers[w]
	return st.Room(m, r, st.layers[w-1].load.Values[i], now.arriving.Values[i], now.load.Values[i])
}

// HasRoom reports whether the demand of shard s may arrive on machine m in wave w.
func (st *State) HasRoom(w int, s model.ShardID, m model.MachineID) bool {
	for r, amount := range st.Problem.Demand.Row(int(s)) {
		if amount > st.RoomIn(w, m, r) {
			return false
		}
	}
	return true
}

// OpenWave adds empty waves until there is a wave w.
func (st *State) OpenWave(w int) {
	for st.Waves() < w {
		st.extend()
	}
}

func (st *State) extend() {
	last := st.Waves()
	st.appendLayer()
	for _, list := range st.visitors {
		for i := range list {
			list[i].Layers |= list[i].Layers >> last & 1 << (last + 1)
		}
	}
}

// appendLayer copies the last layer, into the memory of a former one where there is any.
func (st *State) appendLayer() *layer {
	st.layers = slices.Grow(st.layers, 1)[:len(st.layers)+1]
	last, next := &st.layers[len(st.layers)-2], &st.layers[len(st.layers)-1]
	next.at, next.zone = append(next.at[:0], last.at...), append(next.zone[:0], last.zone...)
	next.load = model.Matrix{Width: last.load.Width, Values: append(next.load.Values[:0], last.load.Values...)}
	if next.arriving.Values == nil {
		next.arriving = last.load.Clone()
	}
	clear(next.arriving.Values)
	return next
}

func (st *State) zoneOf(m model.MachineID) model.ZoneID {
	if m == model.Unassigned {
		return noZone
	}
	return st.Problem.Machines[m].Zone
}

// setClosed keeps the capacity repaid in step with the machines closed.
func (st *State) setClosed(m model.MachineID, closed bool) {
	st.closed[m] = closed
	repaid := st.repaid.Row(int(st.class[m]))
	for r := range repaid {
		if closed {
			repaid[r] += st.Problem.Usable(m, r)
		} else {
			repaid[r] -= st.Problem.Usable(m, r)
		}
	}
}
