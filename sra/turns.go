package sra

import "github.com/sra/sra/internal/search/trade"

// turns shares an anneal's work between sweeps and matches. Early on there are only sweeps: any partner
// will do then, and the moves that matter most are those that take another back.
type turns struct {
	owed float64 // work, to the matches
}

// take runs the next round.
func (t *turns) take(s *solver, settings *trade.Settings, cooling *schedule, temperature float64) {
	before, share := s.search.Pace.Spent(), 0.0
	if cooling.point >= cooling.matchFrom && s.trades.CanMatch() {
		share = cooling.matchShare
	}
	if t.owed > 0 {
		s.trades.Match(settings, temperature)
		share--
	} else {
		s.trades.Sweep(settings, temperature)
	}
	t.owed += float64(share * float64(s.search.Pace.Spent()-before))
}
