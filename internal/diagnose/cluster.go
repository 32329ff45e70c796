package diagnose

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Cluster is a placement under examination: a snapshot's own, or the one that a plan leaves.
// It is not safe for concurrent use.
type Cluster struct {
	limits  *constraints.Limits
	p       *model.Problem
	measure *model.Measure
	options model.Options

	at       []model.MachineID
	loads    model.Matrix
	on       model.Buckets // shards by machine
	kept     []bool
	returned []bool // by a plan; a snapshot's borrowed machines are not kept, but still take shards

	groups  model.Buckets
	counted map[spot]int32 // the counts that took long

	spent spending
}

// spending is what a plan has used up. A snapshot has spent nothing.
type spending struct {
	waves, moves int
	moved        []int64
	dropped      bool
	// If the plan has no wave to spare, a further move must join its last. In that wave, left is
	// what leaves each machine, and arrived marks the shards that move.
	left    model.Matrix
	arrived map[model.ShardID]bool
}

// Snapshot examines p as it stands. The options must be valid.
func Snapshot(p *model.Problem, options model.Options) *Cluster {
	at := p.Homes()
	return newCluster(constraints.NewLimits(p, options.Rules), options, at, p.Loads(at), p.Kept(p.Borrowed()))
}

func afterPlan(replay *constraints.Replay, options model.Options, solution *model.Solution) *Cluster {
	c := newCluster(replay.Limits, options, replay.Placement, replay.After, replay.Kept)
	plan := &solution.Plan
	for _, m := range plan.Returned {
		c.returned[m] = true
	}
	c.spent.waves, c.spent.moves, c.spent.moved, c.spent.dropped = len(plan.Waves), plan.Moves(), plan.Moved(c.p), solution.Dropped
	if len(plan.Waves) >= options.Waves {
		c.spent.arrived = map[model.ShardID]bool{}
		for _, move := range plan.Waves[len(plan.Waves)-1] {
			c.spent.arrived[move.Shard] = true
			if move.From != model.Unassigned {
				c.spent.left.Add(int(move.From), c.demand(move.Shard))
			}
		}
	}
	return c
}

func newCluster(l *constraints.Limits, options model.Options, at []model.MachineID, loads model.Matrix, kept []bool) *Cluster {
	p := l.Problem
	return &Cluster{
		limits: l, p: p, measure: l.Measure, options: options,
		at: at, loads: loads, kept: kept, returned: make([]bool, len(p.Machines)),
		on:      p.ShardsBy(len(p.Machines), func(s model.ShardID) int32 { return int32(at[s]) }),
		groups:  p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 { return int32(p.Shards[s].Group) }),
		counted: map[spot]int32{},
		spent:   spending{moved: make([]int64, len(p.Resources)), left: model.NewMatrix(len(p.Machines), len(p.Resources))},
	}
}

// noShard stands where a shard is optional. It demands nothing.
const noShard model.ShardID = -1

func (c *Cluster) demand(s model.ShardID) []int64 { return c.p.Demand.Row(int(s)) }

func (c *Cluster) amount(s model.ShardID, r int) int64 {
	if s == noShard {
		return 0
	}
	return c.demand(s)[r]
}

func (c *Cluster) load(m model.MachineID) []int64 { return c.loads.Row(int(m)) }

func (c *Cluster) shardsOn(m model.MachineID) []model.ShardID { return c.on.Of(int32(m)) }

func (c *Cluster) machineCount() model.MachineID { return model.MachineID(len(c.p.Machines)) }

// free returns the room for arrivals of resource r on m, without the allowance for rounding, or
// model.NoLimit.
func (c *Cluster) free(m model.MachineID, r int) int64 {
	_, limit := c.limits.Tightest(m, r)
	if limit == model.NoLimit {
		return limit
	}
	return max(0, limit-c.load(m)[r])
}

// spot is a set of shards in a place, under one constraints.Crowding.
type spot struct {
	rule       constraints.Rule
	set, place int32
}

// longCount is the number of shards above which a count is remembered.
const longCount = 32

// count returns how many shards of the set of s are in the place of m.
func (c *Cluster) count(crowding constraints.Crowding, s model.ShardID, m model.MachineID) int32 {
	key := spot{crowding.Rule, crowding.Set(s), crowding.Place(m)}
	among := c.shardsOn(m)
	if key.rule == constraints.RuleZone {
		among = c.groups.Of(key.set)
	}
	count, known := c.counted[key]
	if known {
		return count
	}
	for _, other := range among {
		if crowding.Set(other) == key.set && crowding.Place(c.at[other]) == key.place {
			count++
		}
	}
	if len(among) > longCount {
		c.counted[key] = count
	}
	return count
}
