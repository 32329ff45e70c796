package operator

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Prune drops the moves that the plan can do without. A shard that moves again goes straight to its
// next stop instead.
type Prune struct {
	search *search.Search
	count  *model.OperatorCount
}

// NewPrune returns the operator for a search.
func NewPrune(s *search.Search) *Prune { return &Prune{s, s.Counter("prune")} }

// Pass tries every move once, and reports whether it dropped any.
func (p *Prune) Pass() bool {
	return eachMove(p.search, 1, func(shard model.ShardID, w int) bool { return p.count.Record(p.drop(shard, w)) })
}

func (p *Prune) drop(shard model.ShardID, w int) bool {
	st, e := p.search.State, p.search.Edit
	stop, next := st.At(w, shard), w
	for next <= st.Waves() && st.At(next, shard) == stop {
		next++
	}
	if next > st.Waves() && !st.MayPayToUndo(model.Move{Shard: shard, From: st.At(w-1, shard), To: stop}) {
		return false
	}
	for leaves := next; leaves >= w && (leaves == next || next <= st.Waves()); leaves-- {
		path := e.Path(shard)
		for i := w; i < next; i++ {
			path[i] = path[w-1]
			if i >= leaves {
				path[i] = path[next]
			}
		}
		e.SetPath(shard, path)
		if e.KeepIfNoWorse() {
			return true
		}
	}
	return false
}

// clockEvery is how many shards a pass over the plan looks at between two looks at the clock.
const clockEvery = 1024

// eachMove calls try for every move of the plan from firstWave on, unless the search is overdue. It
// reports whether any call returned true.
func eachMove(s *search.Search, firstWave int, try func(shard model.ShardID, w int) bool) (changed bool) {
	st, shards := s.State, model.ShardID(len(s.State.Problem.Shards))
	for w := firstWave; w <= st.Waves(); w++ {
		s.Edit.Work += int64(shards) * state.WorkPerOccupant
		for shard := range shards {
			if shard%clockEvery == 0 && s.Pace.Overdue() {
				return changed
			}
			if st.At(w-1, shard) != st.At(w, shard) && try(shard, w) {
				changed = true
			}
		}
	}
	return changed
}
