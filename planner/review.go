package planner

import (
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/report"
)

// Review adds to the metrics what the plan's approver needs, and returns the input of its report
// and summary. A benchmark has no use for it.
func (r *Result) Review() *report.Input {
	m, plan := &r.Metrics, &r.Plan
	m.Hottest = hottest(r.Replay, r.peaks)
	m.LargestChanges, m.MachinesChanged = largestChanges(r.Replay)
	limits := marginLimits(r.Replay.Limits.Problem, &m.Options)
	breach := worstBreach(limits, plan, r.Replay)
	m.OverFillLimit, m.MarginHolds = limits.AboveFillLimit(r.Replay.After, listedMachines), breach == nil
	m.WithinLimits = len(m.Violations) == 0 && len(m.OverFillLimit) == 0 && m.MarginHolds
	if m.Options.Horizon > 0 {
		m.Forecast = forecast(r.Replay, limits, m.Options.Horizon)
	}
	m.Failures = failure.Compare(r.Replay, m.Options.Survive)

	diagnosis := diagnose.Outcome(r.Replay, m.Options, plan, m.DroppedForChurn)
	r.Report = &report.Input{Metrics: m, Plan: plan, Replay: r.Replay, Schedule: r.Schedule, Limits: limits, Breach: breach, Diagnosis: diagnosis}
	r.Report.Annotate()
	return r.Report
}
