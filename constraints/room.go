package constraints

import "github.com/sra/sra/model"

// Free returns the room for arrivals of resource r on a machine that holds load, without the
// allowance for rounding, or model.NoLimit.
func (l *Limits) Free(m model.MachineID, r int, load int64) int64 {
	_, limit := l.Tightest(m, r)
	if limit == model.NoLimit {
		return limit
	}
	return max(0, limit-load)
}

// Exceeded names the limits that a load of resource r passes on machine m. The capacity stands
// alone, as the other limits go with the size of a machine.
func (l *Limits) Exceeded(m model.MachineID, r int, load int64) (rules []Rule) {
	if load > l.Capacity.Row(int(m))[r] {
		return []Rule{RuleCapacity}
	}
	if load > l.Ceiling.Row(int(m))[r] {
		rules = append(rules, RuleCeiling)
	}
	if load > l.Problem.Resources[r].Allowance(l.FillLimit.Row(int(m))[r]) {
		rules = append(rules, RuleFillLimit)
	}
	return rules
}

// MostAtEnd returns the most of resource r that a machine can hold when a plan ends with no
// violation, if it starts with start. It may keep a load above its fill limit, which is no violation.
func (l *Limits) MostAtEnd(m model.MachineID, r int, start int64) int64 {
	return min(start+l.Room(m, r, start, 0, start), l.Capacity.Row(int(m))[r], l.Ceiling.Row(int(m))[r], model.MaxTotal)
}
