package operator

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// shiftSample is how many machines of each kind, or shards of an index, are compared for one move.
const shiftSample = 32

// Shift brings shard counts into their ranges by single moves. It is the greedy start of a flow, which
// Augment completes.
type Shift struct {
	search *search.Search
	st     *state.State
	count  *model.OperatorCount
	stop   func() bool

	wanted  func(shiftChoice) bool // in the step under way
	short   []model.MachineID      // below their least number of shards, or they were
	choices []shiftChoice
}

// NewShift returns the operator for a search. A pass calls stop between moves, and ends if it is true.
func NewShift(s *search.Search, stop func() bool) *Shift {
	return &Shift{search: s, st: s.State, count: s.Counter("shift"), stop: stop}
}

// Pass takes the ranges of the indexes first: they leave little choice of shard, and the same moves
// can serve the machines' ranges. It may upset those meanwhile, unless a budget could run out before
// they are put right. So the counts can end further from their ranges than they began.
func (sh *Shift) Pass() {
	p := sh.st.Problem
	sh.short = sh.machines(sh.isShort)
	sh.wanted = func(c shiftChoice) bool { return c.ofIndex < 0 && (c.excess < 0 || !sh.st.Budgeted()) }
	members := rangedMembers(p)
	for _, index := range sh.search.Rand.Perm(len(p.Indexes)) {
		if shards := members.Of(int32(index)); len(shards) > 0 && !sh.stop() {
			sh.fitIndex(model.IndexID(index), shards)
		}
	}
	// Shards drawn at random bring the mean load with the mean count, which leaves little to balance.
	order := sh.search.Rand.Perm(len(p.Shards))
	if price := sh.st.Cost.Price; sh.search.Options.RepairOnly {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(price(model.ShardID(a)), price(model.ShardID(b))) })
	}
	// A move that serves both of its machines saves another.
	for _, gain := range [...]int32{2, 1} {
		sh.wanted = func(c shiftChoice) bool { return c.ofIndex <= 0 && c.excess <= -gain }
		sh.short = sh.machines(sh.isShort)
		for i := 0; i < len(order) && !sh.stop(); i++ {
			sh.fitMachine(model.ShardID(order[i]), gain)
		}
	}
}

// rangedMembers lists the movable shards of each index that has a range.
func rangedMembers(p *model.Problem) model.Buckets {
	return p.ShardsBy(len(p.Indexes), func(s model.ShardID) int32 {
		if shard := &p.Shards[s]; !shard.Pinned && p.Indexes[shard.Index].Count != (model.CountRange{}) {
			return int32(shard.Index)
		}
		return -1
	})
}

func (sh *Shift) machines(wanted func(model.MachineID) bool) (list []model.MachineID) {
	sh.search.Edit.Work += int64(sh.st.Machines()) * state.WorkPerProbe
	for m := range model.MachineID(sh.st.Machines()) {
		if sh.st.MachineSeverity(m).Rules[model.RankCount] > 0 && wanted(m) {
			list = append(list, m)
		}
	}
	return list
}

func (sh *Shift) fitIndex(index model.IndexID, shards []model.ShardID) {
	st, rng := sh.st, sh.search.Rand
	lacks := func(m model.MachineID) bool { return st.IndexCountChange(m, index, 1) < 0 }
	var lacking []model.MachineID
	if st.Problem.Indexes[index].Count.Least > 0 {
		lacking = sh.machines(lacks)
	}
	rng.Shuffle(len(shards), func(i, j int) { shards[i], shards[j] = shards[j], shards[i] })
	for _, s := range shards {
		sh.search.Edit.Work += state.WorkPerCount
		if movable(st, s) && st.IndexCountChange(st.End(s), index, -1) < 0 && !sh.stop() {
			lacking = sh.offerWhile(s, lacking, lacks)
			sh.short = sh.offerWhile(s, sh.short, sh.isShort)
			sh.offer(s, st.Candidates(s))
			sh.takeBest()
		}
	}
	for _, m := range lacking {
		for failed := 0; failed*shiftSample < len(shards) && lacks(m) && !sh.stop(); {
			start := rng.IntN(len(shards))
			for i := range min(len(shards), shiftSample) {
				sh.consider(shards[(start+i)%len(shards)], m)
			}
			if !sh.takeBest() {
				failed++
			}
		}
	}
}

// fitMachine moves shard s if that brings the counts closer to their ranges by gain.
func (sh *Shift) fitMachine(s model.ShardID, gain int32) {
	st := sh.st
	sh.search.Edit.Work += state.WorkPerProbe
	if !movable(st, s) {
		return
	}
	leaving := st.CountChange(st.End(s), -1)
	if leaving > 1-gain || leaving == 0 && len(sh.short) == 0 || st.IndexCountChange(st.End(s), st.Problem.Shards[s].Index, -1) > 0 {
		return
	}
	sh.short = sh.offerWhile(s, sh.short, sh.isShort)
	if leaving == -gain {
		sh.offer(s, st.Candidates(s))
	}
	sh.takeBest()
}

func (sh *Shift) isShort(m model.MachineID) bool { return sh.st.CountChange(m, 1) < 0 }
