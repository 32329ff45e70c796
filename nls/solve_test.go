package nls_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/nls"
)

func TestEveryPlanVerifiesBorrowsNothingAndIsTheSameForAnyThreads(t *testing.T) {
	moves := 0
	for seed := range uint64(100) {
		size := testcluster.Size{Leaves: 4 + int(seed%50), Borrowed: 2, Shards: 20 + 4*int(seed%50), Resources: 2}
		p, rules := testcluster.Case(seed, size, 3, testcluster.All&^testcluster.LoadedBorrowed)
		var plans []model.Plan
		for _, threads := range []int{1, 3} {
			options := model.DefaultOptions()
			options.Rules, options.Effort, options.Pure, options.Threads = rules, 0.01, seed%2 == 0, threads
			solution, err := nls.Solve(context.Background(), p, options)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			plans = append(plans, solution.Plan)
		}
		rules.NoExchange = true
		replay, err := constraints.Verify(p, rules, &plans[0])
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if replay.SeverityAfter.Compare(&replay.SeverityBefore) > 0 || !reflect.DeepEqual(plans[0], plans[1]) {
			t.Fatalf("seed %d: the plan worsens a violation or depends on the threads", seed)
		}
		moves += plans[0].Moves()
	}
	if moves < 1000 {
		t.Fatalf("the plans have only %d moves in all", moves)
	}
}

// No shift or swap helps: only two small shards for the large one do, which is the first of its moves.
func TestPutsABigShardOnAMachineAndShiftsOthersOff(t *testing.T) {
	p := testcluster.Parse("A{30,20 pinned} B{10,10,10 pinned}")
	options := model.DefaultOptions()
	options.Pure, options.Effort = true, 0.05
	solution, err := nls.Solve(context.Background(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	if got := model.NewMeasure(p).ImbalanceAfter(&solution.Plan); got != 0 || solution.Plan.Moves() != 3 {
		t.Fatalf("imbalance %v by %s, want 0 by three moves", got, testcluster.FormatPlan(p, &solution.Plan))
	}
}
