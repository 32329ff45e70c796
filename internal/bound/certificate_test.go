package bound_test

import (
	"context"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func tinyCase(seed uint64) (*model.Problem, *model.Options, *constraints.Limits) {
	size, options := testcluster.Tiny, model.DefaultOptions()
	size.Resources = 1 + int(seed%4)
	p, rules := testcluster.Case(seed, size, 1+int(seed%3), testcluster.All)
	options.Rules, options.Threads, options.Effort = rules, 1, 0.3
	options.RepairOnly, options.MinGain = seed%7 == 0, []float64{0.5, 0.5, 0, 0.1, 3}[seed%5]
	return p, &options, constraints.NewLimits(p, options.PlanningRules())
}

func TestCostIsNeverAboveAnExhaustiveSearch(t *testing.T) {
	solvable, shares := 0, 0.0
	for seed := range uint64(*cases) {
		p, options, limits := tinyCase(seed)
		// No route to a placement costs less than the direct moves.
		optimum := testcluster.Least(limits, func(direct *model.Plan, left *model.Severity) float64 {
			if !left.None() {
				return math.Inf(1)
			}
			return limits.CostOf(options, direct)
		})
		got := bound.Certify(t.Context(), p, options).Cost
		if !(got >= 0) || math.IsInf(got, 0) || got > optimum {
			t.Errorf("seed %d: the bound is %v, and a plan costs %v", seed, got, optimum)
		}
		if optimum > 0 && !math.IsInf(optimum, 0) {
			solvable, shares = solvable+1, shares+got/optimum
		}
	}
	t.Logf("%d solvable cases, with bounds at %.3f of their optima", solvable, shares/float64(solvable))
	if solvable < *cases/3 || shares < 0.5*float64(solvable) {
		t.Error("that is too weak a test")
	}
}

func TestPeakIsNeverAboveAnExhaustiveSearch(t *testing.T) {
	met := 0
	for seed := range uint64(*cases) {
		p, _, limits := tinyCase(seed)
		pool, r := model.PoolID(int(seed/4)%len(p.Pools)), int(seed/8)%len(p.Resources)
		optimum := testcluster.Least(limits, func(direct *model.Plan, left *model.Severity) (highest float64) {
			if !peak.Holds(left) {
				return math.Inf(1)
			}
			loads := p.Loads(direct.Placement(p))
			for m := range model.MachineID(len(p.Machines)) {
				if p.Machines[m].Pool == pool {
					highest = max(highest, limits.Measure.Utilization(m, r, loads.Row(int(m))[r]))
				}
			}
			return highest
		})
		if got := peak.Bounds(t.Context(), relax.Split(limits))[pool][r]; !(got.Percent <= optimum) {
			t.Errorf("seed %d: got %+v, but a plan reaches %v", seed, got, optimum)
		} else if got.Percent > optimum-1e-3 {
			met++
		}
	}
	t.Logf("%d bounds met their optimum", met)
	if met < *cases/4 {
		t.Error("that is too weak a test")
	}
}

func TestPeakAndItsReason(t *testing.T) {
	const four = "A{10,10,10,10} B{}"
	for _, c := range []struct {
		cluster string
		change  func(*model.Rules)
		want    float64
		reason  string
	}{
		{four, nil, 20, "the mean"},
		{four + " X[borrowed]{}", nil, 20, "the mean"},
		{"A{30 pinned,30 pinned,5} B{}", nil, 60, `pinned to A`},
		{"A{70,5} B{10} C{5}", nil, 70, "takes any machine"},
		{"A{30,30,30} B{}", nil, 60, "3 largest shards"},
		{"A[zone=a]{20 group=f,20 group=g} B[zone=b]{20 group=f} C[zone=b]{20 group=g}", nil, 40, "zone a"},
		{"A{10,10,10,10,10,10} B{} C[cordon]{}", nil, 30, "cordons"},
		{"A{45,45} B{20,20,20} C{20,20,20}", func(r *model.Rules) { r.Waves = 1 }, 90, "in one wave"},
		{four, func(r *model.Rules) { r.MaxMoves = 1 }, 30, "budget"},
		{four, func(r *model.Rules) { r.MaxMoved = map[string]float64{"disk": 10} }, 30, "budget"},
		{"A{120} B{}", nil, 120, "takes any machine"},
	} {
		rules := model.DefaultOptions().Rules
		if c.change != nil {
			c.change(&rules)
		}
		got := peak.Bounds(t.Context(), relax.Split(constraints.NewLimits(testcluster.Parse(c.cluster), rules)))[0][0]
		if got.Percent > c.want || got.Percent < c.want-1e-5 || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: got %+v, want %v for %q", c.cluster, got, c.want, c.reason)
		}
	}
}

func TestCostMeetsThePriceOfTheMovesNeeded(t *testing.T) {
	for cluster, moves := range map[string]float64{"A{10,10,10,10} B{}": 2, "A{10} B{10} D[drain]{10,10}": 2, "A{10,10} B{10,10}": 0} {
		p, options := testcluster.Parse(cluster), model.DefaultOptions()
		p.Resources[0].Tolerance = 1e-9 // or parts of shards would come within it for less
		want := moves * model.NewCost(model.NewMeasure(p), &options).MeanPrice()
		if got := bound.Certify(t.Context(), p, &options).Cost; got > want || got < 0.99*want {
			t.Errorf("%s: got %v, want %v", cluster, got, want)
		}
	}
}

func TestCertificateIsTheSameForAnyThreads(t *testing.T) {
	for _, p := range []*model.Problem{generate(t, "c8", 400), testcluster.Random(1, testcluster.Size{Leaves: 120, Shards: 9000, Resources: 3}, testcluster.Paper)} {
		options := model.DefaultOptions()
		options.Threads = 1
		one := bound.Certify(t.Context(), p, &options)
		options.Threads = 3
		if several := bound.Certify(t.Context(), p, &options); !reflect.DeepEqual(one, several) || one.Cost <= 0 {
			t.Errorf("one thread gives %v, three give %v", one, several)
		}
	}
}

func TestInterruptedCertificateProvesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	options := model.DefaultOptions()
	options.Effort = 1e9
	got := bound.Certify(ctx, generate(t, "c8", 100), &options)
	if got.Cost != 0 || got.Imbalance != 0 || slices.ContainsFunc(slices.Concat(got.Peaks...), func(b peak.Bound) bool { return b.Percent != 0 }) {
		t.Errorf("got %+v", got)
	}
}
