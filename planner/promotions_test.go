package planner

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestPlansVerifyAndKeepOnePrimaryInEachGroup(t *testing.T) {
	closings := 0
	for seed := range uint64(60) {
		p, options := testcluster.WithRoles(seed, testcluster.Small, testcluster.All&^testcluster.LoadedBorrowed)
		solution, err := Solve(t.Context(), p, options)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		plan := &solution.Plan
		if _, err := constraints.Verify(p, options.PlanningRules(), plan); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for step := range len(plan.Promotions) + 1 {
			if q := p.Promoted(plan.Promotions[:step]); q.Validate() != nil || slices.ContainsFunc(q.Shards, func(s model.Shard) bool {
				return s.Group != model.NoGroup && q.Primaries()[s.Group] == model.NoShard
			}) {
				t.Fatalf("seed %d: after %d promotions, the primaries are %v: %v", seed, step, q.Primaries(), q.Validate())
			}
		}
		closings += len(plan.Promotions) - len(plan.PromotionsAfter(0))
	}
	if closings == 0 {
		t.Error("no plan promotes after its moves")
	}
}

// The machines are level but in pairs, so moves gain nothing until one is lost.
func TestMovesThatHelpToSurviveALossAreKept(t *testing.T) {
	var cluster strings.Builder
	for m := range 4 {
		fmt.Fprintf(&cluster, "M%d_{", m)
		for g := range 4 {
			fmt.Fprintf(&cluster, "5/2 group=g%d_%d role=0/20 %s,", m/2, g, []string{"primary", ""}[(m+g)%2])
		}
		cluster.WriteString("} ")
	}
	options := model.DefaultOptions()
	options.Survive, options.Effort = model.LoseMachine, 0.05
	for _, options.NoPromotions = range []bool{true, false} {
		solution, err := Solve(t.Context(), testcluster.Parse(cluster.String()), options)
		if err != nil {
			t.Fatal(err)
		}
		if solution.Plan.Moves() == 0 {
			t.Errorf("with NoPromotions %v, the plan has no moves", options.NoPromotions)
		}
	}
}

// The shards weigh next to nothing in points, but one swap evens the primaries out.
func TestSmallPrimariesAreStillSpread(t *testing.T) {
	p := testcluster.Parse("A[cap=100000]{1 group=a primary, 1 group=b primary} B[cap=100000]{1 group=c primary, 1 group=a} " +
		"C[cap=100000]{1 group=d primary, 1 group=b} D[cap=100000]{1 group=c, 1 group=d}")
	request := Request{Problem: p, Options: quickOptions()}
	request.Options.BalancePrimaries, request.Options.NoPromotions = true, true
	if counts := solve(t, request).Metrics.Primaries[0]; counts.After != [2]int{1, 1} {
		t.Errorf("got %+v", counts)
	}
}
