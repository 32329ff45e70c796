package operator

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// insertChoices is how many machines that accept a shard are compared.
	insertChoices = 12
	// insertProbes is how many machines a shard may look at, on average. It keeps a cluster without
	// room from taking time in proportion to shards × machines.
	insertProbes = 256
	// insertReserve is how many more probes all shards have together.
	insertReserve = 20_000_000
)

// Insert finds new machines for shards that must move, one shard at a time.
type Insert struct {
	// BestFit prefers the machine with the least room, not the best balance. That keeps room in one piece.
	BestFit bool

	search *search.Search
	count  *model.OperatorCount
	probes int // left

	found   bool
	wave    int
	machine model.MachineID
	change  state.Score
}

// NewInsert returns the operator for one pass over some shards.
func NewInsert(s *search.Search) *Insert {
	return &Insert{search: s, count: s.Counter("insert"), probes: insertReserve}
}

// Place moves a shard so as to lessen the violations, to the best of a sample of the machines that
// accept it, and reports whether it could.
func (in *Insert) Place(shard model.ShardID) bool {
	s := in.search
	in.found, in.probes = false, in.probes+insertProbes
	pool := s.State.Candidates(shard)
	start, choices := s.Rand.IntN(max(1, len(pool))), 0
	for i := 0; i < len(pool) && (choices < insertChoices || in.BestFit) && in.probes > 0; i++ {
		in.probes--
		if in.try(shard, pool[(start+i)%len(pool)]) {
			choices++
		}
	}
	if in.found {
		s.Edit.Direct(shard, in.wave, in.machine)
	}
	return in.count.Record(in.found && s.Edit.End(s.Edit.Evaluate()))
}

// try reports whether machine m accepts the shard in some wave, and notes it if it is the best yet.
func (in *Insert) try(shard model.ShardID, m model.MachineID) bool {
	st, e := in.search.State, in.search.Edit
	e.Work += state.WorkPerProbe
	if st.Closed(m) || m == st.End(shard) {
		return false
	}
	for w := 1; w <= st.Waves(); w++ {
		if m != st.At(0, shard) && (!st.HasRoom(w, shard, m) || e.Bars(w, shard, m)) {
			continue
		}
		in.probes -= 8 // an evaluation costs as much as several probes
		e.Direct(shard, w, m)
		accepts := e.Evaluate() && e.Repairs() > 0
		if accepts && in.BestFit {
			e.Change.Cost = 0
			for r := range st.Problem.Resources {
				room := st.FreeRoom(m, r)
				e.Change.Cost += float64(room * room)
			}
		}
		if accepts && (!in.found || e.Change.Better(&in.change)) {
			in.found, in.wave, in.machine, in.change = true, w, m, e.Change
		}
		e.Rollback()
		if accepts {
			return true
		}
	}
	return false
}
