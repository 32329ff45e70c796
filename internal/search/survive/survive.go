package survive

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/operator"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// firstTemperature is a share of the mean price of a move. The temperature falls to 0 at quench.
	firstTemperature, quench = 0.3, 0.9
	// busyWave is the share of the moves that the last wave must hold for another to be opened, which is
	// looked at once in waveRounds.
	busyWave, waveRounds = 0.02, 8
	// A round has so many proposals, and one more for each of shardsPerProposal.
	leastProposals, shardsPerProposal = 64, 32
	// The share of a budget that is kept free falls from freeBudget to none at quench. Its shadow price
	// changes in a round by up to shadowPace of the mean shard's size.
	freeBudget, shadowPace = 0.02, 0.02
)

// Run anneals the plan under the cost with the losses in it, for all that is left of the search.
func Run(s *search.Search) {
	st := s.State
	if s.Options.Survive == "" || len(st.Problem.Shards) == 0 {
		return
	}
	s.Pace.Release()
	if s.Pace.Late() && s.Options.Resume == nil {
		return
	}
	s.Phase = "survive"
	s.CountLosses()
	st.OpenWave(min(st.Limits.Rules.Waves, st.Waves()+1)) // a swap with a full machine takes two
	spread, shadow, stage := operator.NewSpreadFailover(s), search.ShadowPrices{FromZero: true}, s.Pace.Stage(1)
	gained := false
	for round := 0; !stage.Over() && st.Losses().Cost() > 0; round++ {
		progress := stage.Progress()
		left := max(0, 1-progress/quench)
		shadow.Adjust(st, freeBudget*left, shadowPace*st.Measure.MeanSize())
		penalty, temperature := shadow.Penalty(0), firstTemperature*left*st.Cost.MeanPrice()
		// Some groups cannot be parted, as in a pool of one zone, so a pass that fails is repeated ever more seldom.
		if gained || round&(round-1) == 0 {
			gained = partExposed(s, spread, &penalty)
		}
		for i := 0; i < leastProposals+len(st.Problem.Shards)/shardsPerProposal && (i%leastProposals > 0 || !s.Pace.Late()); i++ {
			if shard, found := spread.Choose(); found {
				spread.Move(shard, &penalty, temperature*s.Rand.ExpFloat64())
			}
		}
		if round%waveRounds == 0 {
			addWave(s)
		}
		s.Remember()
		s.Tick()
	}
}

// partExposed tries to move each copy of the groups that one loss would take whole. It reports whether
// there are fewer of those now.
func partExposed(s *search.Search, spread *operator.SpreadFailover, penalty *state.Penalty) bool {
	losses := s.State.Losses()
	before := losses.Exposed()
	for shard := model.ShardID(0); losses.Exposed() > 0 && int(shard) < len(s.State.Problem.Shards); shard++ {
		if losses.IsExposed(shard) && !s.Pace.Late() {
			spread.Move(shard, penalty, 0)
		}
	}
	return losses.Exposed() < before
}

// addWave opens another wave if the last is busy, and stays so when its moves are pulled forward.
func addWave(s *search.Search) {
	st := s.State
	busy := func() bool { return float64(st.MovesIn(st.Waves())) > busyWave*float64(st.Moves()) }
	if st.Waves() == st.Limits.Rules.Waves || !busy() {
		return
	}
	operator.NewCompact(s).Pass()
	if busy() {
		st.OpenWave(st.Waves() + 1)
	}
}
