package sra

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

// handover is a machine to return, and the closed one that is kept in its place.
type handover struct{ leaving, staying model.MachineID }

// exchange returns the given machines instead of those now closed, as far as they can be emptied.
func (s *solver) exchange(returned []model.MachineID) {
	wanted := make([]bool, len(s.Problem.Machines))
	for _, m := range returned {
		wanted[m] = true
	}
	var waiting []handover
	for c := range s.Quotas {
		waiting = append(waiting, s.handovers(&s.Quotas[c], wanted)...)
	}
	if len(waiting) == 0 {
		return
	}
	start, all := s.Keep(), slices.Clone(waiting)
	// One handover can bring the room, or repay the capacity, that another needs.
	placer := s.NewPlacer()
	for range 2 {
		waiting = slices.DeleteFunc(waiting, func(h handover) bool { return s.handOver(h, placer) })
	}
	if len(waiting) > len(all)/4 {
		partly := s.Keep()
		if s.Restore(&start); !s.handOverTogether(all) {
			s.Restore(&partly)
		}
	}
}

// handovers pairs the machines to close with those to open, like with like.
func (s *solver) handovers(class *constraints.QuotaClass, wanted []bool) []handover {
	var leaving, staying []model.MachineID
	for _, m := range class.Payers {
		if wanted[m] && !s.Closed(m) {
			leaving = append(leaving, m)
		} else if !wanted[m] && s.Closed(m) {
			staying = append(staying, m)
		}
	}
	smaller := func(a, b model.MachineID) int { return cmp.Compare(s.bulk(a), s.bulk(b)) }
	slices.SortStableFunc(leaving, smaller)
	slices.SortStableFunc(staying, smaller)
	pairs := make([]handover, len(leaving))
	for i := range pairs {
		pairs[i] = handover{leaving[i], staying[i]}
	}
	return pairs
}

// transientBulk is how much more a transient resource counts in a machine's size: what does not fit
// the heir needs scarce room elsewhere.
const transientBulk = 4

func (s *solver) bulk(m model.MachineID) float64 {
	sum := 0.0
	for r, unit := range s.Measure.MeanPerUnit() {
		if s.Problem.Resources[r].Transient {
			unit *= transientBulk
		}
		sum += float64(unit * float64(s.Problem.Usable(m, r)))
	}
	return sum
}

// handOver empties a machine, largest shard first, onto its heir and where that is full onto others.
// If it cannot, or if that worsens a violation, it changes nothing.
func (s *solver) handOver(h handover, placer *search.Placer) bool {
	e, before := s.Edit, s.Severity()
	if e.Exchange(h.leaving, h.staying); !e.End(e.Judge()) {
		return false
	}
	shards := s.largestFirst(s.Residents(h.leaving, nil))
	var paths [][]model.MachineID
	for _, shard := range shards {
		paths = append(paths, slices.Clone(e.Path(shard)))
		if e.Direct(shard, 1, h.staying); !e.End(e.Judge() && !e.Hot()) && !placer.Place(shard, true) {
			break
		}
	}
	if after := s.Severity(); after.Compare(&before) <= 0 {
		return true
	}
	for i, path := range paths {
		e.SetPath(shards[i], path)
	}
	e.Exchange(h.staying, h.leaving)
	e.End(e.Judge())
	return false
}

// handOverTogether opens all the heirs first and mixes the shards on them, for machines whose load no
// single heir may take. If it fails, the caller must restore the state.
func (s *solver) handOverTogether(handovers []handover) bool {
	e, before := s.Edit, s.Severity()
	var shards []model.ShardID
	for _, h := range handovers {
		e.Exchange(h.leaving, h.staying)
		shards = s.Residents(h.leaving, shards)
	}
	if !e.End(e.Judge()) {
		return false
	}
	placer := s.NewPlacer()
	for _, shard := range s.largestFirst(shards) {
		if !placer.Place(shard, true) {
			return false
		}
	}
	after := s.Severity()
	return after.Compare(&before) <= 0
}

func (s *solver) largestFirst(shards []model.ShardID) []model.ShardID {
	slices.SortStableFunc(shards, func(a, b model.ShardID) int { return cmp.Compare(s.Measure.Size(b), s.Measure.Size(a)) })
	return shards
}
