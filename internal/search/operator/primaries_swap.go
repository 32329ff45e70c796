package operator

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// offer is a swap of a primary, with the waves in which its two shards move.
type offer struct {
	swap
	wave, otherWave int
	uneven          float64 // the change in the cost of the primaries
	estimate        float64 // of the change in the whole cost
}

// targets samples the machines that have at least that many fewer primaries than that of a shard, in
// all or of its index. With open, they are those that it may go to.
func (sp *SpreadPrimaries) targets(shard model.ShardID, fewer int32, open bool) (list []model.MachineID) {
	st := sp.search.State
	candidates, from, index := st.Candidates(shard), st.End(shard), st.Problem.Shards[shard].Index
	lead := func(index model.IndexID, to model.MachineID) int32 {
		return sp.counts.Held(index, from) - sp.counts.Held(index, to)
	}
	first := sp.search.Rand.IntN(max(1, len(candidates)))
	for i := 0; i < min(len(candidates), 32*primaryTargets) && len(list) < primaryTargets; i++ {
		to := candidates[(first+i)%len(candidates)]
		if st.Kept(to) && max(lead(index, to), lead(model.NoIndex, to)) >= fewer && (!open || sp.mayEnd(shard, to)) {
			list = append(list, to)
		}
	}
	return list
}

// cheapest finds a swap that changes the cost by less than least. It checks the most promising first.
func (sp *SpreadPrimaries) cheapest(shard model.ShardID, targets []model.MachineID, least float64) (offer, bool) {
	e, last := sp.search.Edit, sp.search.State.Waves()
	offers := sp.gather(shard, targets, least)
	for _, o := range offers[:min(len(offers), primaryChecks)] {
		for _, waves := range [...][2]int{{1, 1}, {last, last}, {last, last - 1}, {last - 1, last}} {
			o.wave, o.otherWave = max(1, waves[0]), max(1, waves[1])
			sp.route(o.swap, o.wave, o.otherWave)
			safe := e.Evaluate()
			pays := safe && e.Repairs() >= 0 && e.Change.Cost+o.uneven < least
			e.Rollback()
			if pays {
				return o, true
			}
			if safe {
				break
			}
		}
	}
	return offer{}, false
}

// gather lists the swaps of a primary that may change the cost by less than least, the cheapest first.
func (sp *SpreadPrimaries) gather(shard model.ShardID, targets []model.MachineID, least float64) []offer {
	st := sp.search.State
	from, offers := st.End(shard), sp.offers[:0]
	for _, to := range targets {
		alone := sp.shift(shard, from, to)
		for _, other := range sp.partners(shard, to, false) {
			o := offer{swap: swap{shard, other, from, to}, uneven: alone}
			if other != shard {
				o.uneven += sp.shift(other, to, from)
				sp.shift(other, from, to)
			}
			sp.estimated++
			o.estimate = o.uneven + sp.estimate(o.swap)
			if max(o.uneven, o.estimate) < least-state.Noise && sp.allows(o.swap) && sp.keepsCounts(o.swap) {
				offers = append(offers, o)
			}
		}
		sp.shift(shard, to, from)
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.estimate, b.estimate) })
	sp.offers = offers
	return offers
}

func (sp *SpreadPrimaries) make(o offer) {
	sp.shiftBoth(o.swap)
	sp.route(o.swap, o.wave, o.otherWave)
	sp.search.Edit.End(sp.search.Edit.Evaluate())
}

// partners returns the primary itself, which stands for no partner, and a sample of the shards that end on a
// machine. The replicas of the primary's index come first, or else its primaries. The next call reuses the list.
func (sp *SpreadPrimaries) partners(primary model.ShardID, m model.MachineID, primaries bool) []model.ShardID {
	shards := sp.search.State.Problem.Shards
	list, chosen := sp.search.State.Residents(m, append(sp.residents[:0], primary)), 1
	sp.residents = list
	for i := 1; i < len(list) && chosen <= primaryPartners/2; i++ {
		if shards[list[i]].Index == shards[primary].Index && sp.counted(list[i]) == primaries {
			list[chosen], list[i], chosen = list[i], list[chosen], chosen+1
		}
	}
	for ; chosen < min(len(list), 1+primaryPartners); chosen++ {
		i := chosen + sp.search.Rand.IntN(len(list)-chosen)
		list[chosen], list[i] = list[i], list[chosen]
	}
	return list[:chosen]
}

// keepsCounts reports whether a swap leaves the counts of shards no further from their ranges.
func (sp *SpreadPrimaries) keepsCounts(s swap) bool {
	st := sp.search.State
	index, otherIndex := st.Problem.Shards[s.shard].Index, st.Problem.Shards[s.other].Index
	if !st.Ranged() || s.other != s.shard && index == otherIndex {
		return true
	}
	excess := st.IndexCountChange(s.from, index, -1) + st.IndexCountChange(s.to, index, 1)
	if s.other == s.shard {
		return excess+st.CountChange(s.from, -1)+st.CountChange(s.to, 1) <= 0
	}
	return excess+st.IndexCountChange(s.to, otherIndex, -1)+st.IndexCountChange(s.from, otherIndex, 1) <= 0
}
