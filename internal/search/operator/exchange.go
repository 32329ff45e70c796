package operator

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

// Exchange changes which machines are returned. It empties each onto the one that is kept in its place.
type Exchange struct {
	search *search.Search
	count  *model.OperatorCount
}

// NewExchange returns the operator for a search.
func NewExchange(s *search.Search) *Exchange { return &Exchange{s, s.Counter("exchange")} }

// handover is a machine to return, and the closed one that is kept in its place.
type handover struct{ leaving, staying model.MachineID }

// Return closes the given machines instead of those now closed, as far as they can be emptied.
func (x *Exchange) Return(returned []model.MachineID) {
	s, st := x.search, x.search.State
	wanted := make([]bool, st.Machines())
	for _, m := range returned {
		wanted[m] = true
	}
	var waiting []handover
	for c := range st.Limits.Quotas {
		waiting = append(waiting, x.handovers(&st.Limits.Quotas[c], wanted)...)
	}
	if len(waiting) == 0 {
		return
	}
	start, all := s.Save(), slices.Clone(waiting)
	// One handover can bring the room, or repay the capacity, that another needs.
	insert := NewInsert(s)
	for range 2 {
		waiting = slices.DeleteFunc(waiting, func(h handover) bool { return !s.Pace.Overdue() && x.count.Record(x.handOver(h, insert)) })
	}
	if len(waiting) > len(all)/4 {
		partly := s.Save()
		s.Restore(&start)
		if !x.handOverTogether(all) {
			s.Restore(&partly)
		}
	}
}

// handovers pairs the machines to close with those to open, like with like.
func (x *Exchange) handovers(class *constraints.QuotaClass, wanted []bool) []handover {
	var leaving, staying []model.MachineID
	for _, m := range class.Payers {
		if closed := x.search.State.Closed(m); wanted[m] && !closed {
			leaving = append(leaving, m)
		} else if !wanted[m] && closed {
			staying = append(staying, m)
		}
	}
	smaller := func(a, b model.MachineID) int { return cmp.Compare(x.bulk(a), x.bulk(b)) }
	slices.SortStableFunc(leaving, smaller)
	slices.SortStableFunc(staying, smaller)
	pairs := make([]handover, len(leaving))
	for i := range pairs {
		pairs[i] = handover{leaving[i], staying[i]}
	}
	return pairs
}

// transientBulk is how much more a transient resource counts in a machine's size: what does not fit
// its replacement needs scarce room elsewhere.
const transientBulk = 4

func (x *Exchange) bulk(m model.MachineID) float64 {
	st, sum := x.search.State, 0.0
	for r, unit := range st.Measure.MeanPerUnit() {
		if st.Problem.Resources[r].Transient {
			unit *= transientBulk
		}
		sum += float64(unit * float64(st.Problem.Usable(m, r)))
	}
	return sum
}

// handOver empties a machine, largest shard first, onto its replacement and where that is full onto
// others. If it cannot, or if that worsens a violation, it changes nothing.
func (x *Exchange) handOver(h handover, insert *Insert) bool {
	st, e := x.search.State, x.search.Edit
	before := st.Severity()
	e.Exchange(h.leaving, h.staying)
	if !e.End(e.Evaluate()) {
		return false
	}
	shards := x.largestFirst(st.Residents(h.leaving, nil))
	var paths [][]model.MachineID
	for _, shard := range shards {
		paths = append(paths, slices.Clone(e.Path(shard)))
		e.Direct(shard, 1, h.staying)
		if !e.End(e.Evaluate()) && !insert.Place(shard) || x.search.Pace.Overdue() {
			break
		}
	}
	if after := st.Severity(); after.Compare(&before) <= 0 {
		return true
	}
	for i, path := range paths {
		e.SetPath(shards[i], path)
	}
	e.Exchange(h.staying, h.leaving)
	e.End(e.Evaluate())
	return false
}

// handOverTogether opens all the replacements first and mixes the shards on them, for machines whose
// load no single one may take. If it fails, the caller must restore the state.
func (x *Exchange) handOverTogether(handovers []handover) bool {
	st, e := x.search.State, x.search.Edit
	before := st.Severity()
	var shards []model.ShardID
	for _, h := range handovers {
		e.Exchange(h.leaving, h.staying)
		shards = st.Residents(h.leaving, shards)
	}
	if !e.End(e.Evaluate()) {
		return false
	}
	insert := NewInsert(x.search)
	for _, shard := range x.largestFirst(shards) {
		if x.search.Pace.Overdue() || !insert.Place(shard) {
			return false
		}
	}
	after := st.Severity()
	return after.Compare(&before) <= 0
}

func (x *Exchange) largestFirst(shards []model.ShardID) []model.ShardID {
	size := x.search.State.Measure.Size
	slices.SortStableFunc(shards, func(a, b model.ShardID) int { return cmp.Compare(size(b), size(a)) })
	return shards
}
