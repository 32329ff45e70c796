package diagnose

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// The search for a repair is bounded.
const (
	targetsTried = 16 // machines on which to make room
	refugesTried = 64 // machines to which their shards might go, and shards of each target
)

// Repair is how a stuck shard could move after the plan: at once, or a wave after room is made.
type Repair struct {
	MakingRoom  []Trade
	Move        Trade
	NeedsMargin bool // some machine passes the default fill limit
	NeedsBudget bool
	NeedsWaves  int // in all, if that is more than the plan was allowed
}

// findRepair looks within the margin first, and returns nil if it finds nothing.
func (c *Cluster) findRepair(s model.ShardID, a *Answers) *Repair {
	if a.Accepting > 0 {
		return c.newRepair(nil, c.move(s, a.Destinations[0]), false)
	}
	if len(a.Misses) == 0 {
		return nil
	}
	refuges := shortlist[model.MachineID]{size: refugesTried}
	for m := range c.machineCount() {
		if !c.returned[m] && c.given.Receives(m) && c.p.Machines[m].Pool == c.p.Shards[s].Pool {
			refuges.offer(m, float64(c.free(m, a.Misses[0].Resource)))
		}
	}
	defer func() { c.now.Limits = c.planning }()
	for _, limits := range []*constraints.Limits{c.planning, c.given} {
		c.now.Limits = limits
		for _, miss := range a.Misses {
			if room, found := c.makeRoom(miss.Trade, refuges.items); found {
				return c.newRepair(room, miss.Trade, limits == c.given)
			}
		}
	}
	return nil
}

// makeRoom looks for a safe wave of moves off a machine, the largest shards first, after which it
// takes the wanted shard.
func (c *Cluster) makeRoom(wanted Trade, refuges []model.MachineID) (wave []Trade, found bool) {
	defer func() { c.undo(wave) }()
	shards := slices.Clone(spreadOut(c.shardsOn(wanted.To), refugesTried))
	slices.SortStableFunc(shards, func(a, b model.ShardID) int { return cmp.Compare(c.measure.Size(b), c.measure.Size(a)) })
	for _, s := range shards {
		if c.now.Takes(wanted.Shard, wanted.To) {
			break
		}
		if i := slices.IndexFunc(refuges, func(m model.MachineID) bool { return m != wanted.From && c.now.Takes(s, m) }); i >= 0 {
			wave = append(wave, c.move(s, refuges[i]))
			c.now.Move(s, refuges[i])
		}
	}
	return wave, c.now.Takes(wanted.Shard, wanted.To)
}

// newRepair finds every option that keeps the plan from making these moves.
func (c *Cluster) newRepair(room []Trade, move Trade, needsMargin bool) *Repair {
	r := &Repair{MakingRoom: room, Move: move, NeedsMargin: needsMargin, NeedsBudget: !c.affords(append(room, move))}
	waves := c.waves
	if _, waits := c.waitsForWave(move); len(room) > 0 {
		waves += 2
	} else if waits {
		waves++
	}
	if waves > c.planning.Rules.Waves && waves <= model.MaxWaves {
		r.NeedsWaves = waves
	}
	return r
}
