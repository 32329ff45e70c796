package sra_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

// mirrored returns machines at 60% CPU, each of which shares all its ten groups with one other.
func mirrored(machines int) *model.Problem {
	var text strings.Builder
	for m := range machines {
		var shards []string
		for g := range 10 {
			shards = append(shards, fmt.Sprintf("4/6 group=g%d_%d", m/2, g))
		}
		fmt.Fprintf(&text, "M%d_{%s} ", m, strings.Join(shards, ", "))
	}
	p := testcluster.Parse(text.String())
	p.Resources[1].Failover = true
	return p
}

func surviving(kind string, effort float64) model.Options {
	options := quick(model.DefaultOptions().Rules, effort)
	options.Survive = kind
	return options
}

func worstLoss(replay *constraints.Replay, kind string) failure.Worst {
	outcomes, _ := failure.Assess(context.Background(), replay.Limits, replay.Placement, failure.Each(replay.Limits, kind), false)
	return failure.WorstOf(outcomes)
}

func TestSurvivingPlansVerifyAndCostNoMoreThanNone(t *testing.T) {
	mixed := int64(0)
	for seed := range uint64(80) {
		size := []testcluster.Size{testcluster.Small, {Leaves: 40, Borrowed: 3, Shards: 160, Resources: 2}}[seed%2]
		p, rules := testcluster.Case(seed, size, 4, testcluster.All)
		testcluster.FailOver(seed, p)
		options := surviving([]string{model.LoseMachine, model.LoseHost, model.LoseZone}[int(seed)%min(3, 1+len(p.Zones))], 0.02)
		options.Rules, options.RepairOnly = rules, seed%7 == 0
		solution, replay := solve(t, seed, p, options)
		none := &model.Plan{Returned: p.Borrowed()}
		empty, err := constraints.Verify(p, rules, none)
		if err != nil {
			continue
		}
		limits := constraints.NewLimits(p, options.PlanningRules())
		cost := func(plan *model.Plan) float64 {
			return limits.CostOf(&options, plan) + failure.NewTable(limits, options.Survive, model.NewCost(limits.Measure, &options), plan.Placement(p)).Cost()
		}
		if order := replay.SeverityAfter.Compare(&empty.SeverityAfter); order > 0 || order == 0 && cost(&solution.Plan) > 1.01*cost(none) {
			t.Fatalf("seed %d: the plan is worse than none", seed)
		}
		for _, count := range solution.Operators {
			if count.Name == "spread failover" {
				mixed += count.Gains
			}
		}
	}
	if mixed < 200 {
		t.Errorf("only %d moves were made for a loss", mixed)
	}
}

// With 140 machines there are several blocks, and each machine can share its groups with ten others.
func TestSurviveMixesManyPairsOnAnyThreads(t *testing.T) {
	p, options := mirrored(140), surviving(model.LoseMachine, 0.3)
	p.Demand.Row(0)[1] += 20 // so that the trades have work too
	options.Threads = 1
	one, replay := solve(t, 1, p, options)
	options.Threads = 3
	if three, _ := solve(t, 1, p, options); !reflect.DeepEqual(one.Plan, three.Plan) {
		t.Error("the plan depends on the threads")
	}
	if peak := worstLoss(replay, model.LoseMachine).Hottest[1].Percent; peak > 85 {
		t.Errorf("a loss leaves a survivor at %v%%", peak)
	}
}

// Disks at 80% have room for one arrival in a wave, and the best mix takes four.
func TestSurviveOpensTheWavesThatItNeeds(t *testing.T) {
	p := mirrored(6)
	for s := range p.Shards {
		p.Demand.Row(s)[0] *= 2
	}
	_, replay := solve(t, 1, p, surviving(model.LoseMachine, 0.5))
	if peak := worstLoss(replay, model.LoseMachine).Hottest[1].Percent; peak > 78.01 {
		t.Errorf("a loss leaves a survivor at %v%%", peak)
	}
}

// Twelve moves can part each machine from its twin in four groups of ten, and no more.
func TestSurviveSpendsABudgetEvenly(t *testing.T) {
	options := surviving(model.LoseMachine, 0.5)
	options.MaxMoves = 12
	_, replay := solve(t, 1, mirrored(6), options)
	if peak := worstLoss(replay, model.LoseMachine).Hottest[1].Percent; peak > 96.01 {
		t.Errorf("a loss leaves a survivor at %v%%, want 96%%", peak)
	}
}

// The rules allow both copies in a zone. No survivor would take their load, but the groups would be gone.
func TestSurviveKeepsACopyOutsideEachZone(t *testing.T) {
	for _, failover := range []bool{false, true} {
		p := testcluster.Parse(`A[zone=a]{10/20 group=x max_per_zone=2} B[zone=a]{10/20 group=x max_per_zone=2}
			C[zone=b]{10/20 group=y max_per_zone=2} D[zone=b]{10/20 group=y max_per_zone=2}`)
		p.Resources[1].Failover = failover
		solution, replay := solve(t, 1, p, surviving(model.LoseZone, 0.1))
		if worst := worstLoss(replay, model.LoseZone); worst.GroupsLost > 0 || solution.Plan.Moves() != 2 {
			t.Errorf("%d groups are lost after %s", worst.GroupsLost, testcluster.FormatPlan(p, &solution.Plan))
		}
	}
}

// By balance alone, the empty plan is better than the one of the checkpoint.
func TestSurviveKeepsItsGainThroughAnInterruptAndAResume(t *testing.T) {
	p, options := mirrored(6), surviving(model.LoseMachine, 0.2)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var checkpoint model.Checkpoint
	options.Observe = func(progress model.Progress) {
		if progress.Done > 0.9 {
			checkpoint = progress.Checkpoint()
			cancel()
		}
	}
	for _, step := range []string{"interrupted", "resumed"} {
		solution, err := sra.Solve(ctx, p, options)
		if err != nil {
			t.Fatal(err)
		}
		replay, err := constraints.Verify(p, options.Rules, &solution.Plan)
		if err != nil || solution.Stopped != model.StopInterrupted || worstLoss(replay, model.LoseMachine).Hottest[1].Percent > 78.01 {
			t.Fatalf("%s: %v, %s: %s", step, err, solution.Stopped, testcluster.FormatPlan(p, &solution.Plan))
		}
		options.Resume, options.Observe = &checkpoint, nil
	}
}
