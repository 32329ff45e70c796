package operator

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// shiftChoice is a move, with what ranks it, most important first. Less is better.
type shiftChoice struct {
	shard model.ShardID
	to    model.MachineID

	ofIndex  int32 // the change in the shards outside the range of its index
	excess   int32 // the same for all ranges
	moves    int32 // the change in the number of moves
	crossing int32 // 1 if it leaves its zone
	surplus  int32 // of the taker less that of the giver, so that no machine runs out early
	cost     float64
}

// offerWhile is offer, but first drops from the list the machines that want no more.
func (sh *Shift) offerWhile(s model.ShardID, list []model.MachineID, wants func(model.MachineID) bool) []model.MachineID {
	for i := 0; i < min(len(list), shiftSample); {
		j := i + sh.search.Rand.IntN(len(list)-i)
		list[i], list[j] = list[j], list[i]
		if wants(list[i]) {
			sh.consider(s, list[i])
			i++
		} else {
			list[i], list = list[len(list)-1], list[:len(list)-1]
		}
	}
	return list
}

// offer considers moves of shard s to a sample of the machines.
func (sh *Shift) offer(s model.ShardID, machines []model.MachineID) {
	start := sh.search.Rand.IntN(max(1, len(machines)))
	for i := range min(len(machines), shiftSample) {
		sh.consider(s, machines[(start+i)%len(machines)])
	}
}

func (sh *Shift) consider(s model.ShardID, to model.MachineID) {
	st, p := sh.st, sh.st.Problem
	from, index := st.End(s), p.Shards[s].Index
	sh.search.Edit.Work += 2 * state.WorkPerCount
	if !movable(st, s) || !mayEndOn(st, s, to) {
		return
	}
	c := shiftChoice{shard: s, to: to}
	c.ofIndex = st.IndexCountChange(from, index, -1) + st.IndexCountChange(to, index, 1)
	c.excess = c.ofIndex + st.CountChange(from, -1) + st.CountChange(to, 1)
	if !sh.wanted(c) {
		return
	}
	if home := st.At(0, s); home != model.Unassigned && p.Machines[home].Zone != p.Machines[to].Zone {
		c.crossing = 1
	}
	c.moves, c.surplus = away(st, s, to)-away(st, s, from), sh.surplus(to)-sh.surplus(from)
	c.cost = st.CostOfHolding(from, s, -1) + st.CostOfHolding(to, s, 1) + st.Cost.Price(s)
	sh.choices = append(sh.choices, c)
}

// surplus returns how many shards machine m ends with beyond the lower end of its range, if it has one.
func (sh *Shift) surplus(m model.MachineID) int32 {
	if wanted := sh.st.Problem.Machines[m].Count; wanted != (model.CountRange{}) {
		return int32(sh.st.EndCount(m)) - cmp.Or(wanted.Least, wanted.Most)
	}
	return 0
}

// takeBest makes the best of the moves considered that is safe, and forgets the others.
func (sh *Shift) takeBest() bool {
	e := sh.search.Edit
	choices := sh.choices
	sh.choices = sh.choices[:0]
	slices.SortStableFunc(choices, func(a, b shiftChoice) int {
		return cmp.Or(int(a.ofIndex-b.ofIndex), int(a.excess-b.excess), int(a.moves-b.moves), int(a.crossing-b.crossing), int(a.surplus-b.surplus), cmp.Compare(a.cost, b.cost))
	})
	for _, c := range choices {
		if w := earliestWave(sh.search, c.shard, c.to); w > 0 {
			e.Direct(c.shard, w, c.to)
			if e.End(e.Evaluate()) {
				return sh.count.Record(true)
			}
		}
	}
	return sh.count.Record(false)
}
