package sra

import (
	"context"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
	"github.com/sra/sra/model"
)

const (
	// smallCluster is the most shards for which most of the search goes to hot walks.
	smallCluster = 100
	// Shares of the search.
	smallTradeShare = 0.2
	polishShare     = 0.015
)

// Solve plans a rebalance of p. If ctx is cancelled it returns the best plan so far.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	return search.Run(ctx, p, options, func(s *search.Search) {
		(&solver{Search: s, traders: trade.NewTraders(s), stress: newStress(s.State)}).run()
	})
}

type solver struct {
	*search.Search
	traders []*trade.Trader
	stress  *stress
	toll    search.Toll
}

func (s *solver) run() {
	small := len(s.Problem.Shards) <= smallCluster
	end := 1 - polishShare
	if small {
		end = smallTradeShare
	}
	s.balance(s.Pace.Span(0, end))
	s.Phase = "look ahead"
	if small {
		s.explore()
		return
	}
	s.Repair() // the trades have changed the room
	s.polish(s.Pace.Stage(1))
	if s.Optimal() {
		s.shed(s.Pace.Stage(1))
	}
}

// balance chooses the machines to return, and anneals.
func (s *solver) balance(stage search.Stage) {
	if s.Optimal() {
		return
	}
	share := 0.0
	if s.mayExchange() {
		share = s.exchangeShare(stage)
	}
	// A search resumed during the trials has little to lose, and needs the borrowed machines empty.
	if stage.Progress() < share {
		if s.Options.Resume != nil {
			s.StartAfresh()
		}
		s.chooseExchange(stage.Rest(share))
	}
	s.Phase = "balance"
	if s.Options.Resume != nil {
		s.anneal(stage.Part(share, 1), 1, s.revisions())
	} else {
		s.anneal(stage.Rest(1), 1, s.revisions())
	}
}
