package sra

import (
	"math"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/operator"
	"github.com/sra/sra/internal/search/relocate"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// An anneal has so many rounds, unless a machine would get less than leastRoundWork in each.
	pricedRounds, leastRoundWork = 100, 5000
	// A long search has more rounds, of about half a second, since an interrupt and a checkpoint wait for a round's end.
	mostRoundWork = 5e8
	// The temperature, in prices of the plan's mean move, falls to pricedCold. It starts at 1 where there is
	// hotWork for each shard to cool down in, and else in proportion, within leastHot and mostHot.
	pricedCold, leastHot, mostHot, hotWork = 0.01, 0.3, 2.5, 1.2e5
	// At first a move must gain firstGain of the size of the plan's mean move. From the point plainFrom
	// on, its price is enough.
	firstGain, plainFrom = 0.7, 0.5
	// Far from the target the cost is so steep that any move pays. So prices start higher by steepShare for each
	// point of the mean deviation. That fades by the point shortSteep, or as late as longSteep where
	// there is too little work to take poor moves back.
	steepShare, shortSteep, longSteep = 0.7, 0.3, 0.8
	// Up to the point penaltyUntil every move also pays a penalty, which starts at movePenalty of the mean move's
	// price. Two small shards are easier to find than one that does the job of both, and cost more.
	movePenalty, penaltyUntil = 0.3, 0.7
	// rehouseShare is the share of the steps that rehouse a large shard, at a first temperature of 1. They are slow.
	rehouseShare = 0.05
	// From the progress lateFrom on it is at least lateNewMoves, so that a second plan finds none that pay.
	lateFrom, lateNewMoves = 0.85, 0.5
	// The most adaptive weight rises from leastWeight to mostWeight, which it is from manyMachines on. In a
	// small pool the cost itself singles out the hottest machine. In a large one it sees only the mean of the hottest.
	leastWeight, mostWeight, manyMachines = 0.5, 3.5, 300
	// The share of the work for new moves lies between these, as the machines' part of the cost does.
	fewNewMoves, manyNewMoves = 0.1, 0.6
)

// annealPriced relocates shards, under prices that start high and fall to the true ones. So the moves
// that gain most for their price come first, and the others only have to fill the gaps.
func (s *solver) annealPriced(stage pace.Stage, depth float64, revisions []revision) float64 {
	st := s.st
	settings := relocate.Settings{Work: int64(max(leastRoundWork, min(mostRoundWork, stage.Work()/pricedRounds)/float64(st.Machines())))}
	steepness, weights := float64(steepShare*meanDeviation(st)), make([]float64, st.Machines())
	hot := min(max(stage.Work()/float64(len(st.Problem.Shards))/hotWork, leastHot), mostHot)
	settings.Rehouse = rehouseShare * hot
	steepUntil := max(shortSteep, longSteep*leastHot/hot)
	weight := max(leastWeight, mostWeight*min(1, float64(st.Machines())/manyMachines))
	leastGain := st.Cost.MeanPrice()
	var waves waveCycle
	soft := newSoftening(st)
	defer soft.set(1)
	for progress := stage.Progress(); progress < 1 && !s.search.Optimal(); progress = stage.Progress() {
		if len(revisions) > 0 && progress >= revisions[0].progress {
			soft.set(1)
			s.revise(revisions[0].tenths, leastGain)
			revisions = revisions[1:]
		}
		if st.Limits.Rules.Waves > 1 {
			waves.shorten(s.search, func() { operator.NewCompact(s.search).Pass() })
			openWaveIfBusy(st)
		}
		soft.set(progress)
		point := float64(progress * depth)
		price, size := meanMove(st)
		early := max(0, 1-point/steepUntil)
		markup := between(max(1, firstGain*size/price), 1, min(1, float64(point/plainFrom))) * (1 + float64(steepness*early*early))
		leastGain = markup * price

		s.shadow.Adjust(st, freeBudget*max(0, 1-progress/budgetFull), shadowPace*price)
		// Weights buy balance with moves, which a budget that binds cannot spare.
		s.weights.update(weight*price/(price+s.shadow.Rate()), max(0, quench-progress))
		for m := range weights { // the machines count for less, which is the same as higher prices
			weights[m] = (1+s.weights.shares[m])/markup - 1
		}
		settings.Penalty = s.shadow.Penalty(0).Times(1 / markup) // the shadow prices are not marked up
		settings.Penalty.PerMove += float64(movePenalty * price * max(0, 1-point/penaltyUntil))
		settings.Penalty.Weights = weights
		settings.NewMoves = manyNewMoves - float64((manyNewMoves-fewNewMoves)*st.Totals().Price/max(st.Score().Cost, state.Noise))
		if progress > lateFrom {
			settings.NewMoves = max(settings.NewMoves, lateNewMoves)
		}
		settings.Temperature = price * between(hot, pricedCold, point)
		if progress > quench {
			settings.Temperature = 0
		}
		s.relocate.Round(&settings)
		if st.Budgeted() && progress >= hardFrom {
			s.search.Remember() // the plan swings about the limit with its shadow price
		}
	}
	return leastGain
}

// meanMove returns the price and the size of the plan's mean move, or else of the mean shard's. Where
// shards are skewed, those that move are many times as large as the mean.
func meanMove(st *state.State) (price, size float64) {
	moves := float64(st.Moves())
	if moves == 0 {
		return st.Cost.MeanPrice(), st.Measure.MeanSize()
	}
	return st.Totals().Price / moves, st.Measure.SizeOf(st.Totals().Moved) / moves
}

// meanDeviation returns the distance from the target, in points, of the mean kept machine and resource.
func meanDeviation(st *state.State) float64 {
	sum, terms := 0.0, 0.0
	for m := range model.MachineID(st.Machines()) {
		for r, load := range st.EndLoad(m) {
			if st.Kept(m) && st.Cost.Weights[r] > 0 {
				sum += math.Abs(st.Measure.Deviation(m, r, load))
				terms++
			}
		}
	}
	return sum / max(1, terms)
}
