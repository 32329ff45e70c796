package sra

import (
	"math"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

const (
	walkBatch = 64 // proposals between looks at the clock
	// exchangeOdds is one in how many proposals of a walk change the machines returned.
	exchangeOdds = 12
	// relapseOdds is one in how many edits that worsen a violation a hot walk takes all the same.
	relapseOdds = 8
)

// walk anneals the whole plan, all waves and the machines returned, by ejection chains. It is slow
// beside the trades, but no plan is out of its reach. It remembers every plan that it improves on,
// so it suits small clusters.
func (s *solver) walk(stage search.Stage, hot float64) {
	s.OpenWave(min(s.Rules.Waves, s.Waves()+walkWaves))
	e, size := s.Edit, max(s.Measure.MeanSize(), 1)
	for !stage.Over() && !s.Optimal() {
		progress := stage.Progress()
		temperature := size * hot * math.Pow(0.01, progress)
		tariff := search.Tariff{PerMove: temperature / 4}
		for range walkBatch {
			if !s.mayExchange() || s.Rand.IntN(exchangeOdds) > 0 || !s.Chain.ProposeExchange() {
				s.Chain.Propose(model.ShardID(s.Rand.IntN(len(s.Problem.Shards))), model.Unassigned)
			}
			if e.Work += workPerProposal; !s.Chain.Close() {
				continue
			}
			relapse := e.Mends() < 0 && progress < 0.5 && !e.Hot && s.Rand.IntN(relapseOdds) == 0
			if e.End(relapse || e.Acceptable(&tariff, temperature*s.Rand.ExpFloat64())) {
				s.Remember()
			}
		}
		s.Tick()
	}
}

const (
	walkWaves       = 3 // how many empty waves a walk may open
	workPerProposal = 100
)
