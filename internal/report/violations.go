package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// mostPerRule keeps one common kind of violation from hiding the others.
const mostPerRule = 20

// problems lists what keeps the verdict from being good when the plan ends. A machine that is over
// its capacity or ceiling is not listed again for its fill limit.
func (v *view) problems() []constraints.Violation {
	list := slices.Clone(v.Metrics.Violations)
	for _, over := range v.Metrics.OverFillLimit {
		same := func(other constraints.Violation) bool {
			return other.Machine == over.Machine && other.Resource == over.Resource
		}
		if over.More > 0 || !slices.ContainsFunc(v.Metrics.Violations, same) {
			list = append(list, over)
		}
	}
	return list
}

func (v *view) remaining() *page.Section {
	problems := v.problems()
	if len(problems) == 0 {
		return nil
	}
	return &page.Section{Title: "What remains", Tables: []page.Table{violationTable(problems, "at the end of the plan")}}
}

// ruleName names the rule of some violations as an operator does.
func (w words) ruleName(rule constraints.Rule, broken []constraints.Violation) string {
	watermarks := slices.ContainsFunc(w.p.Machines, func(m model.Machine) bool { return m.HighWatermark > 0 })
	otherResource := slices.ContainsFunc(broken, func(v constraints.Violation) bool { return v.More == 0 && v.Resource != "disk" })
	if rule == constraints.RuleCapacity && watermarks && !otherResource {
		return "high watermark"
	}
	return rule.Words()
}

func violationTable(problems []constraints.Violation, when string) page.Table {
	table := page.NewTable(when)
	for _, rule := range rulesOf(problems) {
		for _, violation := range first(ofRule(problems, rule), mostPerRule) {
			table.AddRow(page.Shorten(violation.Message, longestText))
		}
	}
	table.Footnote = leftOut(len(table.Rows), constraints.CountViolations(problems), "first", result.MetricsFile)
	return table
}

// isChore is true of a shard that waits to be moved or placed. To the search that is a violation,
// but to the user it is the job.
func isChore(rule constraints.Rule) bool {
	return rule == constraints.RuleDrain || rule == constraints.RuleUnassigned || rule == constraints.RulePool
}

func (v *view) chores() (fields []field) {
	drained := only(v.p.Machines, func(machine model.Machine) bool { return machine.State == model.Drain })
	if done := v.shardsDone(constraints.RuleDrain); done != "" {
		fields = append(fields, field{"Drained", done + " off " + page.Counted(len(drained), "machine")})
	}
	if done := v.shardsDone(constraints.RuleUnassigned); done != "" {
		fields = append(fields, field{"Placed", done + " that had no machine"})
	}
	if done := v.shardsDone(constraints.RulePool); done != "" {
		fields = append(fields, field{"Migrated", done + " into the right pool"})
	}
	return fields
}

func (v *view) shardsDone(rule constraints.Rule) string {
	switch before, after := v.count(rule); {
	case before == 0:
		return ""
	case after == 0:
		return page.Counted(before, "shard")
	default:
		return page.Count(before-after) + " of " + page.Counted(before, "shard")
	}
}

// violations counts the broken rules that are not chores, rule by rule.
func (v *view) violations() []field {
	var counts []string
	all := slices.Concat(v.Metrics.ViolationsBefore, v.Metrics.Violations)
	for _, rule := range rulesOf(all) {
		if !isChore(rule) {
			before, after := v.count(rule)
			counts = append(counts, fmt.Sprintf("%s %s -> %s", v.ruleName(rule, ofRule(all, rule)), page.Count(before), page.Count(after)))
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return []field{{"Violations", strings.Join(counts, ", ")}}
}

func (v *view) count(rule constraints.Rule) (before, after int) {
	return constraints.CountViolations(ofRule(v.Metrics.ViolationsBefore, rule)), constraints.CountViolations(ofRule(v.Metrics.Violations, rule))
}

// rulesOf lists the rules that are broken, in the order of their first violation.
func rulesOf(list []constraints.Violation) (rules []constraints.Rule) {
	for _, violation := range list {
		if !slices.Contains(rules, violation.Rule) {
			rules = append(rules, violation.Rule)
		}
	}
	return rules
}

func ofRule(list []constraints.Violation, rule constraints.Rule) []constraints.Violation {
	return only(list, func(violation constraints.Violation) bool { return violation.Rule == rule })
}

// printViolations lists the first few of each rule, so that a common one hides no other.
func printViolations(w io.Writer, violations []constraints.Violation) {
	const perRule = 5
	for _, rule := range rulesOf(violations) {
		all := ofRule(violations, rule)
		shown := first(all, perRule)
		page.List(w, shown, constraints.CountViolations(all[len(shown):]))
	}
}
