package sra

import "github.com/sra/sra/internal/search"

const (
	// shortenEvery is how many times its own work must pass between two passes that shorten the plan.
	shortenEvery = 12
	// busyWave is the share of the moves that the last wave must hold for another to be opened.
	busyWave = 0.02
	// lastOpening is the point of an anneal after which no wave is opened.
	lastOpening = 0.6
)

// rota takes the waves in turn, a round each, so that all cool together. An early wave then keeps
// adapting to what the later ones make of its room, which planning them one by one would forbid.
type rota struct {
	wave int
	due  int64 // the work spent at which to shorten the plan again
}

// next returns the wave for the next round. Between turns it pulls moves forward, which frees room
// sooner, merges two moves of a shard into one, and opens another wave if the last is busy.
func (r *rota) next(s *search.Search, progress float64) int {
	if r.wave < s.Waves() || s.Rules.Waves == 1 {
		r.wave = min(r.wave+1, s.Waves())
		return r.wave
	}
	if before := s.Pace.Spent(); before >= r.due {
		s.Shorten()
		s.Tick()
		r.due = s.Pace.Spent() + shortenEvery*(s.Pace.Spent()-before)
	}
	if s.Waves() < s.Rules.Waves && progress < lastOpening && float64(s.MovesIn(s.Waves())) > busyWave*float64(s.Moves()) {
		s.OpenWave(s.Waves() + 1)
	}
	r.wave = 1
	return r.wave
}
