package bound_test

import (
	"testing"

	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/testcluster"
)

func TestNeverAboveAnExhaustiveSearch(t *testing.T) {
	solvable, sum, optima := 0, 0.0, 0.0
	for seed := range uint64(600) {
		size := testcluster.Tiny
		size.Resources = 1 + int(seed%4)
		p, rules := testcluster.Case(seed, size, 1+int(seed%3/2), testcluster.All)
		optimum := testcluster.Exhaustive(p, rules)
		got := bound.Compute(t.Context(), p, rules, bound.Budget{Effort: 1, Threads: 1})
		if !(got.Value >= 0) {
			t.Fatalf("seed %d: the bound is %v", seed, got.Value)
		}
		if optimum == nil || !optimum.Severity.None() {
			continue
		}
		if got.Infeasible || got.Value > optimum.Imbalance {
			t.Errorf("seed %d: got %+v, but a plan reaches %v", seed, got, optimum.Imbalance)
		}
		solvable, sum, optima = solvable+1, sum+got.Value, optima+optimum.Imbalance
	}
	t.Logf("%d solvable cases, bounds at %.3f of their optima", solvable, sum/optima)
	if solvable < 200 || sum < 0.6*optima {
		t.Errorf("%d solvable cases with bounds at %.2f of their optima are too weak a test", solvable, sum/optima)
	}
}
