package planner

import (
	"slices"
	"testing"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

var midSized = testcluster.Size{Leaves: 16, Shards: 400, Resources: 2}

func solve(t *testing.T, request Request) *Result {
	t.Helper()
	request.Bare = true
	outcome, err := request.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// common counts the moves of one plan that another has too, in whichever wave.
func common(plan, other *model.Plan) (count int) {
	others := slices.Concat(other.Waves...)
	for _, move := range slices.Concat(plan.Waves...) {
		if slices.Contains(others, move) {
			count++
		}
	}
	return count
}

func TestAnAdjustedPlanKeepsWhatItCan(t *testing.T) {
	const features = testcluster.Sound&^testcluster.Budgets | testcluster.Drains
	others, kept := 0, 0
	for seed := range uint64(24) {
		size := midSized
		size.Borrowed = int(seed % 2)
		request := Request{Problem: testcluster.Random(seed, size, features.Some(seed)), Options: quickOptions()}
		request.Options.Effort, request.Options.Bandwidth.PerSecond = 0.2, 1
		first := solve(t, request)
		moves := first.Plan.Moves()
		if moves < 4 {
			continue
		}
		request.From = &first.Plan
		if again := solve(t, request); common(&first.Plan, &again.Plan) != moves {
			t.Errorf("seed %d: with nothing changed, %d of %d moves stay", seed, common(&first.Plan, &again.Plan), moves)
		}

		tighter := request
		tighter.Options.MaxMoves, tighter.Options.Window = moves/2, time.Duration(min(1e9, 1+first.Schedule.Duration/2)*float64(time.Second))
		if half := solve(t, tighter); half.Plan.Moves() > moves/2 || half.Schedule.Duration > tighter.Options.Window.Seconds() {
			t.Errorf("seed %d: %d moves in %v s, for %+v", seed, half.Plan.Moves(), half.Schedule.Duration, tighter.Options)
		}

		vetoed := first.Plan.Waves[0][int(seed)%len(first.Plan.Waves[0])].Shard
		request.Problem.Shards[vetoed].Pinned = true
		second := solve(t, request)
		others, kept = others+moves-1, kept+common(&first.Plan, &second.Plan)
	}
	if others < 500 || float64(kept) < 0.95*float64(others) {
		t.Errorf("%d of the %d other moves stay", kept, others)
	}
}

// The budget has room for the earlier move or for the drain, and the drain comes first.
func TestARepairDisplacesEarlierMoves(t *testing.T) {
	p := testcluster.Parse("A{30,30} B{} C{20} D[drain]{10}")
	request := Request{Problem: p, Options: quickOptions(), From: testcluster.Plan(p, "A1>B")}
	request.Options.MaxMoves = 1
	if outcome := solve(t, request); len(outcome.Metrics.Violations) > 0 {
		t.Errorf("got %s", testcluster.FormatPlan(p, &outcome.Plan))
	}
}

// Whatever it is given, and whatever the rules, what salvage keeps is safe. It keeps all of a safe plan
// whose resources are transient, since a wave then needs no departure to make its room.
func TestSalvagedMovesAreSafe(t *testing.T) {
	const features = testcluster.All &^ (testcluster.CountRanges | testcluster.LoadedBorrowed)
	given, kept := 0, 0
	for seed := range uint64(300) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 6, Shards: 30, Resources: 2}, 3, features)
		plan := testcluster.RandomPlan(seed, p, rules)
		limits := constraints.NewLimits(p, rules)
		allTransient := !slices.ContainsFunc(p.Resources, func(r model.Resource) bool { return !r.Transient })
		if whole := (model.Plan{Waves: salvage(limits, plan.Waves)}); allTransient && whole.Moves() != plan.Moves() {
			t.Errorf("seed %d: %d of %d safe moves are kept", seed, whole.Moves(), plan.Moves())
		}

		slices.Reverse(plan.Waves)
		rules.Margin = true
		rest := model.Plan{Waves: salvage(constraints.NewLimits(p, rules), plan.Waves)}
		if _, err := constraints.Verify(p, rules, &rest); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		given, kept = given+plan.Moves(), kept+rest.Moves()
	}
	if kept == given || kept < given/3 {
		t.Errorf("%d of %d moves are kept", kept, given)
	}
}

// The window has time for one copy to C. The earlier move cools the hotter machine, but the other parts two replicas.
func TestAWindowCostsAnAdjustedPlanNoRepair(t *testing.T) {
	p := testcluster.Parse("A{60 pinned, 20} B{20 group=g, 20 group=g} C{}")
	p.Machines[0].State = model.Cordon
	request := Request{Problem: p, Options: quickOptions(), From: testcluster.Plan(p, "A2>C B1>C")}
	request.Options.Bandwidth.PerSecond, request.Options.Window = 1, 30*time.Second
	if outcome := solve(t, request); len(outcome.Metrics.Violations) > 0 {
		t.Errorf("got %s", testcluster.FormatPlan(p, &outcome.Plan))
	}
}

// Since the plan was made, the load has shifted to B. Its moves would take B from 60% to 85%.
func TestAnEarlierPlanThatWouldDoHarmIsDropped(t *testing.T) {
	p := testcluster.Parse("A{20 pinned, 15, 10} B{60 pinned}")
	request := Request{Problem: p, Options: quickOptions(), From: testcluster.Plan(p, "A2>B A3>B")}
	if outcome := solve(t, request); outcome.Plan.Moves() > 0 {
		t.Errorf("got %s", testcluster.FormatPlan(p, &outcome.Plan))
	}
}

// The earlier plan made room on B for A's shard. One wave allows only that first move, which takes the room
// on C. Without it, the shard can go straight to C.
func TestFewerWavesLeaveNoMachineTooFull(t *testing.T) {
	p := testcluster.Parse("A{70 pinned, 25} B{50 pinned, 30} C{50 pinned}")
	request := Request{Problem: p, Options: quickOptions(), From: testcluster.Plan(p, "B2>C; A2>B")}
	request.Options.Waves = 1
	if got := testcluster.FormatPlan(p, &solve(t, request).Plan); got != "A2>C" {
		t.Errorf("got %s", got)
	}
}
