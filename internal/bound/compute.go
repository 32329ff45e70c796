package bound

import (
	"context"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Result is a proven lower bound.
type Result struct {
	// Value is an imbalance that no plan beats if it obeys the rules and ends with no violation.
	Value float64
}

// Compute returns a lower bound on the imbalance. The problem and the rules must be valid.
// When ctx ends, it returns the best bound so far.
func Compute(_ context.Context, p *model.Problem, rules model.Rules, _ Budget) Result {
	limits := constraints.NewLimits(p, rules)
	pinned := model.NewMatrix(len(p.Machines), len(p.Resources))
	for s := range p.Shards {
		if shard := &p.Shards[s]; shard.Pinned && shard.Home != model.Unassigned {
			pinned.Add(int(shard.Home), p.Demand.Row(s))
		}
	}
	var result Result
	for m := range p.Machines {
		for r, load := range pinned.Row(m) {
			if load > 0 && p.Machines[m].State != model.Drain {
				result.Value += p.Resources[r].Weight * max(0, limits.Measure.Deviation(model.MachineID(m), r, load))
			}
		}
	}
	result.Value *= 1 - 1e-9
	return result
}
