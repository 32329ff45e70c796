package search

import (
	"cmp"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Severity is how badly a state breaks the rules. The quota comes before all of them.
type Severity struct {
	Stranded int // shards that end on a machine to be returned
	Rules    model.Severity
}

// Compare returns -1, 0 or 1 as s is less severe than, as severe as or more severe than other.
func (s *Severity) Compare(other *Severity) int {
	if s.Stranded != other.Stranded {
		return cmp.Compare(s.Stranded, other.Stranded)
	}
	return s.Rules.Compare(&other.Rules)
}

// None reports whether no rule is broken.
func (s *Severity) None() bool { return s.Stranded == 0 && s.Rules.None() }

func (s *Severity) add(other *Severity, sign int) {
	s.Stranded += sign * other.Stranded
	for rank, amount := range other.Rules {
		s.Rules[rank] += float64(sign) * amount
	}
}

// violations adds up what machine m breaks at the end of the plan.
func (st *State) violations(m model.MachineID, into *model.Severity, scratch *tally) {
	machine := &st.Problem.Machines[m]
	for r, load := range st.EndLoad(m) {
		into[model.RankOverload] += st.Overload(m, r, load)
		if machine.State != model.Drain {
			into[model.RankCeiling] += st.AboveCeiling(m, r, load)
		}
	}
	if st.Kept(m) {
		into[model.RankCount] = float64(st.leastSum[m] + machine.Count.Excess(st.counts[m]))
	}
	if st.tangled[m] {
		st.shardViolations(m, into, scratch)
	} else if machine.State == model.Drain {
		into[model.RankUndrained] = float64(st.counts[m])
	}
}

// shardViolations adds the violations that depend on which shards m holds.
func (st *State) shardViolations(m model.MachineID, into *model.Severity, scratch *tally) {
	shards, kept, last := st.Problem.Shards, st.Kept(m), st.Waves()
	for _, v := range st.visitors[m] {
		if !v.In(last) {
			continue
		}
		if v.In(0) && st.MustLeave(v.Shard, m) {
			into[model.RankUndrained]++
		}
		if scratch.group[v.Group]++; v.Group != model.NoGroup && scratch.group[v.Group] > constraints.MaxPerMachine {
			into[model.RankConflict]++
		}
		if st.indexed {
			index := shards[v.Shard].Index
			scratch.index[index]++
			count, limit := scratch.index[index], st.Problem.Indexes[index].MaxPerMachine
			into[model.RankSpread] += float64(constraints.Excess(count, limit) - constraints.Excess(count-1, limit))
			if kept {
				wanted := st.IndexCount(index, m)
				into[model.RankCount] += float64(wanted.Excess(count) - wanted.Excess(count-1))
			}
		}
	}
	for _, v := range st.visitors[m] {
		scratch.group[v.Group] = 0
		if st.indexed {
			scratch.index[shards[v.Shard].Index] = 0
		}
	}
}
