package sra

import (
	"math"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
	"github.com/sra/sra/model"
)

const (
	// How long a block is swept, in multiples of the work of listing its bundles. New partners are
	// worth more than a full sweep, and most of all in a short trial.
	stay, trialStay = 4, 2
	// The share of a budget that is kept free falls from freeBudget to none at the progress budgetFull.
	freeBudget, budgetFull = 0.02, 0.7
	// tollPace is the most by which a budget's shadow price changes in a round, as a share of the surcharge.
	tollPace = 0.1
	// idleShare is how much of an anneal may pass without gain, once moves cost just their price.
	idleShare = 0.1
)

// anneal trades bundles of shards under a falling surcharge on moves. It follows the schedule as far
// as depth, which is 1 for all of it, and returns the surcharge reached.
func (s *solver) anneal(stage search.Stage, depth float64, revisions []revision) float64 {
	var (
		waves rota
		terms = trade.Terms{Stay: stay}
	)
	if depth < 1 {
		terms.Stay = trialStay
	}
	cooling := newSchedule(s.State, stage.Work())
	leverage := s.leverage()
	lowest, gained := math.Inf(1), 0.0
	for progress := stage.Progress(); progress < 1 && !s.Optimal(); progress = stage.Progress() {
		if len(revisions) > 0 && progress >= revisions[0].progress {
			s.revise(revisions[0].tenths, cooling.surcharge)
			revisions, lowest = revisions[1:], math.Inf(1)
		}
		median := s.stress.update(cooling.stress, max(0, quench-progress))
		cooling.advance(progress*depth, median)
		temperature := cooling.temperature(s.toll.Rate())
		if progress > quench {
			temperature = 0
		}
		terms.Wave, terms.Bundles = waves.next(s.Search, progress), cooling.bundles()
		s.toll.Adjust(s.State, freeBudget*max(0, 1-progress/budgetFull), tollPace*cooling.surcharge)
		terms.Tariff = s.toll.Tariff(max(0, cooling.surcharge-cooling.price))
		terms.Tariff.Stress, terms.LeastSize = s.stress.shares, terms.Tariff.PerMove/leverage
		trades := s.round(&terms, temperature)
		if s.Budgeted() && progress > budgetFull {
			s.Remember() // the plan swings about the limit with the toll
		}

		if cost := s.Score().Cost; cost < lowest-search.Noise || cooling.surcharge > cooling.price {
			lowest, gained = cost, progress
		} else if progress-gained > idleShare && trades == 0 && len(revisions) == 0 && !s.Pace.Timed() {
			break
		}
	}
	return cooling.surcharge
}

// leverage returns the most that a move can gain per point of its shard's size. Under a budget the
// surcharge is so high that it rules out most shards, and listing those would waste most of the work.
// Elsewhere, and where counts matter, a small shard may be worth moving for another's sake.
func (s *solver) leverage() float64 {
	if !s.Budgeted() || s.Strict() {
		return math.Inf(1)
	}
	most := 1.0
	for m := range model.MachineID(len(s.Problem.Machines)) {
		for r, mean := range s.Measure.MeanPerUnit() {
			if mean > 0 {
				most = max(most, s.Measure.PerUnit(m)[r]/mean)
			}
		}
	}
	return 2 * most
}

// round sweeps every block once, and returns the number of trades.
func (s *solver) round(terms *trade.Terms, temperature float64) int64 {
	s.Round(func(block *search.Block) {
		trader := s.traders[block.Worker]
		trader.Open(block, terms)
		trader.Sweep(temperature)
		trader.Close()
	})
	counts := trade.Collect(s.traders)
	s.Evaluations += counts.Evaluations
	return counts.Trades
}

const (
	// tokenSurcharge, in mean shards, is just large enough for the kernel to see.
	tokenSurcharge = 1e-4
	// idleRounds is how many rounds in a row may save no move.
	idleRounds = 100
)

// shed takes the trades that save moves at no loss of balance, for a plan that has met the bound.
func (s *solver) shed(stage search.Stage) {
	token := tokenSurcharge * s.Measure.MeanSize()
	terms := trade.Terms{Bundles: firstBundles, Stay: stay, Tariff: search.Tariff{PerMove: token}}
	var waves rota
	s.Remember()
	for idle, fewest := 0, s.Moves(); idle < idleRounds && fewest > 0 && !stage.Over(); idle++ {
		terms.Wave = waves.next(s.Search, 1)
		if s.round(&terms, token*frugalClimate().lastHeat); s.Moves() < fewest {
			idle, fewest = 0, s.Moves()
		}
	}
}
