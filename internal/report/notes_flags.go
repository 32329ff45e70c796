package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// looseBudget is how many times all demand a budget must be to suggest a mix-up of units.
const looseBudget = 100

// flagNotes speaks up where a flag did something else than its user is likely to expect.
func flagNotes(m *result.Metrics, p *model.Problem) []string {
	var list []string
	for r := range p.Resources {
		list = append(list, looseBudgetNote(m, r), fillLimitNote(m, p, r))
	}
	list = append(list, repairOnlyNote(m), pinNote(m), drainNote(m))
	return slices.DeleteFunc(list, func(note string) bool { return note == "" })
}

func looseBudgetNote(m *result.Metrics, r int) string {
	resource := &m.Resources[r]
	budget := m.Options.MaxMoved[resource.Name]
	if resource.Demand == 0 || budget <= looseBudget*resource.Demand {
		return ""
	}
	return fmt.Sprintf("--max-moved limits nothing: it allows %s of %s, and all shards together have %s.",
		resource.Format(budget), model.Printable(resource.Name), resource.Format(resource.Demand))
}

func fillLimitNote(m *result.Metrics, p *model.Problem, r int) string {
	percent, given := m.Options.FillLimit[p.Resources[r].Name]
	exempt := 0
	for machine := range p.Machines {
		if p.Machines[machine].State != model.Drain && p.FillLimit.Row(machine)[r] != model.NoLimit {
			exempt++
		}
	}
	if !given || exempt == 0 {
		return ""
	}
	return fmt.Sprintf("--fill-limit %s=%g does not apply to the %s with a fill_limit_%[1]s in the snapshot. --max-utilization holds on all.",
		p.ResourceName(r), percent, page.Counted(exempt, "machine"))
}

func repairOnlyNote(m *result.Metrics) string {
	for _, over := range m.OverFillLimit {
		if _, hasCeiling := m.Options.MaxUtilization[over.Resource]; m.Options.RepairOnly && over.More == 0 && !hasCeiling {
			return fmt.Sprintf("Being above a fill limit is no violation, so --repair-only leaves it. To bring %s down, set a ceiling with --max-utilization %s=PERCENT.",
				model.Printable(over.Machine), model.Printable(over.Resource))
		}
	}
	return ""
}

// pinNote tells a user who reads that a shard is pinned, and whose snapshot pins none, where that comes from.
func pinNote(m *result.Metrics) string {
	var pins []string
	if len(m.Source.Pools) > 0 {
		pins = append(pins, "--pool pins the shards of every other pool")
	}
	if len(m.Source.PinIndex) > 0 {
		pins = append(pins, "--pin-index pins the shards of the matching indexes")
	}
	if pins == nil || constraints.CountViolations(m.Violations)+len(m.OverFillLimit) == 0 {
		return ""
	}
	return strings.Join(pins, ", and ") + ". They stay even on a machine that is drained or too full."
}

// drainNote is for "zone=a,pool=hot", which in many tools means the machines that are in both.
func drainNote(m *result.Metrics) string {
	attributes := map[string]bool{}
	for _, selector := range m.Source.Drain {
		if attribute, _, found := strings.Cut(selector, "="); found {
			attributes[model.Printable(attribute)] = true
		}
	}
	if len(attributes) < 2 {
		return ""
	}
	return fmt.Sprintf("--drain takes every machine that matches by %s, not only those that match all. For fewer, give ids or globs.",
		strings.Join(slices.Sorted(maps.Keys(attributes)), " or by "))
}
