package constraints

import (
	"github.com/sra/sra/model"
)

// MaxListed bounds the violations listed for each rule. One more entry stands for the rest.
const MaxListed = 1000

// Violations lists the rules that are broken when shard s is on at[s], most urgent first, and sums
// them. Count ranges bind the kept machines only. The list is never nil, so that JSON shows [].
func Violations(l *Limits, at []model.MachineID, kept []bool) ([]Violation, model.Severity) {
	a := takeAudit(l, newCensuses(l), at, kept, true)
	return a.list, a.severity
}

// Severity is the sum that Violations returns, without the cost of its sentences.
func Severity(l *Limits, at []model.MachineID, kept []bool) model.Severity {
	return takeAudit(l, newCensuses(l), at, kept, false).severity
}

// CountViolations returns how many violations a list stands for, those that it sums up included.
func CountViolations(list []Violation) int {
	count := 0
	for _, violation := range list {
		count += max(1, violation.More)
	}
	return count
}

// audit counts the violations of one placement from scratch.
type audit struct {
	*Limits
	at      []model.MachineID
	kept    []bool
	loads   model.Matrix
	listing bool

	list     []Violation
	found    int // of the rule being checked
	severity model.Severity
	// aboveCeiling sums the points above the ceilings asked for, those out of reach included.
	aboveCeiling float64
}

func takeAudit(l *Limits, censuses []*census, at []model.MachineID, kept []bool, listing bool) *audit {
	a := &audit{Limits: l, at: at, kept: kept, loads: l.Problem.Loads(at), listing: listing, list: []Violation{}, severity: l.Unavoidable}
	a.checkUnassigned()
	a.checkCapacity()
	for _, c := range censuses {
		a.checkCrowding(c)
	}
	a.checkMisplaced(RuleDrain)
	a.checkMisplaced(RulePool)
	a.checkCeilings()
	a.checkMachineCounts()
	a.checkIndexCounts()
	return a
}

// note sums a violation, and reports whether it is to be listed too.
func (a *audit) note(rank model.Rank, amount float64) bool {
	a.severity[rank] += amount
	return amount != 0 && a.admit()
}

// admit counts a violation, and reports whether it is to be listed.
func (a *audit) admit() bool {
	a.found++
	return a.listing && a.found <= MaxListed
}

// finish ends the entries of a rule.
func (a *audit) finish(rule Rule) {
	if more := a.found - MaxListed; a.listing && more > 0 {
		a.list = append(a.list, Violation{Rule: rule, More: more}.saying("%d more violations of the %s rule", more, rule))
	}
	a.found = 0
}

func (a *audit) checkUnassigned() {
	for s, m := range a.at {
		if m == model.Unassigned && a.note(model.RankUnassigned, 1) {
			v := Violation{Rule: RuleUnassigned, Shard: a.Problem.Shards[s].ID}.counting(1, 0)
			a.list = append(a.list, v.saying("shard %s is on no machine", model.Printable(v.Shard)))
		}
	}
	a.finish(RuleUnassigned)
}

func (a *audit) checkCapacity() {
	p := a.Problem
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range a.loads.Row(int(m)) {
			if a.note(model.RankOverload, a.Overload(m, r, load)) {
				resource, usable := &p.Resources[r], p.Usable(m, r)
				v := a.measuring(Violation{Rule: RuleCapacity, Machine: p.Machines[m].ID}, r, load, usable)
				format := resource.FormatApart(load, usable)
				v = v.saying("%s is %s over its %s capacity: it holds %s of %s", p.MachineName(m),
					format(load-usable), p.ResourceName(r), format(load), format(usable))
				if p.HasWatermarks(m, r) {
					v = v.saying("%s is at %.1f%% of its disk, %s above its high watermark of %.3g%%", p.MachineName(m),
						a.Measure.Percent(m, r, load), resource.Format(load-usable), p.Machines[m].HighWatermark)
				}
				a.list = append(a.list, v)
			}
		}
	}
	a.finish(RuleCapacity)
}

// checkCeilings leaves out drained machines only. A returned one is vacant, and a borrowed one
// that starts above the ceiling is a violation from the start.
func (a *audit) checkCeilings() {
	p := a.Problem
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range a.loads.Row(int(m)) {
			ceiling := a.AskedCeiling.Row(int(m))[r]
			if p.Machines[m].State == model.Drain || load <= ceiling {
				continue
			}
			a.severity[model.RankCeiling] += a.CeilingSeverity(m, r, load)
			a.aboveCeiling += a.pointsAbove(m, r, load, ceiling)
			if a.admit() {
				v := a.measuring(Violation{Rule: RuleCeiling, Machine: p.Machines[m].ID}, r, load, ceiling)
				a.list = append(a.list, v.saying("%s is at %.1f%% of its %s, above the ceiling of %g%%", p.MachineName(m),
					a.Measure.Percent(m, r, load), p.ResourceName(r), a.Rules.MaxUtilization[v.Resource]))
			}
		}
	}
	a.finish(RuleCeiling)
}

// checkMisplaced finds the shards that must leave their machine. One that is both on a drained
// machine and outside its pool counts once, under RuleDrain.
func (a *audit) checkMisplaced(rule Rule) {
	p := a.Problem
	for s, m := range a.at {
		if m == model.Unassigned || !a.MustLeave(model.ShardID(s), m) {
			continue
		}
		shard, machine := &p.Shards[s], &p.Machines[m]
		if (machine.State == model.Drain) != (rule == RuleDrain) || !a.note(model.RankUndrained, 1) {
			continue
		}
		v := Violation{Rule: rule, Shard: shard.ID, Machine: machine.ID}.counting(1, 0)
		if rule == RuleDrain {
			v = v.saying("shard %s is on %s, which is to be drained", model.Printable(shard.ID), p.MachineName(m))
		} else {
			v.Pool = p.Pools[shard.Pool]
			v = v.saying("shard %s belongs in pool %s but is on %s, in pool %s", model.Printable(shard.ID),
				model.Printable(v.Pool), p.MachineName(m), model.Printable(p.Pools[machine.Pool]))
		}
		a.list = append(a.list, v)
	}
	a.finish(rule)
}

func (a *audit) checkCrowding(c *census) {
	for set := range int32(c.Sets()) {
		for _, s := range c.count(set, a.at) {
			if a.at[s] == model.Unassigned {
				continue
			}
			place := c.Place(a.at[s])
			if a.note(c.Rank, float64(Excess(c.counts[place], c.Limit(set)))) {
				a.list = append(a.list, c.Describe(set, place, c.counts[place], "holds"))
			}
			c.counts[place] = 0 // so that it is noted once
		}
	}
	a.finish(c.Rule)
}
