package search

// surviveWork is the work added for model.Options.Survive, as a share of the solver's.
const surviveWork = 0.5

// CountLosses ends the solver's part of the search. From now on the cost has the losses to survive in
// it, and the state is the best, by that cost, of the plans at hand. No Round may follow.
func (s *Search) CountLosses() {
	st := s.State
	s.RestoreBest()
	s.untouched.Score.Cost += st.CountLosses(s.Options.Survive)
	s.best = s.untouched
	s.Remember()
	if s.Options.Resume != nil {
		st.Load(&s.Options.Resume.Plan)
		s.Remember()
	}
	s.RestoreBest()
}
