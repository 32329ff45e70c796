package sra

import (
	"context"
	"math"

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
	main := s.Pace.Stage(1)
	small := len(s.Problem.Shards) <= int(tune("SMALL", 100))
	if small {
		main = s.Pace.Stage(0.2)
	}
	if s.mayExchange() {
		s.chooseExchange(&base, main.Rest(tune("PILOT", 0.2)))
	}
	s.Phase = "balance"
	s.planWaves(main.Rest(1), 1)
	s.Remember()
	if small {
		s.explore()
	}
}

func (s *solver) explore() {
	s.Phase = "look ahead"
	work := int64(len(s.Problem.Shards)) * int64(tune("WALK", 100000))
	for !s.Pace.Stage(1).Over() && !s.Optimal() {
		s.Restore(s.Best())
		stage := s.Pace.StageOf(work)
		s.walk(stage.Part(0, 0.7), math.Pow(0.1, s.Rand.Float64())*tune("HOT", 2))
		s.anneal(s.Waves(), stage.Rest(1), 1)
		s.Tidy()
		s.Remember()
	}
}
