package sra

import (
	"slices"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
)

// balanceTwice is the search where moves have a price. It first plans as if nothing were borrowed, so that
// borrowed machines never make a plan dearer. If that plan leaves machines stuck, it exchanges them and plans again.
func (s *solver) balanceTwice(whole pace.Stage) {
	if !s.mayExchange() {
		s.attempt(whole, nil)
		return
	}
	first, second := whole.Part(0, 1/(1+search.ExchangeWork)), whole.Part(1/(1+search.ExchangeWork), 1)
	if first.Over() && s.search.Options.Resume != nil {
		s.attempt(second, s.revisions())
		return
	}
	start := s.search.Save()
	s.attempt(first, nil)
	if s.search.Optimal() || second.Over() {
		return
	}
	outlook := newForecast(s)
	outlook.learn(s.st.Cost.MeanPrice())
	returned := outlook.choose(s.released(trialTenths))
	if !slices.ContainsFunc(returned, s.st.Kept) && !s.search.Pace.Timed() {
		s.search.Pace.Spend(int64(second.Left()))
		return
	}
	if s.st.Budgeted() { // it has nothing left for an exchange
		s.search.Restore(&start)
		s.shadow = search.ShadowPrices{}
	}
	s.exchange.Return(returned)
	s.attempt(second.Rest(1), s.revisions())
}

// attempt anneals, looks ahead, and remembers the plan.
func (s *solver) attempt(stage pace.Stage, revisions []revision) {
	s.search.Phase = "balance"
	if s.search.Options.Resume == nil {
		stage = stage.Rest(1) // the repair has taken some of it
	}
	s.anneal(stage.Part(0, 1-descentShare), 1, revisions)
	s.lookAhead(stage)
	s.search.Remember()
}
