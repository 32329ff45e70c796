package bound

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/sra/sra/constraints"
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
	meter := &meter{ctx: ctx, threads: cmp.Or(budget.Threads, runtime.GOMAXPROCS(0))}
	end := budget.steps(p)
	if budget.TimeLimit > 0 {
		meter.start, end = time.Now(), float64(budget.TimeLimit)
	}
	pools := splitPools(constraints.NewLimits(p, rules))
	weightLeft := 0
	for n := range pools {
		weightLeft += pools[n].weight()
	}
	var result Result
	for n := range pools {
		pool := &pools[n]
		value := poolBound(pool, meter, meter.share(end, float64(pool.weight())/float64(weightLeft)))
		if value > pool.worst {
			return Result{Infeasible: true}
		}
		result.Value += value
		weightLeft -= pool.weight()
	}
	return result
}

// weight returns the pool's claim on the budget.
func (p *pool) weight() int { return 1 + len(p.machines) + p.shards }

// poolBound returns the better of the two relaxations. The linear one runs only where the budget
// pays for enough of its rounds. It gets most of the budget where planes leave resources out.
func poolBound(p *pool, meter *meter, end float64) float64 {
	if len(p.machines) == 0 {
		return 0
	}
	linear, whole, all := 0.0, 0.0, planes(p.Problem)
	share, leastRounds := 0.25, 150.0
	if len(all) > 1 {
		share, leastRounds = 1-1/float64(len(all)), 8
	}
	if until := meter.share(end, share); meter.before(until - leastRounds*fluidPass(p)) {
		linear = fluidBound(p, meter, until)
	}
	for n, v := range all {
		whole += planeBound(p, v, meter, meter.share(end, 1/float64(len(all)-n)))
	}
	return max(linear, whole)
}
