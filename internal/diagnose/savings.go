package diagnose

import (
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// slicesPerMove is into how many parts a move is cut. A search with a smaller budget would pick smaller
// shards, and parts of the plan's moves stand for those. Whole moves are a far worse guide: half of a
// swap often gains nothing.
const slicesPerMove = 8

// Savings estimates what a smaller budget would reach, without another search. It makes parts of the
// plan's own moves, always those that gain most for what they copy.
type Savings struct {
	// Forced is what the plan copies whatever the budget: the shards that have no machine, or must leave theirs.
	Forced int64

	limits  *constraints.Limits
	cost    *model.Cost
	homes   []model.MachineID
	pending []partMove
	asked   float64 // the gain for each unit copied that a part must bring at present

	start, loads   model.Matrix
	copied         int64
	sent, received []int64
}

// partMove takes a shard from its start straight to its end.
type partMove struct {
	model.Move
	done  int64   // of slicesPerMove
	worth float64 // of its next part, when last weighed
}

// NewSavings starts with the forced moves of a plan. It goes by the planner's cost, forecast and all.
func NewSavings(p *model.Problem, options *model.Options, ends []model.MachineID) *Savings {
	p = p.Ahead(options)
	limits := constraints.NewLimits(p, options.PlanningRules())
	x := &Savings{
		limits: limits, cost: model.NewCost(limits.Measure, options), homes: p.Homes(), asked: math.Inf(1),
		sent: make([]int64, len(p.Machines)), received: make([]int64, len(p.Machines)),
	}
	x.start = p.Loads(x.homes)
	x.loads = x.start.Clone()
	for s, to := range ends {
		move := partMove{Move: model.Move{Shard: model.ShardID(s), From: x.homes[s], To: to}}
		switch {
		case move.From == to:
		case move.From == model.Unassigned || limits.MustLeave(move.Shard, move.From):
			for move.done < slicesPerMove {
				x.advance(&move)
			}
		default:
			x.pending = append(x.pending, move)
		}
	}
	x.Forced = x.copied
	return x
}

// Spend goes on until that much has been copied in all. It returns the loads, and the seconds for which
// the busiest machine has copied.
//
// It works in passes, of which each asks for somewhat less than the best that the last one left. That
// gives nearly the order of taking the best each time, for a fraction of the work. A part's worth mostly
// falls as others are made, so in a large plan only some passes weigh again those that were too poor.
func (x *Savings) Spend(budget int64) (loads model.Matrix, seconds float64) {
	const mostPasses, relaxed, weighedPerPass = 60, 0.7, 10_000
	period := 1 + len(x.pending)/weighedPerPass
	for pass := 0; pass < mostPasses && x.copied < budget && len(x.pending) > 0; pass++ {
		best := math.Inf(-1)
		for i := range x.pending {
			move := &x.pending[i]
			if pass%period == 0 || move.worth >= x.asked {
				x.pursue(move, budget)
			}
			if move.done < slicesPerMove {
				best = max(best, move.worth)
			}
		}
		x.pending = slices.DeleteFunc(x.pending, func(move partMove) bool { return move.done == slicesPerMove })
		if x.copied < budget {
			x.asked = min(relaxed*best, best/relaxed) // lower, whatever its sign
		}
	}
	for m := range model.MachineID(len(x.sent)) {
		seconds = max(seconds, float64(x.cost.Network.Traffic(m, x.sent[m], x.received[m]))/x.cost.Network.Rate(m))
	}
	// A part may come before the moves that make room for it. A search would send it to a machine that has room.
	loads = x.loads.Clone()
	for i, load := range loads.Values {
		loads.Values[i] = min(load, max(x.start.Values[i], x.limits.Arrival.Values[i]))
	}
	return loads, seconds
}

// pursue makes the parts of a move that are worth what is asked, as far as the budget goes.
func (x *Savings) pursue(move *partMove, budget int64) {
	for move.done < slicesPerMove && x.copied < budget {
		move.worth = x.worth(move)
		if move.worth < x.asked {
			return
		}
		x.advance(move)
	}
}

// next returns the next part of an amount that the move carries.
func (move *partMove) next(amount int64) int64 { return (amount + move.done) / slicesPerMove }

// worth returns the fall in the cost from the next part of a move, for each unit that it copies.
func (x *Savings) worth(move *partMove) (gain float64) {
	for r, amount := range x.limits.Problem.Demand.Row(int(move.Shard)) {
		gain += x.gain(move.From, r, -move.next(amount)) + x.gain(move.To, r, move.next(amount))
	}
	return gain / float64(1+x.cost.Network.Size(move.Shard))
}

func (x *Savings) gain(m model.MachineID, r int, change int64) float64 {
	load, measure := x.loads.Row(int(m))[r], x.limits.Measure
	return x.limits.CostAtEnd(x.cost, m, r, measure.Deviation(m, r, load)) - x.limits.CostAtEnd(x.cost, m, r, measure.Deviation(m, r, load+change))
}

func (x *Savings) advance(move *partMove) {
	for r, amount := range x.limits.Problem.Demand.Row(int(move.Shard)) {
		x.loads.Row(int(move.To))[r] += move.next(amount)
		if move.From != model.Unassigned {
			x.loads.Row(int(move.From))[r] -= move.next(amount)
		}
	}
	size := move.next(x.cost.Network.Size(move.Shard))
	if sender := x.cost.Network.Sender(move.Move, x.homes); sender != model.Unassigned {
		x.sent[sender] += size
	}
	x.received[move.To] += size
	x.copied += size
	move.done++
}
