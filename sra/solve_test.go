package sra_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

func quick(rules model.Rules, effort float64) model.Options {
	options := model.DefaultOptions()
	options.Rules, options.Effort = rules, effort
	return options
}

// solve returns a verified plan, or nil where no plan pays the quota.
func solve(t *testing.T, seed uint64, p *model.Problem, options model.Options) (*model.Solution, *constraints.Replay) {
	t.Helper()
	solution, err := sra.Solve(context.Background(), p, options)
	if errors.Is(err, model.ErrQuota) {
		return nil, nil
	}
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	replay, err := constraints.Verify(p, options.Rules, &solution.Plan)
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, testcluster.FormatPlan(p, &solution.Plan))
	}
	return solution, replay
}

func TestEveryPlanVerifiesAndWorsensNothing(t *testing.T) {
	moves := 0
	for seed := range uint64(300) {
		size := []testcluster.Size{testcluster.Tiny, testcluster.Small, {Leaves: 40, Borrowed: 3, Shards: 160, Resources: 1 + int(seed%4)}}[seed%3]
		p, rules := testcluster.Case(seed, size, 4, testcluster.All)
		options := quick(rules, 0.02)
		options.Pure = seed%2 == 0
		solution, replay := solve(t, seed, p, options)
		empty, err := constraints.Verify(p, rules, &model.Plan{Returned: p.Borrowed()})
		if solution == nil {
			if err == nil {
				t.Fatalf("seed %d: no plan, although the empty one is valid", seed)
			}
			continue
		}
		moves += solution.Plan.Moves()
		for _, wave := range solution.Plan.Waves {
			if len(wave) == 0 || !slices.IsSortedFunc(wave, func(a, b model.Move) int { return cmp.Compare(a.Shard, b.Shard) }) {
				t.Fatalf("seed %d: the wave %v is empty or unsorted", seed, wave)
			}
		}
		if err != nil {
			continue // the quota comes before all else
		}
		measure, order := replay.Limits.Measure, replay.SeverityAfter.Compare(&empty.SeverityAfter)
		if order > 0 || order == 0 && options.Pure && measure.ImbalanceAfter(&solution.Plan) > measure.ImbalanceBefore()+1e-6 {
			t.Fatalf("seed %d: the plan is worse than none", seed)
		}
	}
	if moves < 3000 {
		t.Fatalf("the plans have only %d moves in all", moves)
	}
}

func TestTinyClustersAreRepairedAndBalancedAsByExhaustiveSearch(t *testing.T) {
	repaired := 0
	for seed := range uint64(150) {
		p, rules := testcluster.Case(seed, testcluster.Tiny, 2, testcluster.All)
		options := quick(rules, 0.1)
		options.Pure = true
		best := testcluster.Exhaustive(p, rules)
		solution, replay := solve(t, seed, p, options)
		if (best == nil) != (solution == nil) {
			t.Errorf("seed %d: the best plan is %v, the solver's %v", seed, best, solution)
		}
		if best == nil || solution == nil {
			continue
		}
		imbalance := replay.Limits.Measure.ImbalanceAfter(&solution.Plan)
		if replay.SeverityAfter.Compare(&best.Severity) != 0 || math.Abs(imbalance-best.Imbalance) > 1e-6 {
			t.Errorf("seed %d: severity %v and imbalance %v, want %v and %v by %s", seed,
				replay.SeverityAfter, imbalance, best.Severity, best.Imbalance, testcluster.FormatPlan(p, &best.Plan))
		}
		if best.Severity.Compare(&replay.SeverityBefore) < 0 {
			repaired++
		}
	}
	if repaired < 20 {
		t.Fatalf("only %d clusters needed repair", repaired)
	}
}

func TestPlanIsTheSameForAnyThreads(t *testing.T) {
	for seed := range uint64(12) {
		size := testcluster.Size{Leaves: 200, Borrowed: 8, Shards: 900, Resources: 2}
		p, rules := testcluster.Case(seed, size, 2, testcluster.All&^testcluster.LoadedBorrowed)
		var plans []model.Plan
		for _, threads := range []int{1, 2, 5} {
			options := quick(rules, 0.02)
			options.Threads = threads
			solution, _ := solve(t, seed, p, options)
			plans = append(plans, solution.Plan)
		}
		if !reflect.DeepEqual(plans[0], plans[1]) || !reflect.DeepEqual(plans[0], plans[2]) {
			t.Fatalf("seed %d: the plans differ", seed)
		}
	}
}

func TestNoMoveCanBeLeftOutAtNoLoss(t *testing.T) {
	for seed := range uint64(30) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 30, Borrowed: 2, Shards: 150, Resources: 2}, 1, testcluster.Sound)
		options := quick(rules, 0.03)
		options.Pure = true
		solution, replay := solve(t, seed, p, options)
		measure := replay.Limits.Measure
		for _, wave := range solution.Plan.Waves {
			for i := range wave {
				shorter := model.Plan{Waves: [][]model.Move{slices.Delete(slices.Clone(wave), i, i+1)}, Returned: solution.Plan.Returned}
				if _, err := constraints.Verify(p, rules, &shorter); err == nil && measure.ImbalanceAfter(&shorter) <= measure.ImbalanceAfter(&solution.Plan) {
					t.Fatalf("seed %d: the move %v is idle", seed, wave[i])
				}
			}
		}
	}
}
