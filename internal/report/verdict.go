package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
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
	return strings.Join(append(parts, page.Counted(len(p.Resources), "resource")), " · ")
}

// verdict is good only if the margin holds and no machine is left over its limits.
func (v *view) verdict() (text string, tone page.Tone) {
	m := v.Metrics
	var faults []string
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
	if !m.MarginHolds {
		faults = append(faults, "fills a machine past the margin on the way")
	}
	switch fault := strings.Join(faults, ", and "); {
	case fault != "" && m.Moves+m.Promotions == 0:
		text, tone = "The plan is empty, and "+fault+".", page.Warning
	case fault != "":
		text, tone = "No step breaks a rule, but the plan "+fault+".", page.Warning
	case m.Moves+m.Promotions == 0 && m.Options.RepairOnly:
		text = "Nothing to do: there is no violation to repair."
	case m.Moves+m.Promotions == 0:
		text = "Nothing to do: the search found no move worth making."
	default:
		text, tone = "Safe at every step, and every machine ends within its limits.", page.Good
	}
	return text, tone
}

// mostPeakFigures keeps the figures that follow them on the first screen.
const mostPeakFigures = 4

func (v *view) figures() (figures []page.Figure) {
	m := v.Metrics
	for _, h := range highest(only(m.Hottest, func(h result.Hottest) bool { return h.Base != result.OfUsable }), mostPeakFigures) {
		figure := page.Figure{
			Label: "Hottest " + v.subject(h), Before: page.Percent(h.Before.Percent), Value: page.Percent(h.After.Percent),
			Detail: cmp.Or(levelCells(&h.Before)[1], page.Missing),
		}
		if h.After.Machine != h.Before.Machine {
			figure.Detail += " before, " + cmp.Or(levelCells(&h.After)[1], page.Missing) + " after"
		}
		if slices.ContainsFunc(v.problems(), func(over constraints.Violation) bool {
			return over.Machine == h.After.Machine && over.Resource == h.Resource
		}) {
			figure.Tone = page.Warning
		}
		figures = append(figures, figure)
	}
	r := v.data[0]
	return append(figures,
		page.Figure{
			Label: "Data copied", Value: m.Resources[r].Format(m.Resources[r].Moved),
			Detail: fmt.Sprintf("%s of all %s; %s", page.Percent(v.shareMoved(r)), v.resource(r), v.planSize()),
		},
		page.Figure{
			Label: "Imbalance", Before: page.Points(m.ImbalanceBefore), Value: page.Points(m.ImbalanceAfter),
			Detail: cmp.Or(v.bound(), "points from the target, summed"),
		},
	)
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
