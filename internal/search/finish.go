package search

import (
	"fmt"

	"github.com/sra/sra/model"
)

// churnShare is the least share of the imbalance that a plan must net, unless it has another merit.
const churnShare = 0.02

// nearlyDone is the share of a search from which it counts as having run its course.
const nearlyDone = 0.97

// finish tidies the best plan, and drops it for the untouched snapshot if it is mere churn.
func (s *Search) finish() (*model.Solution, error) {
	solution := &model.Solution{Stopped: s.stopReason()}
	s.Phase = "tidy"
	if score := s.Score(); s.best.Score.Better(&score) {
		s.Restore(&s.best)
	}
	if stranded := s.ledger.severity.Stranded; stranded > 0 {
		return nil, fmt.Errorf("%w: found no room for %d shards on the machines to return; allow more waves or a larger budget", model.ErrQuota, stranded)
	}
	s.Tidy()
	if s.guarded {
		if s.level(); s.lowerPeaks() {
			s.hasten()
		}
		if s.isChurn() {
			s.Restore(&s.untouched)
			solution.Dropped = true
		}
	}
	if solution.Stopped != model.StopInterrupted && s.Optimal() && s.Imbalance() <= s.enough() {
		solution.Stopped = model.StopBound
	}
	solution.Plan, solution.Curve = s.Plan(), s.curve.upTo(s.State)
	solution.Evaluations = s.Evaluations + s.Edit.Judged
	for _, w := range s.Team.workers {
		solution.Evaluations += w.block.Edit.Judged
	}
	return solution, nil
}

func (s *Search) stopReason() model.StopReason {
	switch {
	case s.Pace.Interrupted():
		return model.StopInterrupted
	case s.Pace.Done() < nearlyDone:
		return model.StopConverged
	case s.Pace.Timed():
		return model.StopTimeLimit
	default:
		return model.StopEffort
	}
}

func (s *Search) isChurn() bool {
	untouched := &s.untouched
	if s.Moves() == 0 || s.ledger.severity.Compare(&untouched.Score.Severity) < 0 || s.budgetBinds() {
		return false
	}
	net := untouched.Imbalance - s.Imbalance() - s.ledger.price
	return net < churnShare*untouched.Imbalance && !s.peakFell()
}

// budgetBinds reports whether a budget is what kept the plan small: it refused a move, and the plan
// has spent much of it.
func (s *Search) budgetBinds() bool {
	refused := s.Edit.HitBudget
	for _, w := range s.Team.workers {
		refused = refused || w.block.Edit.HitBudget
	}
	for i := range len(s.MaxMoved) + 1 {
		if refused && s.budgetShare(i) >= 0.5 {
			return true
		}
	}
	return false
}
