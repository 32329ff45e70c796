package operator

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

// swap sends a shard to a machine, and other, unless it is the same shard, back in its place.
type swap struct {
	shard, other model.ShardID
	from, to     model.MachineID
}

// swapper prices swaps roughly, and proposes them.
type swapper struct {
	search *search.Search
	loads  []int64 // scratch
}

// route opens an edit in which the two shards move in these waves.
func (x *swapper) route(s swap, wave, otherWave int) {
	x.search.Edit.Direct(s.shard, wave, s.to)
	if s.other != s.shard {
		x.search.Edit.Direct(s.other, otherWave, s.from)
	}
}

// allows is a quick look at the rules that a swap would break in whichever waves.
func (x *swapper) allows(s swap) bool {
	return x.mayEnd(s.shard, s.to) && (s.other == s.shard || movable(x.search.State, s.other) && x.mayEnd(s.other, s.from))
}

func (x *swapper) mayEnd(shard model.ShardID, m model.MachineID) bool {
	st := x.search.State
	return mayEndOn(st, shard, m) && (m == st.At(0, shard) || !x.search.Edit.Bars(st.Waves(), shard, m))
}

// estimate returns about what a swap would add to the cost, in balance and copying.
func (x *swapper) estimate(s swap) float64 {
	st := x.search.State
	x.loads = append(x.loads[:0], st.Problem.Demand.Row(int(s.shard))...)
	cost := x.repriced(s.shard, s.to)
	if s.other != s.shard {
		for r, amount := range st.Problem.Demand.Row(int(s.other)) {
			x.loads[r] -= amount
		}
		cost += x.repriced(s.other, s.from)
	}
	return cost + st.CostOfGaining(s.to, x.loads, 1) + st.CostOfGaining(s.from, x.loads, -1)
}

// repriced returns about how much dearer the plan's copying gets if a shard ends on machine m.
func (x *swapper) repriced(shard model.ShardID, m model.MachineID) float64 {
	st := x.search.State
	return float64(float64(away(st, shard, m)-away(st, shard, st.End(shard))) * st.Cost.Price(shard))
}
