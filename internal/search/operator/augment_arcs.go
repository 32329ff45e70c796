package operator

import (
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// indexSample is the most shards of its own index that one shard tries to replace.
const indexSample = 256

func (f *pathFinder) expandSink(moves int32) {
	f.search.Edit.Work += int64(f.st.Machines()) * state.WorkPerProbe
	for m := range model.MachineID(f.st.Machines()) {
		if f.st.Kept(m) && f.st.CountChange(m, -1) <= 0 {
			f.reach(f.machine(m), label{parent: f.sink(), moves: moves})
		}
	}
}

func (f *pathFinder) expandMachine(m model.MachineID, moves int32) {
	st := f.st
	if st.CountChange(m, 1) <= 0 {
		f.reach(f.sink(), label{parent: f.machine(m), moves: moves})
	}
	f.search.Edit.Work += int64(len(st.Occupants(m))) * state.WorkPerCount
	for _, o := range st.Occupants(m) {
		if s := o.Shard; o.In(st.Waves()) && movable(st, s) && st.IndexCountChange(m, st.Problem.Shards[s].Index, -1) <= 0 {
			f.reach(node(s), label{parent: f.machine(m), moves: moves + 1 - away(st, s, m)})
		}
	}
}

// expandShard sends shard s to a machine that may have more of its index, or in place of another of it.
// The moves so far include its own.
func (f *pathFinder) expandShard(s model.ShardID, moves int32) {
	st, index := f.st, f.st.Problem.Shards[s].Index
	if f.goal.node == f.arrival() && f.goal.index == index {
		f.send(s, f.goal.machine, f.arrival(), moves)
	}
	machines, others := st.Candidates(s), f.members.Of(int32(index))
	f.search.Edit.Work += int64(len(machines)/4+min(len(others), indexSample)) * state.WorkPerProbe
	add := func(m model.MachineID) {
		if f.improves(f.machine(m), moves-1+away(st, s, m)) && st.IndexCountChange(m, index, 1) <= 0 {
			f.search.Edit.Work += state.WorkPerCount
			f.send(s, m, f.machine(m), moves)
		}
	}
	if home := st.At(0, s); home != model.Unassigned { // no candidate, if it lacks a label
		add(home)
	}
	for _, m := range machines {
		add(m)
	}
	start := f.search.Rand.IntN(max(1, len(others)))
	for i := range min(len(others), indexSample) {
		if other := others[(start+i)%len(others)]; movable(st, other) {
			f.send(s, st.End(other), node(other), moves+1-away(st, other, st.End(other)))
		}
	}
}

// send reaches node n by a move of shard s to machine m, if that move is safe alone.
func (f *pathFinder) send(s model.ShardID, m model.MachineID, n node, moves int32) {
	moves += away(f.st, s, m) - 1
	if !f.improves(n, moves) || !mayEndOn(f.st, s, m) {
		return
	}
	if w := earliestWave(f.search, s, m); w > 0 && !slices.Contains(f.avoided, pathMove{s, w, m}) {
		f.reach(n, label{parent: node(s), moves: moves, wave: int8(w)})
	}
}
