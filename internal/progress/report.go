package progress

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// Report is the verdict on a result. Its lists are never nil.
type Report struct {
	Safe     bool `json:"safe"`
	Snapshot Age  `json:"snapshot"`
	Moves    int  `json:"moves"`
	Tally
	Waves []Wave `json:"waves"`

	Faults     []constraints.Fault `json:"faults"`
	MoreFaults int                 `json:"more_faults"`
	Drift      []Change            `json:"drift"`
	Notes      []string            `json:"notes"`

	ImbalanceBefore float64 `json:"imbalance_before"` // of the snapshot given
	// ImbalanceAfter and Violations are what the rest of the plan leaves; nil and empty unless it is safe.
	ImbalanceAfter *float64                `json:"imbalance_after"`
	Violations     []constraints.Violation `json:"violations"`

	Plan       []Row          `json:"plan"`
	Promotions []PromotionRow `json:"promotions"`
}

// Row is a move and how far it has come.
type Row struct {
	Move
	State State `json:"state"`
}

// imbalanceNoise is the relative difference below which two sums of points are the same.
const imbalanceNoise = 1e-6

// Check locates the result on p, verifies the rest, and looks for drift. An error means that the
// rules are invalid, or that the schedule cannot be read.
func (r *Result) Check(p *model.Problem) (*Report, error) {
	age := r.Age(p)
	var unreadable error
	if _, err := os.Stat(r.afterDir()); age != Same && !os.IsNotExist(err) {
		unreadable = r.ReadAfter()
	}
	status := Locate(p, &r.Plan, Options{Age: age})
	replay, err := status.Verify()
	refusal, refused := errors.AsType[*constraints.PlanError](err)
	if err != nil && !refused {
		return nil, err
	}
	if !refused {
		err = r.checkSchedule(status, replay)
		refusal, refused = errors.AsType[*constraints.PlanError](err)
		if err != nil && !refused {
			return nil, err
		}
	}
	report := &Report{
		Safe: !refused, Snapshot: age, Moves: len(r.Moves), Tally: status.Tally, Waves: status.Waves,
		Faults: []constraints.Fault{}, Drift: []Change{}, Notes: status.Notes,
		ImbalanceBefore: model.NewMeasure(p).ImbalanceBefore(), Violations: []constraints.Violation{}, Plan: make([]Row, len(r.Moves)),
	}
	for i, move := range r.Moves {
		report.Plan[i] = Row{move, status.States[i]}
	}
	report.Promotions = []PromotionRow{}
	for i, state := range status.Promotions {
		report.Promotions = append(report.Promotions, PromotionRow{r.Promotions[i], state})
	}
	if !refused {
		p = replay.Ending.Problem // as in after/, the roles are those of the end
	}
	switch end := status.Rest.Placement(p); {
	case unreadable != nil:
		report.Notes = append(report.Notes, "the drift is not known, as after/ cannot be read: "+unreadable.Error())
	case r.After != nil:
		report.Drift = compare(r.After, p, end, status.Copies, r.Returned)
	case age != Same:
		report.Drift = compare(r.withPlannedSizes(status, end), p, end, status.Copies, r.Returned)
	}
	if refused {
		report.Faults, report.MoreFaults = refusal.Faults, refusal.More
		return report, nil
	}
	after, promised := replay.Limits.Measure.Imbalance(replay.After, replay.Kept), r.Stored.Metrics.ImbalanceAfter
	report.ImbalanceAfter, report.Violations = &after, replay.ViolationsAfter
	// Once a machine is exchanged or a shard resized, the target is no longer the plan's.
	if age != Newer && math.Abs(after-promised) > imbalanceNoise*(1+after) {
		why := map[Age]string{Same: "the result was edited", Unknown: "the cluster may have drifted"}[age]
		report.Notes = append(report.Notes, fmt.Sprintf("%s: %s gives an imbalance_after of %.6g, and the replay %.6g", why, result.MetricsFile, promised, after))
	}
	return report, nil
}

// withPlannedSizes stands in for a missing after/: the cluster at its end, with the plan table's demands.
func (r *Result) withPlannedSizes(status *Status, end []model.MachineID) *model.Problem {
	p := *status.Problem
	p.Demand, p.Shards = p.Demand.Clone(), slices.Clone(p.Shards)
	for s := range p.Shards {
		p.Shards[s].Home = end[s]
	}
	for column, name := range r.Stored.Resources {
		i := p.ResourceNamed(name)
		for row, s := range status.Copies {
			if s != NoCopy && i >= 0 {
				p.Demand.Row(int(s))[i] = int64(math.Round(min(r.Stored.Moves[row].Demand[column]/p.Resources[i].Value(1), float64(model.MaxTotal))))
			}
		}
	}
	return &p
}
