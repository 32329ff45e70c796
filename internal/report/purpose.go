package report

import (
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// purpose says in one sentence what the plan is for, the most binding reason first.
func (v *view) purpose() string {
	m := v.Metrics
	if m.Moves+m.Promotions == 0 {
		return ""
	}
	var aims []string
	add := func(count int, verb, noun, rest string) {
		if count > 0 {
			aims = append(aims, verb+" "+page.Counted(count, noun)+rest)
		}
	}
	repaired := func(rules ...constraints.Rule) (count int) {
		for _, rule := range rules {
			before, after := v.count(rule)
			count += before - after
		}
		return count
	}
	drained, filled, relieved, limit := v.machinesHelped()
	drains := "drains"
	if _, left := v.count(constraints.RuleDrain); left > 0 {
		drains = "only partly drains"
	}
	add(len(drained), drains, "machine", " ("+some(drained, purposeMachines)+")")
	add(len(filled), "fills", "empty machine", " ("+some(filled, namedMachines)+")")
	add(repaired(constraints.RuleUnassigned), "places", "unassigned shard", "")
	add(repaired(constraints.RulePool), "moves", "shard", " into the right pool")
	add(relieved, "brings", "machine", " back under the "+limit)
	add(repaired(constraints.RuleConflict, constraints.RuleHost, constraints.RuleZone, constraints.RuleIndexSpread), "separates copies that are too close in", "place", "")
	var evened []string
	if !m.Options.RepairOnly {
		evened = first(v.cooled(), summaryResources)
	}
	if repaired(constraints.RuleMachineCount, constraints.RuleIndexCount) > 0 {
		evened = append(evened, "shard counts")
	}
	if len(evened) > 0 {
		aims = append(aims, "evens out "+and(evened))
	}
	add(m.Promotions, "promotes", "replica", "")
	if m.Options.Survive != "" {
		aims = append(aims, "prepares for the loss of a "+m.Options.Survive)
	}
	if aims == nil {
		aims = []string{"evens out the load"}
	}
	return "This plan " + and(aims) + "."
}

// purposeMachines is how many drained machines the purpose names.
const purposeMachines = 8

// machinesHelped names the machines that the plan drains, and the empty ones that it fills. It counts
// those that it brings back under a limit, and names that if they share one.
func (v *view) machinesHelped() (drained, filled []string, relieved int, limit string) {
	for m := range model.MachineID(len(v.p.Machines)) {
		before, after := v.Replay.Before.Row(int(m)), v.Replay.After.Row(int(m))
		switch machine := &v.p.Machines[m]; {
		case machine.State == model.Drain:
			if !slices.Equal(before, after) {
				drained = append(drained, v.label(machine.ID))
			}
			continue
		case !machine.Borrowed && slices.Max(before) == 0 && slices.Max(after) > 0:
			filled = append(filled, v.label(machine.ID))
		}
		if r := v.overLimit(v.Replay.Before, m); r >= 0 && v.overLimit(v.Replay.After, m) < 0 {
			rule, _ := v.Limits.Tightest(m, r)
			own := v.Limits.LimitName(rule, m, r)
			if relieved > 0 && own != limit {
				own = "limits"
			}
			relieved, limit = relieved+1, own
		}
	}
	return drained, filled, relieved, limit
}

// overLimit returns the first resource in which machine m is too full to take a shard, or -1.
func (v *view) overLimit(loads model.Matrix, m model.MachineID) int {
	for r, limit := range v.Limits.Arrival.Row(int(m)) {
		if loads.Row(int(m))[r] > limit {
			return r
		}
	}
	return -1
}

// cooled names the resources whose peak falls by a point or more in some pool.
func (v *view) cooled() (resources []string) {
	for _, h := range v.Metrics.Hottest {
		if h.After.Percent <= h.Before.Percent-1 && !slices.Contains(resources, name(h.Resource)) {
			resources = append(resources, name(h.Resource))
		}
	}
	return resources
}

// and lists some words or clauses as a sentence does.
func and(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	last := " and "
	if len(parts) > 2 || strings.Contains(parts[0], " ") {
		last = ", and "
	}
	return strings.Join(parts[:len(parts)-1], ", ") + last + parts[len(parts)-1]
}
