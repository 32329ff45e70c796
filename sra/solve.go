package sra

import (
	"context"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/finish"
	"github.com/sra/sra/internal/search/operator"
	"github.com/sra/sra/internal/search/relocate"
	"github.com/sra/sra/internal/search/repair"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/search/survive"
	"github.com/sra/sra/internal/search/trade"
	"github.com/sra/sra/model"
)

const (
	// smallCluster is the most shards for which most of the search goes to hot walks.
	smallCluster = 100
	// Shares of the search.
	smallTradeShare = 0.2
	descentShare    = 0.015
)

// Solve plans a rebalance of p. If ctx is cancelled it returns the best plan so far.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	s, err := search.New(ctx, p, options)
	if err != nil {
		return nil, err
	}
	repair.Start(s)
	if len(p.Shards) > 0 {
		newSolver(s).run()
	}
	survive.Run(s)
	return finish.Run(s)
}

type solver struct {
	search *search.Search
	st     *state.State

	trades   *trade.Operator    // if moves are free
	relocate *relocate.Operator // if they have a price
	chain    *operator.Chain
	exchange *operator.Exchange
	weights  *adaptiveWeights
	shadow   search.ShadowPrices
}

func newSolver(s *search.Search) *solver {
	made := &solver{
		search: s, st: s.State, weights: newAdaptiveWeights(s.State),
		chain: operator.NewChain(s), exchange: operator.NewExchange(s),
	}
	if s.State.Cost.MeanPrice() > 0 {
		made.relocate = relocate.New(s)
	} else {
		made.trades = trade.New(s)
	}
	return made
}

// startAfresh goes back to the snapshot, and repairs it anew.
func (s *solver) startAfresh() {
	s.search.Restore(s.search.Untouched())
	repair.Run(s.search)
}

func (s *solver) run() {
	switch whole := s.search.Pace.Span(0, 1); {
	case len(s.st.Problem.Shards) <= smallCluster:
		s.balance(whole.Part(0, smallTradeShare))
		s.search.Phase = "look ahead"
		s.explore()
	case s.relocate != nil:
		s.balanceTwice(whole)
	default:
		s.balance(whole.Part(0, 1-descentShare))
		s.lookAhead(whole)
	}
}

// lookAhead spends the rest of a stage on what trades between two machines cannot reach.
func (s *solver) lookAhead(stage pace.Stage) {
	s.search.Phase = "look ahead"
	repair.Run(s.search) // the trades have changed the room
	s.descend(stage.Rest(1))
}

// shed settles the machines without room, and weights them so that trades leave them as they are. It is
// worth it only where their room is final and moves are free.
func (s *solver) shed() {
	free := s.st.Cost.MeanPrice() == 0 && !s.st.Budgeted() && s.search.Options.TrafficSeconds == 0
	if free && s.st.Limits.Rules.Waves == 1 {
		s.search.Remember()
		s.weights.held = operator.NewShed(s.search).Pass()
	}
}

// balance chooses the machines to return, and anneals.
func (s *solver) balance(stage pace.Stage) {
	if s.search.Optimal() {
		return
	}
	share, resumed := 0.0, s.search.Options.Resume != nil
	if s.mayExchange() {
		share = s.exchangeShare(stage)
	}
	// A search resumed during the trials has little to lose, and needs the borrowed machines empty.
	trials := stage.Progress() < share
	if resumed && trials {
		s.startAfresh()
	}
	if !resumed || trials {
		s.shed()
	}
	switch {
	case trials && !s.chooseExchange(stage.Rest(share)): // the trial has done the first part of the anneal
	case resumed:
		stage = stage.Part(share, 1)
	default:
		stage = stage.Rest(1)
	}
	s.search.Phase = "balance"
	s.anneal(stage, 1, s.revisions())
}
