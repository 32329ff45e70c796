package state

import (
	"math"
	"testing"

	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestTheCostOfLossesFollowsEveryEdit(t *testing.T) {
	changes := 0
	for seed := range uint64(200) {
		c := newMutator(seed, testcluster.All&^testcluster.LoadedBorrowed)
		st, e := c.st, c.edit
		for r := range st.Problem.Resources {
			st.Problem.Resources[r].Failover = true
		}
		c.options.Survive = []string{model.LoseMachine, model.LoseZone}[seed%2]
		start := st.Plan()
		st.CountLosses(c.options.Survive)
		for step := range 40 {
			if step == 30 {
				st.Load(&start)
			}
			want, losses := st.Score().Cost, st.costOfLosses()
			c.mutate()
			if e.End(e.Evaluate() && c.rng.IntN(3) > 0) {
				want += e.Change.Cost
			}
			kept, plan := st.Score().Cost, st.Plan()
			st.RankMachines()
			if recounted := st.Limits.CostOf(&c.options, &plan) + failure.NewTable(st.Limits, c.options.Survive, st.Cost, plan.Placement(st.Problem)).Cost(); math.Abs(kept-want) > 1e-6 || math.Abs(st.Score().Cost-recounted) > 1e-6 {
				t.Fatalf("seed %d: predicted %v and kept %v; ranked %v and recounted %v", seed, want, kept, st.Score().Cost, recounted)
			}
			if st.costOfLosses() != losses {
				changes++
			}
		}
	}
	if changes < 300 {
		t.Fatalf("only %d edits changed the cost of the losses", changes)
	}
}
