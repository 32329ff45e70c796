package sra

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/operator"
	"github.com/sra/sra/internal/search/state"
)

const (
	// shortenEvery is how many times its own work must pass between two passes that shorten the plan.
	shortenEvery = 12
	// busyWave is the share of the moves that the last wave must hold for another to be opened.
	busyWave = 0.02
	// lastOpening is the point of an anneal after which no wave is opened.
	lastOpening = 0.6
)

// waveCycle takes the waves in turn, a round each, so that all cool together. An early wave then keeps
// adapting to what the later ones make of its room, which planning them one by one would forbid.
type waveCycle struct {
	wave int
	due  int64 // the work spent at which to shorten the plan again
}

// next returns the wave for the next round. Between turns it merges two moves of a shard into one.
func (r *waveCycle) next(s *search.Search, progress float64) int {
	st := s.State
	if r.wave < st.Waves() || st.Limits.Rules.Waves == 1 {
		r.wave = min(r.wave+1, st.Waves())
		return r.wave
	}
	r.shorten(s, func() {
		operator.NewPrune(s).Pass()
		operator.NewCompact(s).Pass()
	})
	if progress < lastOpening {
		openWaveIfBusy(st)
	}
	r.wave = 1
	return r.wave
}

// shorten runs passes over the plan, if they are due. Pulling moves forward frees room sooner.
func (r *waveCycle) shorten(s *search.Search, passes func()) {
	if before := s.Pace.Spent(); before >= r.due {
		passes()
		s.Tick()
		r.due = s.Pace.Spent() + shortenEvery*(s.Pace.Spent()-before)
	}
}

func openWaveIfBusy(st *state.State) {
	if st.Waves() < st.Limits.Rules.Waves && float64(st.MovesIn(st.Waves())) > busyWave*float64(st.Moves()) {
		st.OpenWave(st.Waves() + 1)
	}
}
