package search

import "github.com/sra/sra/model"

// lay moves shard s onto a path that differs from its present one from layer first on. It writes
// only to machines whose load or arrivals change, so that edits in disjoint blocks can run at once.
func (e *Edit) lay(s model.ShardID, first int, path []model.MachineID) {
	st := e.st
	demand, last := st.Problem.Demand.Row(int(s)), st.Waves()
	moves, previous := 0, path[first-1]
	for w := first; w <= last; w++ {
		now := &st.layers[w]
		old, next := now.at[s], path[w]
		arrived, arrives := old != previous, next != path[w-1]
		previous = old
		if old == next && arrived == arrives {
			continue
		}
		if arrived {
			moves--
		}
		if arrives {
			moves++
		}
		if old != model.Unassigned {
			now.load.Subtract(int(old), demand)
			if arrived {
				now.arriving.Subtract(int(old), demand)
			}
			e.leave(old, s, w)
			now.at[s] = model.Unassigned
		}
		if next != model.Unassigned {
			now.load.Add(int(next), demand)
			if arrives {
				now.arriving.Add(int(next), demand)
			}
			e.enter(next, s, w)
		}
		now.at[s] = next
		if st.zoned {
			e.setZone(s, w, st.zoneOf(next))
		}
	}
	if previous == model.Unassigned {
		e.pending.severity.Rules[model.RankUnassigned]--
	}
	if path[last] == model.Unassigned {
		e.pending.severity.Rules[model.RankUnassigned]++
	}
	if moves != 0 {
		e.pending.book(st, s, moves)
	}
	e.Work += workPerStep * int64(last-first+1)
}

func (e *Edit) leave(m model.MachineID, s model.ShardID, w int) {
	st := e.st
	e.touch(m)
	if w == st.Waves() {
		st.counts[m]--
	}
	v, list := st.visitor(m, s), st.visitors[m]
	if v.Layers &^= 1 << w; v.Layers == 0 {
		*v = list[len(list)-1]
		st.visitors[m] = list[:len(list)-1]
	}
}

// enter expects layer w not to show the shard on m yet.
func (e *Edit) enter(m model.MachineID, s model.ShardID, w int) {
	st := e.st
	e.touch(m)
	if w == st.Waves() {
		st.counts[m]++
	}
	if st.layersOn(m, s) != 0 {
		st.visitor(m, s).Layers |= 1 << w
	} else {
		st.visitors[m] = append(st.visitors[m], Visitor{1 << w, s, st.Problem.Shards[s].Group})
	}
}

func (e *Edit) setZone(s model.ShardID, w int, z model.ZoneID) {
	st := e.st
	zones, g := st.layers[w].zone, st.Problem.Shards[s].Group
	old := zones[s]
	switch {
	case old == z:
	case w < st.Waves() || st.MaxPerZone[g] == 0:
		zones[s] = z
	default:
		before := st.endZoneExcess(g, old) + st.endZoneExcess(g, z)
		zones[s] = z
		e.pending.severity.Rules[model.RankSpread] += float64(st.endZoneExcess(g, old) + st.endZoneExcess(g, z) - before)
	}
}
