package diagnose

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Cluster is a placement under examination: a snapshot's own, or the one that a plan leaves.
// It is not safe for concurrent use.
type Cluster struct {
	p       *model.Problem
	options model.Options
	measure *model.Measure
	cost    *model.Cost
	piles   *model.Piles
	// The planner keeps to the given rules and to its margin. Room is reported under the given ones,
	// and the margin is named only where it alone is in the way.
	given, planning *constraints.Limits

	now      *constraints.Placement // under the planning rules
	on       model.Buckets          // shards by machine
	groups   *model.Buckets         // shards by group, once they are needed
	kept     []bool
	returned []bool // by a plan; a snapshot's borrowed machines are not kept, but still take shards

	// What the plan has used. A snapshot has used nothing.
	waves, moves   int
	moved          []int64           // per resource
	sent, received []int64           // per machine
	gained         map[indexOn]int32 // copies
	// lastWave is the placement with which the plan's last wave starts, if no wave is left. A further
	// move would have to join that wave, in which each machine also holds what is leaving it.
	lastWave *constraints.Placement
	leaving  model.Matrix
}

// indexOn names the copies of an index on one machine.
type indexOn struct {
	index   model.IndexID
	machine model.MachineID
}

// Snapshot examines p as it stands. The options must be valid.
func Snapshot(p *model.Problem, options model.Options) *Cluster {
	return newCluster(constraints.NewLimits(p, options.Rules), options, p.Homes(), p.Kept(p.Borrowed()))
}

func afterPlan(replay *constraints.Replay, options model.Options, plan *model.Plan) *Cluster {
	c := newCluster(replay.Ending, options, replay.Placement, replay.Kept)
	for _, m := range plan.Returned {
		c.returned[m] = true
	}
	c.waves, c.moves, c.moved = len(plan.Waves), plan.Moves(), plan.Moved(replay.Limits.Problem)
	homes := c.p.Homes()
	for _, wave := range plan.Waves {
		for _, move := range wave {
			index := c.p.Shards[move.Shard].Index
			c.gained[indexOn{index, move.From}]--
			c.gained[indexOn{index, move.To}]++
			c.received[move.To] += c.cost.Network.Size(move.Shard)
			if sender := c.cost.Network.Sender(move, homes); sender != model.Unassigned {
				c.sent[sender] += c.cost.Network.Size(move.Shard)
			}
		}
	}
	if c.waves >= c.planning.Rules.Waves {
		earlier := model.Plan{Waves: plan.Waves[:c.waves-1]}
		c.lastWave, c.leaving = constraints.NewPlacement(c.planning, earlier.Placement(c.p)), model.NewMatrix(len(c.p.Machines), len(c.p.Resources))
		for _, move := range plan.Waves[c.waves-1] {
			if move.From != model.Unassigned {
				c.leaving.Add(int(move.From), c.p.Demand.Row(int(move.Shard)))
			}
		}
	}
	return c
}

func newCluster(given *constraints.Limits, options model.Options, at []model.MachineID, kept []bool) *Cluster {
	p := given.Problem
	planning := constraints.NewLimits(p, options.PlanningRules())
	cost := model.NewCost(planning.Measure, &options)
	return &Cluster{
		p: p, options: options, measure: planning.Measure, cost: cost, piles: cost.Piles(), gained: map[indexOn]int32{},
		given: given, planning: planning, now: constraints.NewPlacement(planning, at),
		on:   p.ShardsBy(len(p.Machines), func(s model.ShardID) int32 { return int32(at[s]) }),
		kept: kept, returned: make([]bool, len(p.Machines)), moved: make([]int64, len(p.Resources)),
		sent: make([]int64, len(p.Machines)), received: make([]int64, len(p.Machines)),
	}
}

// NoResource stands for a resource where none is concerned.
const NoResource = -1

const noise = 1e-9 // the rounding error of a sum of points

func (c *Cluster) amount(s model.ShardID, r int) int64 {
	if s == model.NoShard {
		return 0
	}
	return c.p.Demand.Row(int(s))[r]
}

func (c *Cluster) load(m model.MachineID) []int64 { return c.now.Loads.Row(int(m)) }

func (c *Cluster) deviation(m model.MachineID, r int) float64 {
	return c.measure.Deviation(m, r, c.load(m)[r])
}

func (c *Cluster) free(m model.MachineID, r int) int64 { return c.given.Free(m, r, c.load(m)[r]) }

func (c *Cluster) shardsOn(m model.MachineID) []model.ShardID { return c.on.Of(int32(m)) }

func (c *Cluster) machineCount() model.MachineID { return model.MachineID(len(c.p.Machines)) }

// ResourceID returns the name of resource r, or "" for NoResource.
func ResourceID(p *model.Problem, r int) string {
	if r == NoResource {
		return ""
	}
	return p.Resources[r].Name
}
