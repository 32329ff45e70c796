package relax

import (
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// A cost that is not convex would fail this, and make the bound wrong.
func TestCurvesLieJustBelowTheCost(t *testing.T) {
	for seed := range uint64(100) {
		options := model.DefaultOptions()
		p, rules := testcluster.Case(seed, testcluster.Small, 2, testcluster.All)
		options.Rules, options.RepairOnly = rules, seed%4 == 0
		limits := constraints.NewLimits(p, options.PlanningRules())
		pools, cost := Split(limits), model.NewCost(limits.Measure, &options)
		SetCost(pools, cost)
		for m := range model.MachineID(len(p.Machines)) {
			for r, target := range limits.Measure.Target(p.Machines[m].Pool) {
				for deviation := -target; deviation < 150; deviation += 0.37 {
					got, want := p.Resources[r].Weight*pools[0].Curve(m, r).At(deviation), limits.CostAtEnd(cost, m, r, deviation)
					if got > want+1e-9*(1+want) || target+deviation < 100 && got < 0.85*want-0.2 {
						t.Fatalf("seed %d: at %v the curve is %v, and the cost %v", seed, deviation, got, want)
					}
				}
			}
		}
	}
}
