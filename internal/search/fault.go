package search

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

type faultKind uint8

const (
	noFault      faultKind = iota
	hopeless               // no further move can mend it
	noRoom                 // for resource on machine in wave
	groupCrowded           // shard meets its group on machine in wave
	indexCrowded           // shard is one of too many of its index on machine in wave
	zoneCrowded            // shard is one of too many of its group in the zone of machine in wave
	overBudget
	stranded // machine is closed but not vacant; only a Chain treats this as a fault
)

// fault is the first reason why an edited plan is not safe.
type fault struct {
	kind     faultKind
	wave     int
	resource int
	machine  model.MachineID
	shard    model.ShardID
}

func (e *Edit) fault() fault {
	st := e.st
	if e.refused || !e.paysQuota() {
		return fault{kind: hopeless}
	}
	for _, step := range e.steps {
		if f := e.pathFault(step); f.kind != noFault {
			return f
		}
	}
	for i := range e.touched {
		m := e.touched[i].machine
		for w := 1; w < len(st.layers); w++ {
			for r := range st.weights {
				if st.RoomIn(w, m, r) < 0 {
					return fault{kind: noRoom, wave: w, resource: r, machine: m}
				}
			}
		}
	}
	if st.Budgeted() {
		e.after.reset(0)
		e.after.add(e.books)
		e.after.add(&e.pending)
		if !st.WithinBudget(e.after.moves, e.after.moved) {
			e.HitBudget = true
			return fault{kind: overBudget}
		}
	}
	return fault{}
}

func (e *Edit) paysQuota() bool {
	st := e.st
	for _, m := range e.flipped {
		for r, repaid := range st.repaid.Row(int(st.class[m])) {
			if !st.Covers(&st.Quotas[st.class[m]], r, repaid) {
				return false
			}
		}
	}
	return true
}

// pathFault checks a shard on each machine where it is from the step's first wave on. Where it has
// left sooner than before, no rule of this kind can have been broken.
func (e *Edit) pathFault(step step) fault {
	st, s := e.st, step.shard
	shard := &st.Problem.Shards[s]
	for w := step.first; w < len(st.layers); w++ {
		m := st.At(w, s)
		arrives := m != st.At(w-1, s)
		if arrives && (m == model.Unassigned || !st.MayArrive(s, m)) {
			return fault{kind: hopeless}
		}
		if m == model.Unassigned || !arrives && w > step.first {
			continue
		}
		e.Work += int64(len(st.guests(m))) * workPerVisitor
		f := fault{machine: m, shard: s}
		if f.wave = st.groupCrowded(s, shard.Group, m); f.wave > 0 {
			f.kind = groupCrowded
		} else if f.wave = e.indexCrowded(shard.Index, m); f.wave > 0 {
			f.kind = indexCrowded
		} else if f.wave = e.zoneCrowded(shard.Group, m); f.wave > 0 {
			f.kind = zoneCrowded
		}
		if f.kind != noFault {
			return f
		}
	}
	return fault{}
}

// groupCrowded, indexCrowded and zoneCrowded return the first wave that breaks their rule, or 0.
func (st *State) groupCrowded(s model.ShardID, g model.GroupID, m model.MachineID) int {
	if st.relatives(s, g, m) == 0 {
		return 0
	}
	return st.crowded(m, constraints.MaxPerMachine, func(v *Visitor) bool { return v.Group == g })
}

// relatives returns the layers in which m holds a shard of group g other than s.
func (st *State) relatives(s model.ShardID, g model.GroupID, m model.MachineID) (layers uint64) {
	if g == model.NoGroup {
		return 0
	}
	for _, list := range [...][]Visitor{st.nativesOf(m, g), st.guests(m)} {
		for i := range list {
			if list[i].Group == g && list[i].Shard != s {
				layers |= list[i].Layers
			}
		}
	}
	return layers
}

func (e *Edit) indexCrowded(index model.IndexID, m model.MachineID) int {
	st := e.st
	limit := st.Problem.Indexes[index].MaxPerMachine
	if limit == 0 {
		return 0
	}
	e.Work += workPerViolationCheck * int64(len(st.visitors[m]))
	return st.crowded(m, limit, func(v *Visitor) bool { return st.Problem.Shards[v.Shard].Index == index })
}

func (st *State) crowded(m model.MachineID, limit int32, belongs func(*Visitor) bool) int {
	for w := 1; w < len(st.layers); w++ {
		var before, arriving int32
		for i := range st.visitors[m] {
			switch v := &st.visitors[m][i]; {
			case !belongs(v):
			case v.In(w - 1):
				before++
			case v.In(w):
				arriving++
			}
		}
		if constraints.Crowded(before, arriving, limit) {
			return w
		}
	}
	return 0
}

func (e *Edit) zoneCrowded(g model.GroupID, m model.MachineID) int {
	st := e.st
	// Without a hold on the group, the edit has not changed its zones, and may not read them.
	if !st.zoned || st.MaxPerZone[g] == 0 || !e.mayCrossZones(g) {
		return 0
	}
	for w := 1; w < len(st.layers); w++ {
		before, arriving := st.zoneTraffic(g, st.zoneOf(m), w)
		if constraints.Crowded(before, arriving, st.MaxPerZone[g]) {
			return w
		}
	}
	return 0
}

// Bars is a quick refusal of a move of shard s to machine m in wave w, for a reason that no trade
// between two machines can remove.
func (e *Edit) Bars(w int, s model.ShardID, m model.MachineID) bool {
	st := e.st
	if e.zoneBars(w, s, m) {
		return true
	}
	if st.At(w-1, s) == m {
		return false
	}
	e.Work += workPerProbe + int64(len(st.guests(m)))*workPerVisitor
	return st.relatives(s, st.Problem.Shards[s].Group, m)>>(w-1)&1 != 0 || !st.MayArrive(s, m)
}
