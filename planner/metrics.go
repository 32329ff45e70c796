package planner

import (
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

func newMetrics(request *Request, c *candidate, replay *constraints.Replay) Metrics {
	p, plan, measure := request.Problem, &c.Plan, replay.Limits.Measure
	borrowed := p.Borrowed()
	m := result.Metrics{
		FormatVersion:   result.FormatVersion,
		ImbalanceBefore: measure.Imbalance(replay.Before, p.Kept(borrowed)),
		ImbalanceAfter:  measure.Imbalance(replay.After, replay.Kept),
		Cost:            c.cost,
		Moves:           plan.Moves(), Waves: len(plan.Waves), Promotions: len(plan.Promotions), Primaries: primaryCounts(replay),
		Stopped: c.Stopped, DroppedForChurn: c.dropped, Notes: []string{}, Assumptions: []string{},
		Resources:        resourceMetrics(plan, replay),
		BorrowedMachines: machineIDs(p, borrowed), ReturnedMachines: machineIDs(p, plan.Returned),
		Violations: replay.ViolationsAfter, ViolationsBefore: replay.ViolationsBefore,
		Machines: len(p.Machines) - len(borrowed), Shards: len(p.Shards),
		Algorithm: string(request.Algorithm), Options: request.Options, Seed: request.Options.Seed, Version: Version(),
		Resumed: request.Options.Resume != nil, Evaluations: c.Evaluations,
		Finished: time.Now().UTC().Truncate(time.Second),
	}
	m.ForecastIgnored = request.Options.Horizon == 0 && p.HasForecast()
	m.Curve = curve(p, &c.Solution, m.ImbalanceAfter)
	return m
}

func machineIDs(p *model.Problem, machines []model.MachineID) []string {
	ids := make([]string, len(machines))
	for i, m := range machines {
		ids[i] = p.Machines[m].ID
	}
	return ids
}

// curve ends with the plan itself, also where the solver kept no curve.
func curve(p *model.Problem, solution *model.Solution, imbalance float64) []result.CurvePoint {
	points := solution.Curve
	if len(points) == 0 {
		points = []model.CurvePoint{{Moves: solution.Plan.Moves(), Moved: solution.Plan.Moved(p), Imbalance: imbalance}}
	}
	named := make([]result.CurvePoint, len(points))
	for i, point := range points {
		named[i] = result.CurvePoint{Moves: point.Moves, Moved: map[string]float64{}, Imbalance: point.Imbalance}
		for r, amount := range point.Moved {
			named[i].Moved[p.Resources[r].Name] = p.Resources[r].Value(amount)
		}
	}
	named[len(named)-1].Imbalance = imbalance // which promotions after the moves have lowered
	return named
}
