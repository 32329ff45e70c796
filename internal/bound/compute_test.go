package bound_test

import (
	"context"
	"flag"
	"math"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

var cases = flag.Int("cases", 400, "random problems in each property test")

var oneWave = model.Rules{Waves: 1, Quota: model.QuotaCount, MaxMoves: model.Unlimited}

var quick = bound.Budget{Effort: 1, Threads: 1}

func TestNeverAboveAnExhaustiveSearch(t *testing.T) {
	solvable, sum, optima := 0, 0.0, 0.0
	for seed := range uint64(*cases) {
		size := testcluster.Tiny
		size.Resources = 1 + int(seed%4)
		p, rules := testcluster.Case(seed, size, 1+int(seed%3/2), testcluster.All)
		optimum, got := testcluster.Exhaustive(p, rules), bound.Compute(t.Context(), p, rules, quick)
		if !(got.Value >= 0) || math.IsInf(got.Value, 0) {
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
	t.Logf("%d solvable cases, with bounds at %.3f of their optima", solvable, sum/optima)
	if solvable < *cases/3 || sum < 0.65*optima {
		t.Error("that is too weak a test")
	}
}

func TestMeetsTheOptimum(t *testing.T) {
	const full = "A{45/40,45/40} B{45/10,45/10} C{45/25,45/25}"
	for _, c := range []struct {
		why, cluster string
		change       func(*model.Rules)
		want         float64
	}{
		{"a huge shard is 36.67 over, and the others lack as much", "A{70} B{10,10} C{10}", nil, 220.0 / 3},
		{"no machine has room for any shard", full, nil, 60},
		{"two spares free the two uneven machines", full + " X[borrowed]{} Y[borrowed]{}", nil, 0},
		{"unless they stay unused", full + " X[borrowed]{} Y[borrowed]{}", func(r *model.Rules) { r.NoExchange = true }, 60},
		{"pinned shards stay", "A{30 pinned,30 pinned} B{}", nil, 60},
		{"a cordoned machine stays empty", "A{30,30} B[cordon]{}", nil, 60},
		{"one move of the two needed", "A{10,10,10,10} B{}", func(r *model.Rules) { r.MaxMoves = 1 }, 20},
		{"half the data needed", "A{10,10,10,10} B{}", func(r *model.Rules) { r.MaxMoved = map[string]float64{"disk": 10} }, 20},
		{"a drained shard lands whole", "A{} B{} D[drain]{40}", nil, 40},
		{"each pool has its own target", "A[pool=a]{40} B[pool=a]{} C[pool=b]{20} D[pool=b]{}", nil, 60},
		{"no machine has the label", "A[labels=x]{30 requires=x,30 requires=x} B{}", nil, 60},
	} {
		rules := oneWave
		if c.change != nil {
			c.change(&rules)
		}
		got := bound.Compute(t.Context(), testcluster.Parse(c.cluster), rules, quick)
		if got.Value > c.want || got.Value < c.want-1e-6 {
			t.Errorf("%s: got %+v, want %v", c.why, got, c.want)
		}
	}
}

func TestProvesThatViolationsRemain(t *testing.T) {
	for _, cluster := range []string{"A{80} B{80} C[drain]{30}", "A{60,30,30,20} B{80} C{90}", "A{120 pinned} B{}"} {
		if got := bound.Compute(t.Context(), testcluster.Parse(cluster), oneWave, quick); got != (bound.Result{Infeasible: true}) {
			t.Errorf("%s: got %+v", cluster, got)
		}
	}
}

func TestAbsurdWeightsProveNothingFalse(t *testing.T) {
	for _, weight := range []float64{0, 1e-300, 1e25, 1e70, 1e308} {
		p := testcluster.Parse("A{30/10,30/10} B{} X[borrowed]{}")
		p.Resources[0].Weight, p.Resources[1].Weight = weight, weight
		if got := bound.Compute(t.Context(), p, oneWave, quick); got != (bound.Result{}) {
			t.Errorf("weight %v: got %+v, but one move evens the machines out", weight, got)
		}
	}
}

func generate(tb testing.TB, name string, machines int) *model.Problem {
	tb.Helper()
	p, err := datasets.Generate(datasets.Recipe{Name: name, Machines: machines, ExchangeablePercent: 5, Seed: 1})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func TestSameForAnyThreads(t *testing.T) {
	p, rules := generate(t, "c8", 400), oneWave
	one := bound.Compute(t.Context(), p, rules, quick)
	if several := bound.Compute(t.Context(), p, rules, bound.Budget{Effort: 1, Threads: 3}); one != several || one.Value <= 0 {
		t.Errorf("one thread gives %v, three give %v", one, several)
	}
}

func TestInterruptedGivesZero(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := bound.Compute(ctx, generate(t, "c8", 100), oneWave, bound.Budget{Effort: 1e9}); got != (bound.Result{}) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkCompute(b *testing.B) {
	for _, name := range []string{"c1", "c8"} {
		p, rules := generate(b, name, 1000), oneWave
		rules.NoExchange = true
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(bound.Compute(b.Context(), p, rules, quick).Value, "points")
			}
		})
	}
}
