package operator

import (
	"math/rand/v2"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Chain makes an unsafe edit safe by ejection: it moves a shard that is in the way, in an earlier
// wave if need be, then one that is in that shard's way, and so on. This is how the search looks
// ahead, makes room for a repair, and stops a shard on a machine that it returns.
type Chain struct {
	st    *state.State
	edit  *state.Edit
	rng   *rand.Rand
	count *model.OperatorCount
}

// NewChain returns the operator for a search.
func NewChain(s *search.Search) *Chain {
	return &Chain{st: s.State, edit: s.Edit, rng: s.Rand, count: s.Counter("ejection chain")}
}

const (
	chainLinks     = 5   // ejections in one chain, besides those that empty a machine
	chainEvacuates = 100 // the most shards that a chain takes off a machine to return it
	chainProbes    = 6   // machines looked at for room, for each ejection
)

// Close ejects until the open edit is safe and strands no more shards than before, and evaluates it.
// The caller then ends it with End. If Close gives up, it rolls the edit back and returns false.
func (c *Chain) Close() bool {
	e := c.edit
	c.count.Tries++
	for links, seen := chainLinks, 0; e.Touches() > 0; links-- {
		for ; seen < len(e.Exchanged()); seen++ {
			links += 2 * min(c.st.EndCount(e.Exchanged()[seen]), chainEvacuates)
		}
		o := e.Obstacle()
		if o.Kind == state.NoObstacle {
			o = e.Stranding()
		}
		if o.Kind == state.NoObstacle {
			e.Rescore()
			return true
		}
		e.Work += state.WorkPerMachine
		if links == 0 || !c.eject(o) {
			break
		}
	}
	e.Rollback()
	return false
}

// End commits a closed chain if keep is set, and otherwise rolls it back. It returns keep.
func (c *Chain) End(keep bool) bool {
	if keep && c.edit.Change.Better(&state.Score{}) {
		c.count.Gains++
	}
	return c.edit.End(keep)
}

func (c *Chain) eject(o state.Obstacle) bool {
	st, e := c.st, c.edit
	if o.Kind == state.OverBudget {
		s := model.ShardID(c.rng.IntN(len(st.Problem.Shards)))
		e.Direct(s, 1, st.At(0, s))
		return true
	}
	if o.Kind == state.Stranded && c.returnAnother(o.Machine) {
		return true
	}
	s, found := c.blocker(o)
	if !found {
		return false
	}
	m := st.At(o.Wave, s)
	switch {
	case o.Kind == state.Stranded: // it may leave at any time
		w := c.wave()
		e.Route(s, w, c.destination(s, w))
	case !st.InTheWay(o, st.At(o.Wave-1, s)): // it arrives in this wave
		c.redirect(s, o.Wave)
	case o.Kind == state.NoRoom && !st.Limits.Overlaps(o.Resource):
		w := 1 + c.rng.IntN(o.Wave)
		e.Route(s, w, c.destination(s, w))
	case o.Wave == 1:
		return false
	case !st.InTheWay(o, m) && c.rng.IntN(2) == 0: // it leaves too late
		e.Route(s, 1+c.rng.IntN(o.Wave-1), m)
	default:
		w := 1 + c.rng.IntN(o.Wave-1)
		e.Route(s, w, c.destination(s, w))
	}
	return true
}

// returnAnother may decide to keep the closed machine m, which a chain has filled, and to return
// another: one that the chain has touched, or the emptiest of a few.
func (c *Chain) returnAnother(m model.MachineID) bool {
	st, e := c.st, c.edit
	if len(e.Exchanged()) > 0 || st.Limits.Rules.NoExchange || st.Waves() > 1 && c.rng.IntN(2) == 0 {
		return false
	}
	leaving, payers := c.touched(), st.Limits.Quotas[st.QuotaClass(m)].Payers
	pays := func(other model.MachineID) bool { return st.QuotaClass(other) == st.QuotaClass(m) && !st.Closed(other) }
	for probes := chainProbes / 2; probes > 0 && (probes < chainProbes/2 || !pays(leaving)); probes-- {
		if next := payers[c.rng.IntN(len(payers))]; pays(next) && (!pays(leaving) || st.EndCount(next) < st.EndCount(leaving)) {
			leaving = next
		}
	}
	if !pays(leaving) {
		return false
	}
	e.Exchange(leaving, m)
	return true
}

// redirect cancels the move of shard s in wave w, delays it, or sends it elsewhere.
func (c *Chain) redirect(s model.ShardID, w int) {
	st, e := c.st, c.edit
	to := st.At(w, s)
	switch c.rng.IntN(3) {
	case 0:
		e.Route(s, w, st.At(w-1, s))
	case 1:
		if w < st.Waves() {
			e.Route(s, w, st.At(w-1, s))
			e.Route(s, w+1, to)
			return
		}
		fallthrough
	default:
		e.Route(s, w, c.destination(s, w))
	}
}

// blocker draws one of the shards that share in an obstacle, sparing the one that began the chain.
func (c *Chain) blocker(o state.Obstacle) (chosen model.ShardID, found bool) {
	spared, seen := model.ShardID(-1), 0
	if o.Kind != state.Stranded && c.edit.Steps() > 0 {
		spared, _ = c.edit.Step(0)
	}
	c.edit.EachBlocker(o, func(s model.ShardID) {
		if s != spared && !c.st.Problem.Shards[s].Pinned {
			seen++
			if c.rng.IntN(seen) == 0 {
				chosen = s
			}
		}
	})
	return chosen, seen > 0
}
