package bound

import (
	"math"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// moveBudget limits the number of moves, or the amount of a resource that they carry. A relaxation
// replaces it with a toll on each unit used, and pays the toll on the whole budget back.
type moveBudget struct {
	resource int     // or everyMove
	unit     float64 // the amount that counts as 1, so that a typical move uses about 1
	limit    float64 // in units
}

const everyMove = -1

func moveBudgets(limits *constraints.Limits) []moveBudget {
	p := limits.Problem
	var budgets []moveBudget
	if limits.Rules.MaxMoves != model.Unlimited {
		budgets = append(budgets, moveBudget{resource: everyMove, limit: float64(limits.Rules.MaxMoves)})
	}
	for r, limit := range limits.MaxMoved {
		if limit == model.NoLimit {
			continue
		}
		total := 1.0
		for s := range p.Shards {
			total += float64(p.Demand.Row(s)[r])
		}
		unit := total / float64(max(1, len(p.Shards)))
		budgets = append(budgets, moveBudget{resource: r, unit: unit, limit: float64(limit) / unit})
	}
	return budgets
}

// use returns how much of the budget a move of shard s takes.
func (b *moveBudget) use(p *model.Problem, s model.ShardID) float64 {
	if b.resource == everyMove {
		return 1
	}
	return float64(p.Demand.Row(int(s))[b.resource]) / b.unit
}

// toll returns what a move of shard s pays.
func (p *pool) toll(tolls []float64, s model.ShardID) (sum float64) {
	for b, toll := range tolls {
		sum += toll * p.budgets[b].use(p.Problem, s)
	}
	return sum
}

// addSharedRows adds a row for each budget and then for each quota, cut to a share of the pool.
// unit is a typical price.
func (p *pool) addSharedRows(m *master, tolls, refunds []float64, unit, share float64) {
	for b, budget := range p.budgets {
		limit, typical := share*budget.limit, share*min(budget.limit, float64(p.shards))
		m.addRow(row{high: math.Inf(1), centre: tolls[b], gain: unit / (1 + typical), surplus: -limit})
	}
	for q, owed := range p.quotas {
		count := share * float64(owed.count)
		m.addRow(row{low: math.Inf(-1), high: math.Inf(1), centre: refunds[q], gain: quotaGain * unit / (1 + count), surplus: -count})
	}
}

// addUse adds a share of a move of shard s to the budgets' rows, of which first is the first.
func (p *pool) addUse(m *master, first int, s model.ShardID, share float64) {
	for b := range p.budgets {
		m.add(int32(first+b), share*p.budgets[b].use(p.Problem, s))
	}
}

// conclude turns the least cost of all machines and shards into a bound. It pays the tolls back,
// and takes off the most that floating-point error can have added, if magnitude is the sum of the
// absolute values of the terms.
func (p *pool) conclude(cost float64, tolls []float64, magnitude float64) float64 {
	const perOperation, withinTerm = 0x1p-52, 4096
	const mostMagnitude = 1e30 // far from unreachable and from overflow
	for b, budget := range p.budgets {
		cost -= tolls[b] * budget.limit
		magnitude += tolls[b] * (budget.limit + float64(len(p.Problem.Shards)))
	}
	if cost -= perOperation * float64(p.weight()+withinTerm) * magnitude; cost > 0 && magnitude < mostMagnitude {
		return cost
	}
	return 0 // NaN too
}
