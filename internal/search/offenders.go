package search

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// offender is a shard whose removal would lessen a violation.
type offender struct {
	shard   model.ShardID
	urgency int // the rank of that violation, or -1 for a stranded shard
	labels  int // the more it requires, the fewer machines can take it
	size    float64
}

// offenders lists the movable shards in violation: the most urgent first, then the hardest to please.
func (s *Search) offenders(t tactic) []offender {
	var list []offender
	p := s.Problem
	for i := range p.Shards {
		shard := model.ShardID(i)
		urgency, offends := s.urgency(shard)
		if !offends {
			continue
		}
		o := offender{shard, urgency, len(p.Requirements[p.Shards[i].Requires]), s.Measure.Size(shard)}
		if t.smallestFirst {
			o.size = -o.size
		}
		if list = append(list, o); s.pause(len(list)) {
			break
		}
	}
	s.Edit.Work += int64(len(p.Shards)) * workPerProbe
	slices.SortStableFunc(list, func(a, b offender) int {
		return cmp.Or(a.urgency-b.urgency, b.labels-a.labels, cmp.Compare(b.size, a.size))
	})
	return list
}

// urgency lifts a shard off its machine to see which violation that lessens.
func (s *Search) urgency(shard model.ShardID) (urgency int, offends bool) {
	switch m := s.End(shard); {
	case s.Problem.Shards[shard].Pinned:
		return 0, false
	case m == model.Unassigned:
		return int(model.RankUnassigned), true
	case s.closed[m]:
		return -1, true
	case s.standing[m].severity.None() && (!s.zoned || s.ledger.severity.Rules[model.RankSpread] == 0):
		return 0, false
	}
	e := s.Edit
	e.Route(shard, s.Waves(), model.Unassigned)
	e.rate()
	rank := slices.IndexFunc(e.Change.Severity.Rules[:], func(change float64) bool { return change < -Noise })
	e.Rollback()
	return rank, rank >= 0
}
