package sra

import (
	"math"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/search/trade"
	"github.com/sra/sra/model"
)

const (
	// How long a block is swept, in multiples of the work of listing its bundles. New partners are
	// worth more than a full sweep, and most of all in a short trial.
	laps, trialLaps = 4, 2
	// The share of a budget that is kept free falls from freeBudget to none at the progress budgetFull.
	freeBudget, budgetFull = 0.02, 0.7
	// shadowPace is the most by which a budget's shadow price changes in a round, as a share of the penalty.
	shadowPace = 0.1
	// idleShare is how much of an anneal may pass without gain, once moves cost just their price.
	idleShare = 0.1
)

// anneal trades bundles of shards under a falling penalty on moves. It follows the schedule as far
// as depth, which is 1 for all of it, and returns the penalty reached.
func (s *solver) anneal(stage pace.Stage, depth float64, revisions []revision) float64 {
	var (
		waves    waveCycle
		turns    turns
		settings = trade.Settings{Laps: laps}
	)
	if depth < 1 {
		settings.Laps = trialLaps
	}
	cooling := newSchedule(s.st, stage.Work())
	leverage := s.leverage()
	lowest, gained := math.Inf(1), 0.0
	for progress := stage.Progress(); progress < 1 && !s.search.Optimal(); progress = stage.Progress() {
		if len(revisions) > 0 && progress >= revisions[0].progress {
			s.revise(revisions[0].tenths, cooling.penalty)
			revisions, lowest = revisions[1:], math.Inf(1)
		}
		median := s.weights.update(cooling.mostWeight, max(0, quench-progress))
		cooling.advance(progress*depth, median)
		temperature := cooling.temperature(s.shadow.Rate())
		if progress > quench {
			temperature = 0
		}
		settings.Wave, settings.Bundles = waves.next(s.search, progress), cooling.bundles()
		s.shadow.Adjust(s.st, freeBudget*max(0, 1-progress/budgetFull), shadowPace*cooling.penalty)
		settings.Penalty = s.shadow.Penalty(max(0, cooling.penalty-cooling.price))
		settings.Penalty.Weights, settings.LeastSize = s.weights.shares, settings.Penalty.PerMove/leverage
		trades := turns.take(s, &settings, &cooling, temperature)
		if s.st.Budgeted() && progress > budgetFull {
			s.search.Remember() // the plan swings about the limit with its shadow price
		}

		if cost := s.st.Score().Cost; cost < lowest-state.Noise || cooling.penalty > cooling.price {
			lowest, gained = cost, progress
		} else if progress-gained > idleShare && trades == 0 && len(revisions) == 0 && !s.search.Pace.Timed() {
			break
		}
	}
	return cooling.penalty
}

// leverage returns the most that a move can gain per point of its shard's size. Under a budget the
// penalty is so high that it rules out most shards, and listing those would waste most of the work.
// Elsewhere, and where counts matter, a small shard may be worth moving for another's sake.
func (s *solver) leverage() float64 {
	if !s.st.Budgeted() || s.st.CountsViolations() {
		return math.Inf(1)
	}
	most := 1.0
	for m := range model.MachineID(s.st.Machines()) {
		for r, mean := range s.st.Measure.MeanPerUnit() {
			if mean > 0 {
				most = max(most, s.st.Measure.PerUnit(m)[r]/mean)
			}
		}
	}
	return 2 * most * s.st.Steepest()
}
