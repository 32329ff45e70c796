package constraints

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// indexSpreadRule limits the shards of an index on a machine.
func indexSpreadRule(p *model.Problem) Crowding {
	limits := make([]int32, len(p.Indexes))
	for i := range limits {
		limits[i] = p.Indexes[i].MaxPerMachine
	}
	return Crowding{Rule: RuleIndexSpread, Rank: model.RankSpread, ByIndex: true, limits: limits}
}

// IndexCount returns the range in which the shards of an index on machine m must end, if m is kept.
func (l *Limits) IndexCount(index model.IndexID, m model.MachineID) model.CountRange {
	count := l.Problem.Indexes[index].Count
	if sample := l.IndexSample[index]; count.Least > 0 && (sample < 0 || !l.Eligible(sample, m)) {
		count.Least = 0
	}
	if _, lighter := slices.BinarySearch(l.Problem.Machines[m].LighterIn, index); lighter {
		count.Most = cmp.Or(count.Most-1, model.NoneAllowed)
	}
	return count
}

func (l *Limits) compileIndexSamples() {
	l.IndexSample = slices.Repeat([]model.ShardID{-1}, len(l.Problem.Indexes))
	for s := range l.Problem.Shards {
		if sample := &l.IndexSample[l.Problem.Shards[s].Index]; *sample < 0 {
			*sample = model.ShardID(s)
		}
	}
}
