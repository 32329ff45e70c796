package planner

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

// scheduling returns what a schedule keeps to, the margin included. No role changes hands while a
// solver's moves run.
func (r *Request) scheduling(plan *model.Plan) (*constraints.Limits, *model.Network) {
	p := r.Problem.Promoted(plan.PromotionsAfter(0))
	return constraints.NewLimits(p, r.Options.PlanningRules()), model.NewNetwork(p, &r.Options.Timing)
}

// addSchedule schedules the plan, unless that is done, checks the schedule, and adds its figures.
func (r *Result) addSchedule(limits *constraints.Limits, network *model.Network) error {
	m, p, plan := &r.Metrics, r.Replay.Limits.Problem, &r.Solution.Plan
	if r.Schedule == nil {
		r.Schedule = schedule.New(limits, plan, network)
	}
	m.DurationSeconds = &r.Schedule.Duration
	if b, copied := r.Schedule.Bottleneck, &p.Resources[network.Copied]; b.Machine != model.Unassigned {
		m.Bottleneck = &result.Bottleneck{
			Machine: p.Machines[b.Machine].ID, Resource: copied.Name, Sent: copied.Value(b.Sent), Received: copied.Value(b.Received),
			Bandwidth: network.Rate(b.Machine) * copied.Value(1), Seconds: b.Seconds,
		}
	}
	return schedule.Check(limits, plan, r.Schedule.Needs)
}
