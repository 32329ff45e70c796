package testcluster

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

func TestSoundStartsBreakNoRule(t *testing.T) {
	for seed := range uint64(1000) {
		p, rules := Case(seed, []Size{Tiny, Small}[seed%2], 3, Sound)
		replay, err := constraints.Verify(p, rules, &model.Plan{Returned: p.Borrowed()})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if len(replay.ViolationsBefore) > 0 {
			t.Fatalf("seed %d: %v", seed, replay.ViolationsBefore)
		}
	}
}

func TestBrokenStartsBreakEveryRule(t *testing.T) {
	seen := map[constraints.Rule]bool{}
	for seed := range uint64(100) {
		p, rules := Case(seed, Small, 1, All)
		if again, _ := Case(seed, Small, 1, All); !reflect.DeepEqual(p, again) {
			t.Fatalf("seed %d gave two problems", seed)
		}
		violations, _ := constraints.Violations(constraints.NewLimits(p, rules), p.Homes(), p.Kept(p.Borrowed()))
		for _, v := range violations {
			seen[v.Rule] = true
		}
	}
	if len(seen) < 11 {
		t.Errorf("only these rules were broken: %v", seen)
	}
}

func TestExhaustiveOnKnownCases(t *testing.T) {
	const full = "A{45/40,45/40} B{45/10,45/10} C{45/25,45/25}"
	for _, c := range []struct {
		cluster              string
		waves                int
		undrained, imbalance float64
	}{
		{full, 1, 0, 60},
		{full + " X[borrowed]{} Y[borrowed]{}", 1, 0, 0},
		{full + " X[borrowed]{}", 2, 0, 0},
		{"A{70} B{10,10} C{10}", 1, 0, 220.0 / 3},
		{"A{40,30} B{60} C{60} D[drain]{50}", 2, 0, 40},
		{"A{40,30} B{60} C{60} D[drain]{50}", 1, 1, 50},
	} {
		rules := model.DefaultOptions().Rules
		rules.Waves = c.waves
		got := Exhaustive(Parse(c.cluster), rules)
		if got.Severity != (model.Severity{model.RankUndrained: c.undrained}) || math.Abs(got.Imbalance-c.imbalance) > 1e-9 {
			t.Errorf("%s in %d waves: got %+v", c.cluster, c.waves, got)
		}
	}
}

// Exhaustive skips the plans that its own quick check refuses. This tries every one with Verify.
func TestExhaustiveMatchesVerifyingEveryPlan(t *testing.T) {
	for seed := range uint64(150) {
		size, waves := Size{Leaves: 3, Borrowed: 1, Shards: 4, Resources: 2}, 1
		if seed%3 == 0 {
			size, waves = Size{Leaves: 2, Borrowed: 1, Shards: 3, Resources: 2}, 2
		}
		p, rules := Case(seed, size, 1, All)
		rules.Waves = waves
		got, want := Exhaustive(p, rules), verifyEveryPlan(p, rules)
		if (got == nil) != (want == nil) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
		if got != nil && (got.Severity.Compare(&want.Severity) != 0 || got.Imbalance != want.Imbalance || got.LeastImbalance != want.LeastImbalance) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
	}
}

func verifyEveryPlan(p *model.Problem, rules model.Rules) *Optimum {
	var best *Optimum
	least := math.Inf(1)
	for _, plan := range everyPlan(p, rules.Waves) {
		for m := range model.MachineID(len(p.Machines)) {
			plan.Returned = []model.MachineID{m}
			replay, err := constraints.Verify(p, rules, &plan)
			if err != nil {
				continue
			}
			found := Optimum{Severity: replay.SeverityAfter, Imbalance: replay.Limits.Measure.ImbalanceAfter(&plan)}
			least = min(least, found.Imbalance)
			if best == nil || found.Severity.Compare(&best.Severity) < 0 || (found.Severity.Compare(&best.Severity) == 0 && found.Imbalance < best.Imbalance) {
				best = &found
			}
			best.LeastImbalance = least
		}
	}
	return best
}

func everyPlan(p *model.Problem, waves int) []model.Plan {
	if waves == 0 {
		return []model.Plan{{}}
	}
	var plans []model.Plan
	for _, earlier := range everyPlan(p, waves-1) {
		choices := [][]model.Move{nil}
		for s, from := range earlier.Placement(p) {
			for _, wave := range choices {
				for to := range model.MachineID(len(p.Machines)) {
					if to != from {
						choices = append(choices, append(slices.Clone(wave), model.Move{Shard: model.ShardID(s), From: from, To: to}))
					}
				}
			}
		}
		for _, wave := range choices {
			plans = append(plans, model.Plan{Waves: append(slices.Clone(earlier.Waves), wave)})
		}
	}
	return plans
}

func BenchmarkExhaustive(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		Exhaustive(Case(seed, Size{Leaves: 3, Borrowed: 1, Shards: 6, Resources: 2}, 2, All))
	}
}
