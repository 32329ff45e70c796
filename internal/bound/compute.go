package bound

import (
	"context"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/lagrange"
	"github.com/sra/sra/internal/bound/lp"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/model"
)

// Result is a proven lower bound.
type Result struct {
	// Value is an imbalance that no plan beats if it obeys the rules and ends with no violation.
	// It says nothing about a plan that leaves one.
	Value float64
	// Infeasible says that every plan was proven to leave a violation. Value is then 0.
	Infeasible bool
}

// Compute returns a lower bound on the imbalance. The problem and the rules must be valid.
// When ctx ends, it returns the best bound so far.
func Compute(ctx context.Context, p *model.Problem, rules model.Rules, budget Budget) Result {
	return minimum(ctx, relax.Split(constraints.NewLimits(p, rules)), budget)
}

// minimum bounds the objective of the pools, which share the budget by their size.
func minimum(ctx context.Context, pools []relax.Pool, budget Budget) Result {
	job := budget.start(ctx, pools[0].Problem)
	weightLeft := 0
	for n := range pools {
		weightLeft += pools[n].Weight()
	}
	var result Result
	for n := range pools {
		pool := &pools[n]
		value := poolBound(pool, job.Stage(float64(pool.Weight())/float64(weightLeft)))
		if value > pool.Worst {
			return Result{Infeasible: true}
		}
		result.Value += value
		weightLeft -= pool.Weight()
	}
	return result
}

// poolBound returns the better of the two relaxations. The linear one runs only where the budget
// pays for enough of its rounds. It gets most of the budget where planes leave resources out.
func poolBound(p *relax.Pool, stage pace.Stage) float64 {
	if len(p.Machines) == 0 {
		return 0
	}
	linear, share, leastRounds := 0.0, 0.25, 150.0
	if planes := lagrange.Planes(p.Problem); planes > 1 && p.Priced() {
		share, leastRounds = 0.85, 6
	} else if planes > 1 {
		share, leastRounds = 1-1/float64(planes), 8
	}
	if part := stage.Rest(share); part.Left() > lp.Work(p, leastRounds) {
		linear = lp.Bound(p, part)
	}
	return max(linear, lagrange.Bound(p, stage))
}
