package operator

import (
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// swap takes a primary to a machine in one wave, and a partner, if any, the other way in another.
type swap struct {
	primary, partner  model.ShardID
	to                model.MachineID
	wave, partnerWave int
}

// targets samples the machines that have at least that many fewer primaries than that of a shard, in
// all or of its index.
func (sp *SpreadPrimaries) targets(shard model.ShardID, fewer int32) (list []model.MachineID) {
	st := sp.search.State
	candidates, from, index := st.Candidates(shard), st.End(shard), st.Problem.Shards[shard].Index
	lead := func(index model.IndexID, to model.MachineID) int32 {
		return sp.counts.Held(index, from) - sp.counts.Held(index, to)
	}
	first := sp.search.Rand.IntN(max(1, len(candidates)))
	for i := 0; i < min(len(candidates), 8*primaryTargets) && len(list) < primaryTargets; i++ {
		to := candidates[(first+i)%len(candidates)]
		if st.Kept(to) && max(lead(index, to), lead(model.NoIndex, to)) >= fewer {
			list = append(list, to)
		}
	}
	return list
}

// cheapest finds the swap that lowers the cost most, if one changes it by less than least.
func (sp *SpreadPrimaries) cheapest(shard model.ShardID, targets []model.MachineID, least float64) (best swap, found bool) {
	st, e := sp.search.State, sp.search.Edit
	from, last := st.End(shard), st.Waves()
	for _, to := range targets {
		for _, partner := range sp.partners(shard, to, false) {
			s := swap{primary: shard, partner: partner, to: to}
			uneven := sp.change(s, from)
			if uneven >= least-state.Noise {
				continue
			}
			for _, waves := range [...][2]int{{1, 1}, {last, last}, {last, last - 1}, {last - 1, last}} {
				s.wave, s.partnerWave = max(1, waves[0]), max(1, waves[1])
				safe := sp.propose(s, from)
				if safe && e.Repairs() >= 0 && e.Change.Cost+uneven < least {
					best, least, found = s, e.Change.Cost+uneven, true
				}
				e.Rollback()
				if safe {
					break
				}
			}
		}
	}
	return best, found
}

func (sp *SpreadPrimaries) make(s swap) {
	from := sp.search.State.End(s.primary)
	sp.shift(s.primary, from, s.to)
	sp.shift(s.partner, s.to, from)
	sp.search.Edit.End(sp.propose(s, from))
}

func (sp *SpreadPrimaries) propose(s swap, from model.MachineID) (safe bool) {
	e := sp.search.Edit
	e.Direct(s.primary, s.wave, s.to)
	if s.partner != model.NoShard {
		e.Direct(s.partner, s.partnerWave, from)
	}
	return e.Evaluate()
}

// partners returns NoShard, and a sample of the shards that end on a machine. The replicas of the
// primary's index come first, or else its primaries.
func (sp *SpreadPrimaries) partners(primary model.ShardID, m model.MachineID, primaries bool) []model.ShardID {
	shards := sp.search.State.Problem.Shards
	list, chosen := sp.search.State.Residents(m, []model.ShardID{model.NoShard}), 1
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
