package sra

import (
	"context"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
	"github.com/sra/sra/model"
)

// Solve plans a rebalance of p. If ctx is cancelled it returns the best plan so far.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	return search.Run(ctx, p, options, func(s *search.Search) {
		(&solver{Search: s, traders: trade.NewTraders(s)}).run()
	})
}

type solver struct {
	*search.Search
	traders []*trade.Trader
}

func (s *solver) run() {
	if s.Optimal() {
		return
	}
	base := s.Keep()
	if s.mayExchange() {
		s.chooseExchange(&base, s.Pace.Stage(tune("PILOT", 0.2)))
	}
	s.Phase = "balance"
	s.planWaves(s.Pace.Stage(1), 1)
}
