package sra

import (
	"math"

	"github.com/sra/sra/internal/pace"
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
)

// anneal follows its schedule as far as depth, which is 1 for all of it. It returns the least that a
// move had to gain in the end.
func (s *solver) anneal(stage pace.Stage, depth float64, revisions []revision) float64 {
	if s.relocate != nil {
		return s.annealPriced(stage, depth, revisions)
	}
	return s.annealFree(stage, depth, revisions)
}

// annealFree trades bundles of shards under a falling penalty on moves, which have no price of their own.
func (s *solver) annealFree(stage pace.Stage, depth float64, revisions []revision) float64 {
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
	for progress := stage.Progress(); progress < 1 && !s.search.Optimal(); progress = stage.Progress() {
		if len(revisions) > 0 && progress >= revisions[0].progress {
			s.revise(revisions[0].tenths, cooling.penalty)
			revisions = revisions[1:]
		}
		median := s.weights.update(cooling.mostWeight, max(0, quench-progress))
		cooling.advance(progress*depth, median)
		temperature := cooling.temperature(s.shadow.Rate())
		if progress > quench {
			temperature = 0
		}
		settings.Wave, settings.Bundles = waves.next(s.search, progress), cooling.bundles()
		s.shadow.Adjust(s.st, freeBudget*max(0, 1-progress/budgetFull), shadowPace*cooling.penalty)
		settings.Penalty = s.shadow.Penalty(cooling.penalty)
		settings.Penalty.Weights, settings.LeastSize = s.weights.shares, settings.Penalty.PerMove/leverage
		turns.take(s, &settings, &cooling, temperature)
		if s.st.Budgeted() && progress > budgetFull {
			s.search.Remember() // the plan swings about the limit with its shadow price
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
