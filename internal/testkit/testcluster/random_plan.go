package testcluster

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// RandomPlan draws moves for a small problem, and keeps each with which Verify accepts the plan.
// It returns the borrowed machines, so it is valid only if the empty plan is.
func RandomPlan(seed uint64, p *model.Problem, rules model.Rules) *model.Plan {
	rng := rand.New(rand.NewPCG(seed, 3))
	plan := &model.Plan{Returned: p.Borrowed()}
	for range rules.Waves {
		at, last := plan.Placement(p), len(plan.Waves)
		plan.Waves = append(plan.Waves, nil)
		for range 3 * len(p.Shards) {
			s, before := model.ShardID(rng.IntN(len(p.Shards))), plan.Waves[last]
			plan.Waves[last] = append(plan.Waves[last], model.Move{Shard: s, From: at[s], To: model.MachineID(rng.IntN(len(p.Machines)))})
			if _, err := constraints.Verify(p, rules, plan); err != nil {
				plan.Waves[last] = before
			}
		}
		slices.SortFunc(plan.Waves[last], func(a, b model.Move) int { return cmp.Compare(a.Shard, b.Shard) })
		if len(plan.Waves[last]) == 0 {
			plan.Waves = plan.Waves[:last]
		}
	}
	return plan
}
