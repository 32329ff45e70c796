package sra

import (
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// A descent goes on while each slice, a share of the whole search, gains that share of the cost.
	descentSlice, descentGain = 0.01, 0.01
	// tournament is how many machines are drawn to find a costly one.
	tournament = 8
)

// descent takes the ejection chains that gain, for as long as they gain much. It is what frees a large
// cluster in which no two machines can trade.
func (s *solver) descend(stage pace.Stage) {
	s.st.OpenWave(min(s.st.Limits.Rules.Waves, s.st.Waves()+walkWaves))
	for gains := true; gains && !stage.Over(); {
		before, done := s.st.Score().Cost, s.search.Pace.Done()
		for slice := s.search.Pace.Span(done, done+descentSlice); !slice.Over() && !stage.Over() && !s.search.Optimal(); s.search.Tick() {
			for range walkBatch + s.st.Machines()/8 {
				s.search.Edit.Work += workPerProposal
				if shard, found := s.chain.Resident(s.costlyMachine()); found && s.startChain(shard) {
					s.chain.End(s.search.Edit.Acceptable(&state.Penalty{}, -state.Noise))
				}
			}
		}
		gains = s.st.Score().Cost < before*(1-descentGain)
	}
}

func (s *solver) costlyMachine() model.MachineID {
	draw := func() model.MachineID { return model.MachineID(s.search.Rand.IntN(s.st.Machines())) }
	worst := draw()
	for range tournament {
		if m := draw(); s.st.MachineCost(m) > s.st.MachineCost(worst) {
			worst = m
		}
	}
	return worst
}
