package operator

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// A move is the cheapest, losses aside, of up to 2^failoverDoublings drawn. Many find a partner of the
	// same size; few let the losses decide.
	failoverDoublings = 8
	// failoverDraws is how many shards of a survivor are drawn, at most, to find one that takes over load.
	failoverDraws = 64

	workPerDraw = 50 // and resource
)

// SpreadFailover changes which machines share groups, by shifts and swaps. The losses must count in the state.
type SpreadFailover struct {
	swapper
	count *model.OperatorCount
}

// NewSpreadFailover returns the operator for a search.
func NewSpreadFailover(s *search.Search) *SpreadFailover {
	return &SpreadFailover{swapper: swapper{search: s}, count: s.Counter("spread failover")}
}

// Choose draws a shard that is worth moving: mostly a copy at either end of the load that a hot survivor
// takes over, at times another on that survivor, and else one that moves anyway, which is free to redirect.
func (x *SpreadFailover) Choose() (chosen model.ShardID, found bool) {
	st, rng, losses := x.search.State, x.search.Rand, x.search.State.Losses()
	pair, found := losses.Draw(rng)
	switch kind := rng.IntN(8); {
	case !found || kind < 2:
		return x.resident(model.MachineID(rng.IntN(st.Machines())), true)
	case kind < 4:
		return x.resident(pair.Survivor, kind == 2)
	}
	// Larger shares are likelier, since a few shards often carry most of the load.
	sum := 0.0
	for range min(failoverDraws, 2*st.EndCount(pair.Survivor)) {
		shard, stays := x.resident(pair.Survivor, false)
		copies := losses.Copies(shard)
		if i := slices.IndexFunc(copies, func(s model.ShardID) bool { return losses.Takes(pair.Loss, s) }); stays && i >= 0 {
			amount := st.Problem.TakenOver(copies[i:i+1], 1, pair.Resource)
			sum += amount
			if rng.Float64()*sum < amount {
				chosen = [...]model.ShardID{shard, copies[i]}[rng.IntN(2)]
			}
		}
	}
	return chosen, sum > 0
}

// resident draws a shard that ends on machine m, if possible one that is incoming if that is asked.
func (x *SpreadFailover) resident(m model.MachineID, incoming bool) (model.ShardID, bool) {
	st := x.search.State
	x.search.Edit.Work += workPerDraw
	list := st.Occupants(m)
	if incoming && len(st.Incoming(m)) > 0 {
		list = st.Incoming(m)
	}
	if len(list) == 0 {
		return 0, false
	}
	o := &list[x.search.Rand.IntN(len(list))]
	return o.Shard, o.In(st.Waves())
}

// Move tries one shift or swap of a shard. It keeps it if the penalized cost changes by less than threshold.
func (x *SpreadFailover) Move(shard model.ShardID, penalty *state.Penalty, threshold float64) bool {
	st, e := x.search.State, x.search.Edit
	e.Work += workPerDraw
	if !movable(st, shard) {
		return false
	}
	best, found := x.cheapest(shard)
	if !found {
		return x.count.Record(false)
	}
	// Most fail on their cost, so that comes before the search for waves.
	x.route(best, st.Waves(), st.Waves())
	e.Rescore()
	if !e.Acceptable(penalty, threshold) {
		return x.count.Record(e.End(false))
	}
	e.Rollback()
	for last := 1; last <= st.Waves(); last++ {
		for first := last; first >= 1 && (first == last || best.other != shard); first-- {
			if x.keep(best, first, last, penalty, threshold) || first < last && x.keep(best, last, first, penalty, threshold) {
				return x.count.Record(true)
			}
		}
	}
	return x.count.Record(false)
}

func (x *SpreadFailover) keep(s swap, wave, otherWave int, penalty *state.Penalty, threshold float64) bool {
	e := x.search.Edit
	x.route(s, wave, otherWave)
	return e.End(e.Evaluate() && e.Acceptable(penalty, threshold))
}

// cheapest draws shifts and swaps of a shard, and returns the one that costs least in balance and copying.
func (x *SpreadFailover) cheapest(shard model.ShardID) (best swap, found bool) {
	st, e, rng := x.search.State, x.search.Edit, x.search.Rand
	candidates, least := st.Candidates(shard), math.Inf(1)
	home := st.At(0, shard)
	goesHome := home != st.End(shard) && home != model.Unassigned && rng.IntN(4) == 0
	for draws := 1 << rng.IntN(failoverDoublings+1); draws > 0 && len(candidates) > 0; draws-- {
		s := swap{shard, shard, st.End(shard), candidates[rng.IntN(len(candidates))]}
		if goesHome {
			s.to, draws = home, min(draws, st.EndCount(home)+1)
		}
		if kind := rng.IntN(8); kind > 0 {
			if other, stays := x.resident(s.to, kind < 3); stays {
				s.other = other
			}
		}
		e.Work += workPerDraw * int64(len(st.Problem.Resources))
		if cost := x.estimate(s); cost < least && x.allows(s) {
			best, least, found = s, cost, true
		}
	}
	return best, found
}
