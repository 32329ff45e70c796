package sra

import (
	"math"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
)

const (
	leastRounds     = 60
	mostWorkPerTurn = 30_000 // per machine and round
	// idleShare is how much of an anneal may pass without gain, once moves cost just their price.
	idleShare = 0.1
)

// anneal trades bundles of shards under a falling surcharge on moves. It follows the schedule as far
// as depth, which is 1 for all of it.
func (s *solver) anneal(stage search.Stage, depth float64) {
	var (
		waves       rota
		terms       trade.Terms
		temperature float64
	)
	cooling := newSchedule(s.State, stage.Work())
	turn := max(1, min(mostWorkPerTurn, stage.Work()/leastRounds/int64(len(s.Problem.Machines))))
	visit := func(block *search.Block) {
		trader := s.traders[block.Worker]
		trader.Open(block, &terms)
		trader.Sweep(temperature, turn*int64(len(block.Machines)))
		trader.Close()
	}
	lowest, gained := math.Inf(1), 0.0
	for progress := stage.Progress(); progress < 1 && !s.Optimal(); progress = stage.Progress() {
		median := s.stress.update(cooling.stress, max(0, quench-progress))
		cooling.advance(progress*depth, median)
		if temperature = cooling.temperature(); progress > quench {
			temperature = 0
		}
		terms.Wave, terms.Bundles = waves.next(s.Search, progress), cooling.bundles()
		terms.Tariff = s.toll.Tariff(s.State, max(0, cooling.surcharge-cooling.price), cooling.surcharge)
		terms.Tariff.Stress = s.stress.shares
		s.Round(visit)
		counts := trade.Collect(s.traders)
		s.Evaluations += counts.Evaluations

		if cost := s.Score().Cost; cost < lowest-search.Noise || cooling.surcharge > cooling.price {
			lowest, gained = cost, progress
		} else if progress-gained > idleShare && counts.Trades == 0 && !s.Pace.Timed() {
			return
		}
	}
}
