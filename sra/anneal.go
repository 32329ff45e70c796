package sra

import (
	"math"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
)

const (
	// The surcharge on a move falls from firstSurcharge × the mean shard's size to the lesser of
	// lastSurcharge × that size and lastOfMedian × the cost of the median machine. So it goes as low
	// as the cluster can be balanced, and no lower.
	firstSurcharge = 0.5
	lastSurcharge  = 0.002
	lastOfMedian   = 0.03
	// heat is the temperature as a share of the surcharge. More would scramble the shards.
	heat = 0.15
	// quench is the point of an anneal from which it takes only trades that gain.
	quench = 0.97

	// Tables grow as trades get rarer, since each trade outdates two.
	firstBundles, lastBundles = 24, 96

	leastRounds     = 60
	mostWorkPerTurn = 30_000 // per machine and round
	// idleShare is how much of the cold half of an anneal may pass without gain.
	idleShare = 0.15
)

// anneal trades bundles of shards under a falling surcharge on moves. The schedule runs from 0, hot,
// to 1, and the anneal follows it as far as depth.
func (s *solver) anneal(stage search.Stage, depth float64) {
	var waves rota
	size := max(s.Measure.MeanSize(), search.Noise)
	price := s.MinGain() * size
	surcharge, cooled := tune("P0", firstSurcharge)*size+price, 0.0
	turn := max(1, min(mostWorkPerTurn, stage.Work()/leastRounds/int64(len(s.Problem.Machines))))
	var terms trade.Terms
	var temperature float64
	visit := func(block *search.Block) {
		trader := s.traders[block.Worker]
		trader.Open(block, &terms)
		trader.Sweep(temperature, turn*int64(len(block.Machines)))
		trader.Close()
	}
	lowest, gained := math.Inf(1), 0.0
	s.Converged = false
	kappa, b0, b1, eps, p1, floor := tune("K", heat), tune("B0", firstBundles), tune("B1", lastBundles), tune("EPS", lastOfMedian), tune("P1", lastSurcharge), tune("FLOOR", 0.1)
	next := 0.0
	for progress := stage.Progress(); progress < 1 && !s.Optimal(); progress = stage.Progress() {
		point := progress * depth
		median := s.stress.update(max(0, quench-progress))
		last := max(min(p1*size, eps*median), floor*price, search.Noise)
		surcharge *= math.Pow(min(1, last/surcharge), (point-cooled)/(1-cooled))
		cooled = point
		if temperature = kappa * surcharge; progress > quench {
			temperature = 0
		}
		// The price of a move is charged anyway, so the surcharge only tops it up.
		terms.Tariff = s.toll.Tariff(s.State, max(0, surcharge-price), surcharge)
		terms.Tariff.Stress = s.stress.shares
		terms.Bundles = int(b0*math.Pow(b1/b0, point)+4) / 8 * 8
		terms.Wave = waves.next(s.Search, progress)
		s.Round(visit)
		counts := trade.Collect(s.traders)
		s.Evaluations += counts.Evaluations
		if progress >= next && depth == 1 {
			next += 0.05
			tracef("x=%.2f price=%.4f I=%.2f moves=%d %+v B=%d", progress, surcharge, s.Imbalance(), s.Moves(), counts, terms.Bundles)
		}
		if cost := s.Score().Cost; cost < lowest-search.Noise || point < 0.5 {
			lowest, gained = cost, progress
		} else if progress-gained > idleShare && counts.Trades == 0 && surcharge <= price && !s.Pace.Timed() {
			s.Converged = true
			break
		}
	}
}
