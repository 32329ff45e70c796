package sra

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

const (
	// A polish goes on while each slice, a share of the whole search, gains that share of the cost.
	polishSlice, polishGain = 0.01, 0.01
	// tournament is how many machines are drawn to find a costly one.
	tournament = 8
)

// polish takes the ejection chains that gain, for as long as they gain much. It is what frees a large
// cluster in which no two machines can trade.
func (s *solver) polish(stage search.Stage) {
	s.OpenWave(min(s.Rules.Waves, s.Waves()+walkWaves))
	for gains := true; gains && !stage.Over(); {
		before, done := s.Score().Cost, s.Pace.Done()
		for slice := s.Pace.Span(done, done+polishSlice); !slice.Over() && !stage.Over() && !s.Optimal(); s.Tick() {
			for range walkBatch + len(s.Problem.Machines)/8 {
				s.Edit.Work += workPerProposal
				if shard, found := s.Chain.Resident(s.costlyMachine()); found && s.chain(shard) {
					s.Edit.End(s.Edit.Acceptable(&search.Tariff{}, -search.Noise))
				}
			}
		}
		gains = s.Score().Cost < before*(1-polishGain)
	}
}

func (s *solver) costlyMachine() model.MachineID {
	draw := func() model.MachineID { return model.MachineID(s.Rand.IntN(len(s.Problem.Machines))) }
	worst := draw()
	for range tournament {
		if m := draw(); s.Cost(m) > s.Cost(worst) {
			worst = m
		}
	}
	return worst
}
