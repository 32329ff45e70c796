package execute

import (
	"errors"
	"time"

	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

const (
	// mostPlans bounds the chase after a cluster that keeps changing.
	mostPlans = 3
	// lostShare is the part of a plan's moves whose loss makes another plan worth making.
	lostShare = 0.25
	// plannedShare is the part of the window that a plan may fill. A run keeps a tenth in reserve, and
	// the search takes some time too.
	plannedShare = 0.85
)

// Allowance is what a job that may plan several times has left of its window and of its plans.
type Allowance struct {
	deadline time.Time // or zero
	plans    int
}

// NewAllowance starts a window, unless that is 0.
func NewAllowance(window time.Duration) *Allowance {
	if window == 0 {
		return &Allowance{}
	}
	return &Allowance{deadline: time.Now().Add(window)}
}

// PlanWindow is the window for a plan that is made now, or 0 for none.
func (a *Allowance) PlanWindow() time.Duration { return a.left(plannedShare) }

// RunWindow is the window for a run that starts now, or 0 for none.
func (a *Allowance) RunWindow() time.Duration { return a.left(1) }

func (a *Allowance) left(share float64) time.Duration {
	if a.deadline.IsZero() {
		return 0
	}
	return max(time.Duration(share*float64(time.Until(a.deadline))).Round(time.Second), time.Second)
}

// Spend takes what the run of a plan has used from the budgets in rules. It reports whether another
// plan is both needed, after a run that ended so, and allowed.
func (a *Allowance) Spend(rules *model.Rules, planned *result.Metrics, outcome *Outcome, err error) (again bool) {
	a.plans++
	_, stale := errors.AsType[*StaleError](err)
	lost := len(outcome.Dropped) + outcome.TakenBack
	needed := stale || err == nil && outcome.Finished && lost > 0 && float64(lost) >= lostShare*float64(planned.Moves)
	allowed := a.plans < mostPlans && (a.deadline.IsZero() || time.Now().Before(a.deadline))
	if rules.MaxMoves != model.Unlimited {
		rules.MaxMoves -= outcome.Moves
		allowed = allowed && rules.MaxMoves > 0
	}
	for _, resource := range planned.Resources {
		used := resource.Moved // a run measures only bytes, so any other budget pays for the whole plan
		if resource.Name == SizeResource {
			used = float64(outcome.Bytes)
		}
		if budget, set := rules.MaxMoved[resource.Name]; set && outcome.Moves > 0 {
			rules.MaxMoved[resource.Name] = budget - used
			allowed = allowed && budget > used
		}
	}
	return needed && allowed
}
