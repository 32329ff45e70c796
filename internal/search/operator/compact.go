package operator

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

// Compact pulls moves into the earliest wave that is safe.
type Compact struct {
	search *search.Search
	count  *model.OperatorCount
}

// NewCompact returns the operator for a search.
func NewCompact(s *search.Search) *Compact { return &Compact{s, s.Counter("compact")} }

// Pass tries every move once, and reports whether it advanced any.
func (c *Compact) Pass() bool {
	st := c.search.State
	changed := eachMove(c.search, 2, func(shard model.ShardID, w int) bool { return c.count.Record(c.advanceAlone(shard, w)) })
	// Moves that free a resource for each other can advance only together.
	for w := 2; w <= st.Waves() && !changed && !c.search.Pace.Overdue(); w++ {
		for shard := range model.ShardID(len(st.Problem.Shards)) {
			if st.At(w-1, shard) != st.At(w, shard) {
				c.advance(shard, w, w-1)
			}
		}
		changed = c.search.Edit.KeepIfNoWorse()
	}
	return changed
}

func (c *Compact) advanceAlone(shard model.ShardID, w int) bool {
	st := c.search.State
	for earlier := 1; earlier < w; earlier++ {
		if st.At(earlier-1, shard) == st.At(w-1, shard) && st.HasRoom(earlier, shard, st.At(w, shard)) {
			c.advance(shard, w, earlier)
			if c.search.Edit.KeepIfNoWorse() {
				return true
			}
		}
	}
	return false
}

func (c *Compact) advance(shard model.ShardID, w, earlier int) {
	e := c.search.Edit
	path := e.Path(shard)
	for i := earlier; i < w; i++ {
		path[i] = path[w]
	}
	e.SetPath(shard, path)
}
