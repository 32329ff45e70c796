package report

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
)

func (v *view) cluster() string {
	p, borrowed := v.p, len(v.p.Borrowed())
	parts := []string{page.Counted(len(p.Shards), "shard") + " on " + page.Counted(len(p.Machines)-borrowed, "machine")}
	if borrowed > 0 {
		parts = append(parts, page.Count(borrowed)+" more borrowed")
	}
	if len(p.Zones) > 1 {
		parts = append(parts, page.Counted(len(p.Zones), "zone"))
	}
	if len(p.Pools) > 1 {
		parts = append(parts, page.Counted(len(p.Pools), "pool"))
	}
	return strings.Join(parts, " · ")
}

// verdict is good only if the margin holds, no machine is left over its limits or idle, and the import
// checked all that matters.
func (v *view) verdict() (text string, tone page.Tone) {
	m, faults := v.Metrics, strings.Join(v.faults(), ", and ")
	empty := m.Moves+m.Promotions == 0
	switch {
	case faults != "" && empty:
		text, tone = "The plan is empty, and "+faults+".", page.Warning
	case faults != "":
		text, tone = "No step breaks a rule, but the plan "+faults+".", page.Warning
	case empty && m.Options.RepairOnly:
		text = "Nothing to do: there is no violation to repair."
	case empty:
		text = "Nothing to do: the search found no move worth making."
	case len(m.Assumptions) > 0:
		text, tone = "Safe at every step by the known rules, and every machine ends within its limits.", page.Good
	default:
		text, tone = "Safe at every step, and every machine ends within its limits.", page.Good
	}
	if tone != page.Warning && v.willOverfill() {
		tone = page.Caution
	}
	var gaps []string
	for _, assumption := range m.Assumptions {
		if match := unchecked.FindStringSubmatch(assumption); match != nil {
			gaps = append(gaps, strings.ToLower(match[1]))
		}
	}
	if gaps == nil {
		return text, tone
	}
	if tone == page.Good {
		tone = page.Caution
	}
	return text + " Not checked: " + and(gaps) + ".", tone
}

// unchecked matches how an import begins an assumption that a plan's safety depends on.
var unchecked = regexp.MustCompile(`^([\w' ]+) (?:was|were) not checked`)

// assumptions has those that the verdict names first.
func (v *view) assumptions() []string {
	others := slices.DeleteFunc(slices.Clone(v.Metrics.Assumptions), unchecked.MatchString)
	return append(only(v.Metrics.Assumptions, unchecked.MatchString), others...)
}

// faults returns what the plan does wrong, as clauses with the plan for their subject.
func (v *view) faults() (faults []string) {
	m := v.Metrics
	if left := constraints.CountViolations(m.Violations); left > 0 {
		faults = append(faults, "leaves "+page.Counted(left, "violation"))
	}
	if over := m.OverFillLimit; len(over) > 0 {
		who := name(over[0].Machine)
		if slices.ContainsFunc(over, func(other constraints.Violation) bool { return other.Machine != over[0].Machine }) {
			who += " and others"
		}
		faults = append(faults, "leaves "+who+" too full")
	}
	if v.Breach != nil {
		faults = append(faults, v.breach())
	}
	idle := 0
	for _, like := range v.Diagnosis.Idle {
		idle += len(like.Machines)
	}
	if idle > 0 {
		faults = append(faults, "cannot use "+page.Counted(idle, "empty machine"))
	}
	return faults
}

// breach names the machine that the plan raises furthest past its margin, and the level.
func (v *view) breach() string {
	m, _ := v.p.FindMachine(v.Breach.Machine)
	r := v.p.ResourceNamed(v.Breach.Resource)
	percent := func(value float64) float64 {
		return v.measure.Percent(m, r, int64(math.Round(value/v.p.Resources[r].Value(1))))
	}
	return fmt.Sprintf("takes %s to %s of its %s on the way, past the margin of %.3g%%",
		v.machine(m), page.Percent(percent(v.Breach.Amount)), v.resource(r), percent(v.Breach.Limit))
}

// warnings returns the notes that stand with the verdict.
func (v *view) warnings() []string {
	list := []string{}
	if v.Breach != nil {
		list = append(list, "The plan passes the margin in "+v.Breach.String()+".")
	}
	for _, like := range first(v.Diagnosis.Idle, namedMachines) {
		list = append(list, v.idleWarning(like))
	}
	return append(list, v.forecastWarnings()...)
}

func (v *view) otherNotes() []string {
	warnings := v.warnings()
	return only(v.Metrics.Notes, func(note string) bool { return !slices.Contains(warnings, note) })
}

func (w words) idleWarning(like diagnose.Idle) string {
	var names []string
	for _, m := range like.Machines {
		names = append(names, w.machine(m))
	}
	why := "no shard belongs in pool " + name(w.p.Pools[w.p.Machines[like.Machines[0]].Pool])
	if like.Refusal != nil {
		why = "mostly for " + w.obstacleName(*like.Refusal) + "; " + w.obstacle(*like.Refusal)
	}
	return "Warning: no shard can go to the empty " + some(names, namedMachines) + ": " + why + "."
}

func (v *view) figures() (figures []page.Figure) {
	m := v.Metrics
	for _, r := range v.gauges {
		if peaks := only(m.Hottest, func(h result.Hottest) bool { return h.Resource == v.p.Resources[r].Name }); len(peaks) > 0 {
			figures = append(figures, v.peakFigure(peaks))
		}
	}
	copied := &m.Resources[v.network.Copied]
	figures = append(figures, page.Figure{
		Label: "Data copied", Value: copied.Format(copied.Moved),
		Detail: fmt.Sprintf("%s of all %s; %s", page.Percent(copied.Share(copied.Moved)), name(copied.Name), v.planSize()),
	})
	if m.Bottleneck != nil {
		figures = append(figures, page.Figure{Label: "Duration", Value: page.Duration(*m.DurationSeconds), Detail: "the bottleneck is " + v.label(m.Bottleneck.Machine)})
	}
	return append(figures, page.Figure{
		Label: "Imbalance", Before: page.Points(m.ImbalanceBefore), Value: page.Points(m.ImbalanceAfter),
		Detail: cmp.Or(v.bound(), "points from the target, summed"),
	})
}

// peakFigure compares the hottest machines of the whole cluster, which may be of different pools.
func (v *view) peakFigure(peaks []result.Hottest) page.Figure {
	before := slices.MaxFunc(peaks, func(a, b result.Hottest) int { return cmp.Compare(a.Before.Percent, b.Before.Percent) }).Before
	after := slices.MaxFunc(peaks, func(a, b result.Hottest) int { return cmp.Compare(a.After.Percent, b.After.Percent) }).After
	resource := peaks[0].Resource
	figure := page.Figure{
		Label: "Hottest " + v.gauge(v.p.ResourceNamed(resource)), Before: page.Percent(before.Percent), Value: page.Percent(after.Percent),
		Detail: v.label(before.Machine),
	}
	if after.Machine != before.Machine {
		figure.Detail += " → " + v.label(after.Machine)
	}
	if slices.ContainsFunc(v.problems(), func(over constraints.Violation) bool {
		return over.Machine == after.Machine && over.Resource == resource
	}) {
		figure.Tone = page.Warning
	}
	return figure
}

func (v *view) planSize() string {
	size := "no moves"
	if v.Metrics.Moves > 0 {
		size = page.Counted(v.Metrics.Moves, "move") + " in " + page.Counted(v.Metrics.Waves, "wave")
	}
	if v.Metrics.Promotions > 0 {
		size += ", " + page.Counted(v.Metrics.Promotions, "promotion")
	}
	return size
}
