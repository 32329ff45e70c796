package operator

import (
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// For one primary, this many machines are tried, and on each this many shards to swap it with.
	primaryTargets, primaryPartners = 8, 24
	// Of those swaps, so many of the cheapest by their estimate are checked against the rules.
	primaryChecks = 8
	// A relay tries this many machines, and on each this many primaries to send on.
	primaryRelays, relayedPrimaries = 6, 12
	// Relays seldom succeed, so they end once so many swaps have been estimated for them in all.
	relayEstimates = 100_000
)

// SpreadPrimaries evens out the number of primaries, in all and per index, where no promotion is
// allowed. It moves a primary or swaps it, by choice for a replica of its own index, which is about as
// large and leaves the counts of shards as they are.
type SpreadPrimaries struct {
	swapper
	count     *model.OperatorCount
	primaries []model.ShardID
	counts    *model.PrimaryCounts // when the plan has run

	offers             []offer         // scratch
	residents          []model.ShardID // scratch
	estimated, relayed int             // swaps in all, and for relays
}

// NewSpreadPrimaries returns the operator for the present plan, whose end nothing else may change from then on.
func NewSpreadPrimaries(s *search.Search) *SpreadPrimaries {
	sp := &SpreadPrimaries{swapper: swapper{search: s}, count: s.Counter("spread primaries")}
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
	if !sp.counted(shard) {
		return 0
	}
	return sp.counts.Add(shard, from, -1) + sp.counts.Add(shard, to, 1)
}

// shiftBoth is shift for both shards of a swap.
func (sp *SpreadPrimaries) shiftBoth(s swap) {
	sp.shift(s.shard, s.from, s.to)
	if s.other != s.shard {
		sp.shift(s.other, s.to, s.from)
	}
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
	s, found := sp.cheapest(shard, sp.targets(shard, 2, true), 0)
	if found {
		sp.make(s)
	}
	return found
}

// relay is for a primary whose replicas are in its way. It goes to a machine that has just one fewer,
// from where another goes on.
func (sp *SpreadPrimaries) relay(shard model.ShardID) bool {
	e, before := sp.search.Edit, sp.estimated
	if sp.relayed > relayEstimates || len(sp.targets(shard, 2, false)) == 0 {
		return false
	}
	defer func() { sp.relayed += sp.estimated - before }()
	targets := sp.targets(shard, 1, true)
	for _, via := range targets[:min(len(targets), primaryRelays)] {
		s, found := sp.cheapest(shard, []model.MachineID{via}, sp.firstLeg(shard))
		if !found {
			continue
		}
		path, otherPath := slices.Clone(e.Path(shard)), slices.Clone(e.Path(s.other))
		sp.make(s)
		onward := slices.Clone(sp.partners(shard, via, true))
		for _, next := range onward[:min(len(onward), 1+relayedPrimaries)] {
			if next != shard && sp.counted(next) && sp.direct(next) {
				return true
			}
		}
		e.SetPath(shard, path)
		e.SetPath(s.other, otherPath)
		sp.shiftBoth(swap{shard: shard, other: s.other, from: via, to: s.from})
		e.End(e.Evaluate()) // which holds, as it did before
	}
	return false
}

// firstLeg returns what the first swap of a relay may cost: its two moves, and half as much again.
func (sp *SpreadPrimaries) firstLeg(shard model.ShardID) float64 {
	return float64(3*sp.search.State.Cost.Price(shard)) + state.Noise
}
