package state

import (
	"math"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
)

func TestCostEqualsThePlainSum(t *testing.T) {
	for seed := range uint64(300) {
		c := newMutator(seed, testcluster.All&^testcluster.LoadedBorrowed)
		for range 60 {
			c.mutate()
			c.edit.End(c.edit.Evaluate())
		}
		p, plan, options := c.st.Problem, c.st.Plan(), c.options
		options.Pure, options.RepairOnly = seed%5 == 0, seed%5 == 1
		for g, s := 0, 0; s < len(p.Shards); s++ { // a window counts a copy as sent by the primary
			p.Shards[s].Primary, g = int(p.Shards[s].Group) > g, max(g, int(p.Shards[s].Group))
		}
		st := New(constraints.NewLimits(p, options.PlanningRules()), &options, plan.Returned)
		st.Load(&plan)
		got, want := st.Score().Cost, st.Limits.CostOf(&options, &plan)
		if math.Abs(got-want) > 1e-6 {
			t.Fatalf("seed %d: the state costs %v, but the plain sum is %v", seed, got, want)
		}
		if imbalance := st.Measure.ImbalanceAfter(&plan); options.Pure && want != imbalance {
			t.Fatalf("seed %d: a pure plan costs %v, but its imbalance is %v", seed, want, imbalance)
		}
	}
}
