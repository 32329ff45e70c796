package operator

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// movable reports whether shard s ends on a kept machine, and may leave it.
func movable(st *state.State, s model.ShardID) bool {
	return st.End(s) != model.Unassigned && st.Kept(st.End(s)) && !st.Problem.Shards[s].Pinned
}

// mayEndOn reports whether machine m is a new place for shard s, whatever the other shards do.
func mayEndOn(st *state.State, s model.ShardID, m model.MachineID) bool {
	return m != st.End(s) && st.Kept(m) && (st.Limits.MayArrive(s, m) || m == st.At(0, s) && !st.Limits.MustLeave(s, m))
}

// away is 1 if shard s has to move to end on machine m, and otherwise 0.
func away(st *state.State, s model.ShardID, m model.MachineID) int32 {
	if m == st.At(0, s) {
		return 0
	}
	return 1
}

// earliestWave returns the first wave in which the shard can go straight to machine m, if nothing else
// changes, or 0. The move must undo no repair, but for that of a count. No edit may be open.
func earliestWave(s *search.Search, shard model.ShardID, m model.MachineID) int {
	st, e := s.State, s.Edit
	for w := 1; w <= st.Waves(); w++ {
		e.Work += state.WorkPerProbe
		if m != st.At(0, shard) && (!st.HasRoom(w, shard, m) || e.Bars(w, shard, m)) {
			continue
		}
		e.Direct(shard, w, m)
		safe := e.Evaluate() && !e.Change.Severity.BeyondCounts()
		e.Rollback()
		if safe {
			return w
		}
	}
	return 0
}
