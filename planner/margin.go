package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// marginLimits are those by which a plan is judged. They include the margin for a pure plan too: it
// was made without, but it fills a disk all the same.
func marginLimits(p *model.Problem, options *model.Options) *constraints.Limits {
	rules := options.PlanningRules()
	rules.Margin = true
	return constraints.NewLimits(p, rules)
}

// checkMargin lists the machines that a verified plan leaves above a fill limit or the margin. The
// string tells of the first arrival that passes the margin, if one does.
func checkMargin(limits *constraints.Limits, plan *model.Plan, replay *constraints.Replay) (over []constraints.Violation, breach string) {
	if anyAbove(replay.Peak, limits.Arrival) { // or no arrival can have passed it
		_, err := constraints.Verify(limits.Problem, limits.Rules, plan)
		if refused, is := errors.AsType[*constraints.PlanError](err); is {
			breach = refused.Faults[0].String()
		}
	}
	over = []constraints.Violation{}
	excesses := aboveFillLimit(limits, replay.After)
	slices.SortStableFunc(excesses, func(a, b excess) int { return cmp.Compare(b.percent, a.percent) })
	for _, e := range excesses[:min(len(excesses), listedMachines)] {
		over = append(over, e.describe(limits))
	}
	if more := len(excesses) - len(over); more > 0 {
		over = append(over, constraints.Violation{Rule: constraints.RuleFillLimit, More: more, Message: fmt.Sprintf("%d more end above their limit", more)})
	}
	return over, breach
}

func anyAbove(loads, limits model.Matrix) bool {
	for i, load := range loads.Values {
		if load > limits.Values[i] {
			return true
		}
	}
	return false
}

// excess is a load above a fill limit.
type excess struct {
	machine  model.MachineID
	resource int
	load     int64
	percent  float64
}

func aboveFillLimit(limits *constraints.Limits, loads model.Matrix) (list []excess) {
	p := limits.Problem
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range loads.Row(int(m)) {
			if resource := &p.Resources[r]; load > resource.Allowance(limits.FillLimit.Row(int(m))[r]) {
				list = append(list, excess{m, r, load, limits.Measure.Percent(m, r, load)})
			}
		}
	}
	return list
}

func (e excess) describe(limits *constraints.Limits) constraints.Violation {
	p, m, r := limits.Problem, e.machine, e.resource
	resource, limit, name := &p.Resources[r], limits.FillLimit.Row(int(m))[r], "its "+limits.LimitName(constraints.RuleFillLimit, m, r)
	if limits.UnderMargin(m, r) {
		name = "the margin"
	}
	return constraints.Violation{
		Rule: constraints.RuleFillLimit, Machine: p.Machines[m].ID, Resource: resource.Name,
		Amount: resource.Value(e.load), Limit: resource.Value(limit), Excess: resource.Value(e.load - limit),
		Message: fmt.Sprintf("%s ends at %s of its %s, %s above %s of %s",
			p.MachineName(m), page.Percent(e.percent), p.ResourceName(r), resource.Format(e.load-limit), name, page.Percent(limits.Measure.Percent(m, r, limit))),
	}
}
