package reconcile

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// waive reports whether a fault that Verify finds in the rest of the plan is no fault of the plan.
func (l *laying) waive(fault constraints.Fault) bool {
	if !l.newer() {
		return false
	}
	switch fault.Rule {
	case constraints.RuleBudget, constraints.RuleCountRange:
		l.Notes = append(l.Notes, "on this snapshot "+fault.Message)
		return true
	case constraints.RuleQuota:
		return l.waiveQuota()
	case constraints.RuleCapacity, constraints.RuleFillLimit, constraints.RuleCeiling:
		return fault.Wave == l.begun && l.noWorseThanWaveBegan(fault)
	}
	return false
}

const quotaNote = "the machines returned do not match those that this snapshot lists as borrowed"

// waiveQuota allows for a later snapshot that no longer says which machines were borrowed.
func (l *laying) waiveQuota() bool {
	if l.givenBack || !slices.ContainsFunc(l.p.Machines, func(m model.Machine) bool { return m.Borrowed }) {
		return true
	}
	if l.age == Newer && !slices.Contains(l.Notes, quotaNote) {
		l.Notes = append(l.Notes, quotaNote)
	}
	return l.age == Newer
}

// noWorseThanWaveBegan covers a machine that was over a limit on a resource that is not transient,
// and is halfway through a trade. The rule compares the ends of the whole wave.
func (l *laying) noWorseThanWaveBegan(fault constraints.Fault) bool {
	p, m := l.p, l.machines[fault.Machine]
	r := slices.IndexFunc(p.Resources, func(r model.Resource) bool { return r.Name == fault.Resource })
	if p.Resources[r].Transient {
		return false
	}
	if l.stillToGain.Values == nil {
		l.stillToGain = p.Loads(nil)
		for _, move := range l.Rest.Waves[l.begun-1] {
			l.stillToGain.Add(int(move.To), p.Demand.Row(int(move.Shard)))
			if move.From != model.Unassigned {
				l.stillToGain.Subtract(int(move.From), p.Demand.Row(int(move.Shard)))
			}
		}
	}
	return l.stillToGain.Row(int(m))[r] <= l.justLeft.Row(int(m))[r]
}
