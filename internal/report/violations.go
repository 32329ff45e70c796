package report

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/page"
)

// mostPerRule keeps one common kind of violation from hiding the others.
const mostPerRule = 20

func (v *view) violations() *page.Section {
	before, after := v.Replay.ViolationsBefore, v.Replay.ViolationsAfter
	if len(before)+len(after) == 0 {
		return nil
	}
	counts, remaining := page.Table{}, page.Table{Caption: "What remains"}
	counts.AddText("rule")
	counts.AddNumbers("before", "after")
	remaining.AddText("rule", "violation")
	var seen []constraints.Rule
	for _, violation := range slices.Concat(after, before) {
		rule := violation.Rule
		if slices.Contains(seen, rule) {
			continue
		}
		seen = append(seen, rule)
		left := ofRule(after, rule)
		counts.AddRow(string(rule), page.Count(constraints.CountViolations(ofRule(before, rule))), page.Count(constraints.CountViolations(left)))
		for _, violation := range left[:min(len(left), mostPerRule)] {
			remaining.AddRow(string(rule), page.Shorten(violation.Message, longestText))
		}
	}
	section := &page.Section{Title: "Violations", Tables: []page.Table{counts}}
	if len(after) > 0 {
		remaining.Footnote = leftOut(len(remaining.Rows), constraints.CountViolations(after), "first", "metrics.json")
		section.Tables = append(section.Tables, remaining)
	}
	return section
}

func ofRule(list []constraints.Violation, rule constraints.Rule) []constraints.Violation {
	return slices.DeleteFunc(slices.Clone(list), func(violation constraints.Violation) bool { return violation.Rule != rule })
}
