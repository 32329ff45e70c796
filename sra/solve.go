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
	exchangeShare   = 0.2
	polishShare     = 0.02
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
	} else {
		s.polish(s.Pace.Stage(1))
	}
}

// balance chooses the machines to return and anneals each wave.
func (s *solver) balance(stage search.Stage) {
	if s.Optimal() {
		return
	}
	share := tune("PILOT", exchangeShare)
	if s.Options.Resume != nil && stage.Progress() > share {
		s.Phase = "balance"
		if s.Waves() < s.Rules.Waves {
			s.planWaves(s.Waves(), stage.Rest(1), whole)
		} else {
			s.anneal(s.Waves(), stage.Part(share, 1), whole)
		}
		return
	}
	if s.Options.Resume != nil {
		s.StartAfresh()
	}
	cooling := whole
	if s.mayExchange() {
		cooling.from = s.chooseExchange(stage.Rest(share))
	}
	s.Phase = "balance"
	s.planWaves(1, stage.Rest(1), cooling)
}

const (
	// earlyShare is the part of the remaining work that a wave gets unless it is the last.
	earlyShare = 0.2
	// lastWaveGain is the share of the cost that a wave must gain for another to be opened.
	lastWaveGain = 0.01
)

// planWaves anneals one wave after another. All but the last stop at a high surcharge, and leave
// the fine work to the last.
func (s *solver) planWaves(wave int, stage search.Stage, cooling cooling) {
	for ; wave < s.Rules.Waves && !stage.Over() && !s.Optimal(); wave++ {
		before := s.Score().Cost
		early := cooling
		early.to = min(cooling.to, tune("EDEPTH", 0.5))
		s.anneal(wave, stage.Rest(tune("EARLY", earlyShare)), early)
		s.Repair()
		if wave >= s.Waves() && s.Score().Cost > before*(1-lastWaveGain) && wave > 1 {
			break
		}
	}
	s.anneal(wave, stage.Rest(1), cooling)
}
