package search

import (
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Saved is a plan put aside, with its figures.
type Saved struct {
	Plan      model.Plan
	Score     state.Score
	Imbalance float64
}

// workPerLoadedShard is the work of loading a plan.
const workPerLoadedShard = 25

// Save copies the state.
func (s *Search) Save() Saved {
	st := s.State
	s.Edit.Work += workPerLoadedShard / 4 * int64(len(st.Problem.Shards))
	return Saved{Plan: st.Plan(), Score: st.Score(), Imbalance: st.Imbalance()}
}

// Restore goes back to a copy of the state.
func (s *Search) Restore(saved *Saved) {
	st := s.State
	s.Edit.Work += workPerLoadedShard * int64(len(st.Problem.Shards)+4*st.Machines())
	st.Load(&saved.Plan)
}

// Untouched returns the plan without moves. The caller must not change it.
func (s *Search) Untouched() *Saved { return &s.untouched }

// Best returns the incumbent: the best plan that Remember has seen. The caller must not change it.
func (s *Search) Best() *Saved { return &s.best }

// Remember makes the state the incumbent if it is better.
func (s *Search) Remember() {
	if score := s.State.Score(); score.Better(&s.best.Score) {
		s.best = s.Save()
	}
}

// RestoreBest goes back to the incumbent if that is better than the state.
func (s *Search) RestoreBest() {
	if score := s.State.Score(); s.best.Score.Better(&score) {
		s.Restore(&s.best)
	}
}

// boundSlack is the share of the lower bound by which rounding may hold a plan above it.
const boundSlack = 1e-7

// AtBound reports whether no plan can have a lower imbalance than the state has.
func (s *Search) AtBound() bool { return !s.State.Broken() && s.State.Imbalance() <= s.enough() }

// Optimal reports whether no plan can cost less than the state.
func (s *Search) Optimal() bool {
	cost := s.State.Score().Cost
	return !s.State.Broken() && (cost <= state.Noise || s.Options.Pure && cost <= s.enough() && s.AtBound())
}

func (s *Search) enough() float64 { return float64(s.Options.LowerBound*(1+boundSlack)) + state.Noise }
