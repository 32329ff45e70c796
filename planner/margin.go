package planner

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// marginLimits are those by which a plan is scheduled and judged. They include the margin for a pure plan too:
// it was made without, but it fills a disk all the same.
func marginLimits(p *model.Problem, options *model.Options) *constraints.Limits {
	rules := options.PlanningRules()
	rules.Margin = true
	return constraints.NewLimits(p, rules)
}

// worstBreach returns the arrival of a verified plan that passes the margin by the largest share, if any does.
func worstBreach(limits *constraints.Limits, plan *model.Plan, replay *constraints.Replay) (worst *constraints.Fault) {
	if !anyAbove(replay.Peak, limits.Arrival) { // which saves a replay
		return nil
	}
	// Every fault is waived, and the plan has been verified, so there can be no error.
	_, _ = constraints.VerifyWaiving(limits.Problem, limits.Rules, plan, func(fault constraints.Fault) bool {
		if worst == nil || fault.Amount*worst.Limit > worst.Amount*fault.Limit {
			worst = &fault
		}
		return true
	})
	return worst
}

func anyAbove(loads, limits model.Matrix) bool {
	for i, load := range loads.Values {
		if load > limits.Values[i] {
			return true
		}
	}
	return false
}
