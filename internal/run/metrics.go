package run

import (
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/model"
)

// Metrics is the content of metrics.json. Amounts are in the snapshot's own units. A list is never
// null, though some are left out when empty.
type Metrics struct {
	FormatVersion   int      `json:"format_version"`
	ImbalanceBefore float64  `json:"imbalance_before"`
	ImbalanceAfter  float64  `json:"imbalance_after"`
	LowerBound      *float64 `json:"lower_bound"` // nil while violations remain
	Gap             *float64 `json:"gap"`         // the share of ImbalanceAfter that is above LowerBound
	Moves           int      `json:"moves"`
	Waves           int      `json:"waves"`

	Stopped         model.StopReason `json:"stopped"`
	DroppedForChurn bool             `json:"dropped_for_churn"`
	Notes           []string         `json:"notes"` // causes and advice, for people

	Resources        []ResourceMetrics       `json:"resources"`
	BorrowedMachines []string                `json:"borrowed_machines"`
	ReturnedMachines []string                `json:"returned_machines"`
	Violations       []constraints.Violation `json:"violations"`
	ViolationsBefore []constraints.Violation `json:"violations_before"`
	Curve            []CurvePoint            `json:"curve"`

	// A Job fills these in. A run in memory has none of them.
	Command        []string             `json:"command,omitempty"`
	Source         datasets.Source      `json:"source,omitzero"`
	Fingerprint    string               `json:"fingerprint,omitempty"`
	IgnoredColumns []string             `json:"ignored_columns,omitempty"`
	MainCause      *diagnose.Cause      `json:"main_cause,omitempty"`
	Shortfalls     []diagnose.Shortfall `json:"shortfalls,omitempty"`

	Machines    int           `json:"machines"` // leaves
	Shards      int           `json:"shards"`
	Algorithm   Algorithm     `json:"algorithm"`
	Options     model.Options `json:"options"`
	Seed        uint64        `json:"seed"`
	Version     string        `json:"version"`
	Resumed     bool          `json:"resumed"` // from a checkpoint, so a repeat may give another plan
	Evaluations int64         `json:"evaluations"`
	Finished    time.Time     `json:"finished"`
	Seconds     Seconds       `json:"seconds"`
}

// ResourceMetrics describes one resource. Means and peaks are utilizations in percent: the means
// over the kept machines, the peaks over all.
type ResourceMetrics struct {
	Name             string  `json:"name"`
	MeanBefore       float64 `json:"mean_before"`
	MeanAfter        float64 `json:"mean_after"`
	PeakBefore       float64 `json:"peak_before"`
	PeakDuring       float64 `json:"peak_during"`
	PeakAfter        float64 `json:"peak_after"`
	Demand           float64 `json:"demand"` // of all shards
	Moved            float64 `json:"moved"`
	CapacityBorrowed float64 `json:"capacity_borrowed"` // usable
	CapacityReturned float64 `json:"capacity_returned"`
}

// CurvePoint is one plan on the curve of imbalance against moves.
type CurvePoint struct {
	Moves     int                `json:"moves"`
	Moved     map[string]float64 `json:"moved"` // by resource
	Imbalance float64            `json:"imbalance"`
}

// Seconds is the wall-clock time of a run, up to the writing of its files.
type Seconds struct {
	Bound  float64 `json:"bound"`
	Search float64 `json:"search"`
	Total  float64 `json:"total"`
}

// closedGap is the difference, in points, below which an imbalance has met its bound.
const closedGap = 1e-6

func newMetrics(request *Request, solution *model.Solution, replay *constraints.Replay, lowerBound float64) Metrics {
	p, plan, measure := request.Problem, &solution.Plan, replay.Limits.Measure
	borrowed := p.Borrowed()
	m := Metrics{
		FormatVersion:   datasets.ResultVersion,
		ImbalanceBefore: measure.Imbalance(replay.Before, p.Kept(borrowed)),
		ImbalanceAfter:  measure.Imbalance(replay.After, replay.Kept),
		Moves:           plan.Moves(), Waves: len(plan.Waves),
		Stopped: solution.Stopped, DroppedForChurn: solution.Dropped, Notes: []string{},
		Resources:        resourceMetrics(plan, replay),
		BorrowedMachines: machineIDs(p, borrowed), ReturnedMachines: machineIDs(p, plan.Returned),
		Violations: replay.ViolationsAfter, ViolationsBefore: replay.ViolationsBefore,
		Machines: len(p.Machines) - len(borrowed), Shards: len(p.Shards),
		Algorithm: request.Algorithm, Options: request.Options, Seed: request.Options.Seed, Version: Version(),
		Resumed: request.Options.Resume != nil, Evaluations: solution.Evaluations,
		Finished: time.Now().UTC().Truncate(time.Second),
	}
	m.Curve = curve(p, solution, m.ImbalanceAfter)
	if len(m.Violations) == 0 {
		m.LowerBound, m.Gap = &lowerBound, new(0.0)
		if above := m.ImbalanceAfter - lowerBound; above > closedGap {
			*m.Gap = above / m.ImbalanceAfter
		}
	}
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
func curve(p *model.Problem, solution *model.Solution, imbalance float64) []CurvePoint {
	points := solution.Curve
	if len(points) == 0 {
		points = []model.CurvePoint{{Moves: solution.Plan.Moves(), Moved: solution.Plan.Moved(p), Imbalance: imbalance}}
	}
	named := make([]CurvePoint, len(points))
	for i, point := range points {
		named[i] = CurvePoint{Moves: point.Moves, Moved: map[string]float64{}, Imbalance: point.Imbalance}
		for r, amount := range point.Moved {
			named[i].Moved[p.Resources[r].Name] = p.Resources[r].Value(amount)
		}
	}
	return named
}
