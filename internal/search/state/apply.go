package state

import "github.com/sra/sra/model"

// apply moves shard s onto a path that differs from its present one from layer first on. It writes
// only to machines whose load or arrivals change, so that edits in disjoint blocks can run at once.
func (e *Edit) apply(s model.ShardID, first int, path []model.MachineID) {
	st := e.st
	demand, last := st.Problem.Demand.Row(int(s)), st.Waves()
	previous := path[first-1]
	for w := first; w <= last; w++ {
		now := &st.layers[w]
		old, next := now.at[s], path[w]
		arrived, arrives := old != previous, next != path[w-1]
		was, is := model.Move{Shard: s, From: previous, To: old}, model.Move{Shard: s, From: path[w-1], To: next}
		previous = old
		if was != is && (arrived || arrives) {
			e.pending.count(st, was, -1)
			e.pending.count(st, is, 1)
			e.recountTraffic(was, is)
		}
		if old == next && arrived == arrives {
			continue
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
		e.setDomains(s, w, next)
	}
	if previous == model.Unassigned {
		e.pending.Severity.Rules[model.RankUnassigned]--
	}
	if path[last] == model.Unassigned {
		e.pending.Severity.Rules[model.RankUnassigned]++
	}
	e.Work += WorkPerStep * int64(last-first+1)
}

func (e *Edit) leave(m model.MachineID, s model.ShardID, w int) {
	st := e.st
	e.touch(m)
	if w == st.Waves() {
		e.Work += st.countShard(m, s, -1) + st.countPile(m, s, -1)
	}
	o := st.occupant(m, s)
	o.Layers &^= 1 << w
	if o.Layers == 0 {
		st.removeIncoming(m, o)
	}
}

// enter expects layer w not to show the shard on m yet.
func (e *Edit) enter(m model.MachineID, s model.ShardID, w int) {
	st := e.st
	e.touch(m)
	if w == st.Waves() {
		e.Work += st.countShard(m, s, 1) + st.countPile(m, s, 1)
	}
	if st.layersOn(m, s) != 0 {
		st.occupant(m, s).Layers |= 1 << w
	} else {
		st.addIncoming(m, Occupant{1 << w, s, st.Problem.Shards[s].Group})
	}
}
