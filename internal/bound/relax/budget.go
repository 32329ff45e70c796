package relax

import (
	"math"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/bundle"
	"github.com/sra/sra/model"
)

// moveBudget limits the number of moves, or the amount of a resource that they carry. A relaxation
// replaces it with a shadow price on each unit used, and subtracts the price of the whole budget.
type moveBudget struct {
	resource int     // or everyMove
	unit     float64 // the amount that counts as 1, so that a typical move uses about 1
	limit    float64 // in units
}

const (
	everyMove  = -1
	quotaScale = 4 // how much faster a quota's price moves than a budget's
)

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

// BudgetPrice returns the shadow price of a move of shard s.
func (p *Pool) BudgetPrice(budgetPrices []float64, s model.ShardID) (sum float64) {
	for b, price := range budgetPrices {
		sum += price * p.Budgets[b].use(p.Problem, s)
	}
	return sum
}

// AddSharedRows adds a row for each budget and then for each quota, cut to a share of the pool.
// unit is a typical price.
func (p *Pool) AddSharedRows(m *bundle.Master, budgetPrices, quotaPrices []float64, unit, share float64) {
	for b, budget := range p.Budgets {
		limit, typical := share*budget.limit, share*min(budget.limit, float64(p.Shards))
		m.AddRow(bundle.Row{High: math.Inf(1), Centre: budgetPrices[b], Scale: unit / (1 + typical), Residual: -limit})
	}
	for q, owed := range p.Quotas {
		count := share * float64(owed.Count)
		m.AddRow(bundle.Row{Low: math.Inf(-1), High: math.Inf(1), Centre: quotaPrices[q], Scale: quotaScale * unit / (1 + count), Residual: -count})
	}
}

// AddUse adds a share of a move of shard s to the budgets' rows, of which first is the first.
func (p *Pool) AddUse(m *bundle.Master, first int, s model.ShardID, share float64) {
	for b := range p.Budgets {
		m.Add(int32(first+b), share*p.Budgets[b].use(p.Problem, s))
	}
}

// Conclude turns the least cost of all machines and shards into a bound. It subtracts the price of the budgets,
// and takes off the most that floating-point error can have added, if magnitude is the sum of the
// absolute values of the terms.
func (p *Pool) Conclude(cost float64, budgetPrices []float64, magnitude float64) float64 {
	const perOperation, withinTerm = 0x1p-52, 4096
	const mostMagnitude = 1e30 // far from unreachable and from overflow
	for b, budget := range p.Budgets {
		cost -= budgetPrices[b] * budget.limit
		magnitude += budgetPrices[b] * (budget.limit + float64(len(p.Problem.Shards)))
	}
	cost -= perOperation * float64(p.Weight()+withinTerm) * magnitude
	if cost > 0 && magnitude < mostMagnitude {
		return cost
	}
	return 0 // NaN too
}
