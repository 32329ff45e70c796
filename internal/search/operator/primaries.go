package operator

import (
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// For one primary, this many machines are tried, this many as a relay, and on each this many shards to swap it with.
const primaryTargets, primaryRelays, primaryPartners = 32, 6, 24

// SpreadPrimaries evens out the number of primaries, in all and per index, where no promotion is
// allowed. It moves a primary or swaps it, by choice for a replica of its own index, which is about as
// large and leaves the counts of shards as they are.
type SpreadPrimaries struct {
	search    *search.Search
	count     *model.OperatorCount
	primaries []model.ShardID
	counts    *model.PrimaryCounts // when the plan has run
}

// NewSpreadPrimaries returns the operator for the present plan, whose end nothing else may change from then on.
func NewSpreadPrimaries(s *search.Search) *SpreadPrimaries {
	sp := &SpreadPrimaries{search: s, count: s.Counter("spread primaries")}
	ends := make([]model.MachineID, len(s.State.Problem.Shards))
	for shard := range model.ShardID(len(ends)) {
		ends[shard] = s.State.End(shard)
		if sp.counted(shard) {
			sp.primaries = append(sp.primaries, shard)
		}
	}
	sp.counts = s.State.Cost.PrimaryCounts(s.Options, ends)
	s.State.OpenWave(min(s.State.Waves()+2, s.State.Limits.Rules.Waves)) // a swap between full machines takes two more
	return sp
}

func (sp *SpreadPrimaries) counted(shard model.ShardID) bool {
	p := sp.search.State.Problem
	return p.Shards[shard].Primary && sp.search.Options.BalancesPrimaries(p, shard)
}

// shift counts a shard on another machine, and returns the change in the cost of the primaries.
func (sp *SpreadPrimaries) shift(shard model.ShardID, from, to model.MachineID) float64 {
	if shard == model.NoShard || !sp.counted(shard) {
		return 0
	}
	return sp.counts.Add(shard, from, -1) + sp.counts.Add(shard, to, 1)
}

// change is shift for both shards of a swap, and leaves the counts as they are.
func (sp *SpreadPrimaries) change(s swap, from model.MachineID) float64 {
	change := sp.shift(s.primary, from, s.to) + sp.shift(s.partner, s.to, from)
	sp.shift(s.partner, from, s.to)
	sp.shift(s.primary, s.to, from)
	return change
}

// Pass tries to move every primary once, and reports whether it moved any.
func (sp *SpreadPrimaries) Pass() (changed bool) {
	st := sp.search.State
	for _, shard := range sp.primaries {
		if sp.search.Pace.Overdue() {
			break
		}
		if st.End(shard) != model.Unassigned && !st.Problem.Shards[shard].Pinned {
			changed = sp.count.Record(sp.direct(shard) || sp.relay(shard)) || changed
		}
	}
	return changed
}

// direct makes the cheapest swap of a primary that parts some, if there is one.
func (sp *SpreadPrimaries) direct(shard model.ShardID) bool {
	s, found := sp.cheapest(shard, sp.targets(shard, 2), 0)
	if found {
		sp.make(s)
	}
	return found
}

// relay is for a primary whose replicas are in its way. It goes to a machine that has just one fewer,
// from where another goes on.
func (sp *SpreadPrimaries) relay(shard model.ShardID) bool {
	st, e := sp.search.State, sp.search.Edit
	if len(sp.targets(shard, 2)) == 0 {
		return false
	}
	targets := sp.targets(shard, 1)
	for _, via := range targets[:min(len(targets), primaryRelays)] {
		s, found := sp.cheapest(shard, []model.MachineID{via}, sp.firstLeg(shard))
		if !found {
			continue
		}
		from, paths := st.End(shard), map[model.ShardID][]model.MachineID{shard: slices.Clone(e.Path(shard))}
		if s.partner != model.NoShard {
			paths[s.partner] = slices.Clone(e.Path(s.partner))
		}
		sp.make(s)
		for _, next := range sp.partners(shard, via, true) {
			if next != model.NoShard && sp.counted(next) && sp.direct(next) {
				return true
			}
		}
		e.SetPath(shard, paths[shard])
		if s.partner != model.NoShard {
			e.SetPath(s.partner, paths[s.partner])
			sp.shift(s.partner, from, via)
		}
		sp.shift(shard, via, from)
		e.End(e.Evaluate()) // which holds, as it did before
	}
	return false
}

// firstLeg returns what the first swap of a relay may cost: its two moves, and half as much again.
func (sp *SpreadPrimaries) firstLeg(shard model.ShardID) float64 {
	return float64(3*sp.search.State.Cost.Price(shard)) + state.Noise
}
