package operator

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// unloadSample is the most shards of one machine that are compared for one move.
const unloadSample = 512

// Unload takes shards off the machines that are above a limit, always from the hottest, so that a budget
// or scarce room goes to those first. It takes the shard that removes the most excess for its price.
type Unload struct {
	// PerMove prices all moves alike, which makes fewer of them and copies more.
	PerMove bool

	search *search.Search
	st     *state.State
	insert *Insert
	count  *model.OperatorCount
	stop   func() bool
}

// hotMachine is a machine above the limit, with the shards that may yet leave it.
type hotMachine struct {
	machine model.MachineID
	excess  float64 // points, in its worst resource
	shards  []model.ShardID
}

// NewUnload returns the operator for a search. A pass calls stop between moves, and ends if it is true.
func NewUnload(s *search.Search, insert *Insert, stop func() bool) *Unload {
	return &Unload{search: s, st: s.State, insert: insert, count: s.Counter("unload"), stop: stop}
}

// Pass works on one limit, which is Limits.Capacity or Limits.Ceiling. It reports whether a shard moved.
func (u *Unload) Pass(limit model.Matrix) (moved bool) {
	var queue []hotMachine // the hottest last
	for m := range model.MachineID(u.st.Machines()) {
		if excess := u.excess(m, limit); excess > 0 {
			shards := u.st.Residents(m, nil)
			u.search.Rand.Shuffle(len(shards), func(i, j int) { shards[i], shards[j] = shards[j], shards[i] })
			queue = append(queue, hotMachine{m, excess, shards})
		}
	}
	cooler := func(a, b hotMachine) int { return cmp.Compare(a.excess, b.excess) }
	slices.SortStableFunc(queue, cooler)
	for len(queue) > 0 && !u.stop() {
		hot := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if s, found := u.takeShard(&hot, limit); found {
			moved = u.count.Record(u.insert.Place(s)) || moved
		}
		hot.excess = u.excess(hot.machine, limit)
		if hot.excess > 0 && len(hot.shards) > 0 {
			place, _ := slices.BinarySearchFunc(queue, hot, cooler)
			queue = slices.Insert(queue, place, hot)
		}
	}
	return moved
}

// pointsPerUnit measures a resource that machine m has none of by the mean machine.
func (u *Unload) pointsPerUnit(m model.MachineID, r int) float64 {
	return cmp.Or(u.st.Measure.PerUnit(m)[r], u.st.Measure.MeanPerUnit()[r], 1)
}

func (u *Unload) excess(m model.MachineID, limit model.Matrix) (most float64) {
	for r, load := range u.st.EndLoad(m) {
		most = max(most, float64(load-limit.Row(int(m))[r])*u.pointsPerUnit(m, r))
	}
	return most
}

// takeShard takes the best shard out of a machine's list, and with it those that cannot help.
func (u *Unload) takeShard(hot *hotMachine, limit model.Matrix) (best model.ShardID, found bool) {
	place, most := 0, 0.0
	drop := func(i int) { hot.shards[i], hot.shards = hot.shards[len(hot.shards)-1], hot.shards[:len(hot.shards)-1] }
	for i := 0; i < min(len(hot.shards), unloadSample); {
		u.search.Edit.Work += 2 * state.WorkPerProbe
		worth := u.worth(hot.shards[i], hot.machine, limit)
		if worth == 0 {
			drop(i)
			continue
		}
		if worth > most {
			best, place, most = hot.shards[i], i, worth
		}
		i++
	}
	if most > 0 {
		drop(place)
	}
	return best, most > 0
}

// freePrice stands for the price of a shard that moves in any case.
const freePrice = 1e-12

// worth returns the points of excess that leave machine m with shard s, for each point of its price.
func (u *Unload) worth(s model.ShardID, m model.MachineID, limit model.Matrix) (relief float64) {
	st := u.st
	if st.Problem.Shards[s].Pinned || !st.Affords(s) {
		return 0
	}
	for r, amount := range st.Problem.Demand.Row(int(s)) {
		relief += float64(float64(max(0, min(amount, st.EndLoad(m)[r]-limit.Row(int(m))[r]))) * u.pointsPerUnit(m, r))
	}
	switch {
	case m != st.At(0, s) || st.Limits.MustLeave(s, m):
		return relief / freePrice
	case u.PerMove || st.Cost.MeanPrice() == 0: // of two that suffice, the smaller
		return relief / (1 + float64(st.Measure.Size(s)*state.Noise))
	}
	return relief / st.Cost.Price(s)
}
