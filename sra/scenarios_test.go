package sra_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

// copies repeats a pattern of machines, with # standing for the number of the copy.
func copies(n int, pattern string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i, "x")) + " ")
	}
	return text.String()
}

func unassigned(n int, shard string) string { return strings.Repeat(shard+",", n-1) + shard }

// Each cluster is too large for the hot walks, and its right answer follows from its pattern.
func TestLargeClustersWithKnownAnswers(t *testing.T) {
	const anyValue = -1
	for _, c := range []struct {
		name, cluster string
		rules         func(*model.Rules)
		left          model.Severity
		moves         int
		imbalance     float64
	}{{
		name:    "a drained shard fits only a borrowed machine, so a leaf is emptied and returned",
		cluster: copies(40, "A#{20,20,20}") + copies(5, "D#[drain]{70} X#[borrowed]{}"),
		moves:   20, imbalance: anyValue,
	}, {
		name:    "machines whose surpluses cancel are exchanged together",
		cluster: copies(20, "A#{45/40,45/40} B#{45/10,45/10} C#{45/25,45/25} X#[borrowed]{} Y#[borrowed]{}"),
		rules:   func(r *model.Rules) { r.Waves = 1 },
		moves:   80,
	}, {
		name:    "no one borrowed machine may take a load that is above the ceiling",
		cluster: copies(20, "A#{45/40,45/40} B#{45/10,45/10} C#{45/25,45/25} X#[borrowed]{} Y#[borrowed]{}"),
		rules:   func(r *model.Rules) { r.Waves, r.MaxUtilization = 1, map[string]float64{"cpu": 60} },
		moves:   80,
	}, {
		name:    "where not all shards fit, the fewest are left",
		cluster: copies(40, "A#{70}") + "-{" + unassigned(40, "30") + "," + unassigned(120, "10") + "}",
		left:    model.Severity{model.RankUnassigned: 40}, moves: 120, imbalance: anyValue,
	}, {
		name:    "machines with a label are kept for the shards that require it",
		cluster: copies(10, "A#[labels=ssd]{} B#{}") + "-{" + unassigned(40, "25") + "," + unassigned(100, "10 requires=ssd") + "}",
		moves:   140,
	}, {
		name:    "a budget drains the most shards",
		cluster: copies(50, "A#{10} D#[drain]{40,4,4}"),
		rules:   func(r *model.Rules) { r.MaxMoved = map[string]float64{"disk": 400} },
		left:    model.Severity{model.RankUndrained: 50}, moves: 100, imbalance: anyValue,
	}, {
		name:    "each drained shard needs room made in an earlier wave",
		cluster: copies(30, "A#{40,30} B#{60} C#{60} D#[drain]{50}"),
		rules:   func(r *model.Rules) { r.Waves = 2 },
		moves:   anyValue, imbalance: anyValue,
	}, {
		name:    "a drain comes before the ranges of shard counts",
		cluster: copies(40, "A#[max=3]{10,10,10}") + copies(4, "D#[drain]{10}"),
		left:    model.Severity{model.RankCount: 4}, moves: 4, imbalance: anyValue,
	}, {
		name:    "perfect balance takes no more moves than it needs",
		cluster: copies(30, "A#{10/45,10/25} B#{10/35,10/15}"),
		moves:   60,
	}} {
		t.Run(c.name, func(t *testing.T) {
			p, options := testcluster.Parse(c.cluster), model.DefaultOptions()
			if c.rules != nil {
				c.rules(&options.Rules)
			}
			solution, replay := solve(t, 0, p, options)
			moves, imbalance := solution.Plan.Moves(), replay.Limits.Measure.ImbalanceAfter(&solution.Plan)
			if replay.SeverityAfter != c.left || c.moves != anyValue && moves != c.moves ||
				c.imbalance != anyValue && math.Abs(imbalance-c.imbalance) > 1e-6 {
				t.Fatalf("violations %v, %d moves, imbalance %v; want %v, %d, %v", replay.SeverityAfter, moves, imbalance, c.left, c.moves, c.imbalance)
			}
		})
	}
}

// greedy makes the single move that gains most, again and again, by a plain recount.
func greedy(p *model.Problem, rules model.Rules) *model.Plan {
	measure := model.NewMeasure(p)
	plan := model.Plan{Waves: [][]model.Move{nil}, Returned: p.Borrowed()}
	for range rules.MaxMoves {
		best, least := plan, measure.ImbalanceAfter(&plan)
		for s, shard := range p.Shards {
			for m := range p.Machines {
				move := model.Move{Shard: model.ShardID(s), From: shard.Home, To: model.MachineID(m)}
				longer := model.Plan{Waves: [][]model.Move{append([]model.Move{move}, plan.Waves[0]...)}, Returned: plan.Returned}
				if imbalance := measure.ImbalanceAfter(&longer); imbalance < least {
					if _, err := constraints.Verify(p, rules, &longer); err == nil {
						best, least = longer, imbalance
					}
				}
			}
		}
		plan = best
	}
	return &plan
}

func TestABudgetIsSpentBetterThanGreedily(t *testing.T) {
	var ours, greedys float64
	for seed := range uint64(4) {
		p := testcluster.Random(seed, testcluster.Size{Leaves: 24, Shards: 150, Resources: 2}, testcluster.Paper)
		options := model.DefaultOptions()
		options.Pure, options.MaxMoves, options.Effort = true, 15, 0.3
		solution, replay := solve(t, seed, p, options)
		ours += replay.Limits.Measure.ImbalanceAfter(&solution.Plan)
		greedys += replay.Limits.Measure.ImbalanceAfter(greedy(p, options.Rules))
	}
	if ours >= greedys {
		t.Fatalf("imbalance %v, and %v by greedy moves", ours, greedys)
	}
}

func TestAnInterruptGivesAValidPlanAndItsCheckpointResumes(t *testing.T) {
	p := testcluster.Random(1, testcluster.Size{Leaves: 100, Borrowed: 5, Shards: 700, Resources: 2}, testcluster.Paper)
	measure := model.NewMeasure(p)
	for _, stopAt := range []float64{0, 0.1, 0.5} {
		ctx, cancel := context.WithCancel(context.Background())
		options := quick(model.DefaultOptions().Rules, 0.2)
		options.Pure = true
		var saved model.Checkpoint
		options.Observe = func(progress model.Progress) {
			if progress.Done >= stopAt && ctx.Err() == nil {
				saved = progress.Checkpoint()
				cancel()
			}
		}
		stopped, err := sra.Solve(ctx, p, options)
		cancel()
		if err != nil || stopped.Stopped != model.StopInterrupted {
			t.Fatalf("stop at %v: %v, %v", stopAt, stopped, err)
		}
		if _, err := constraints.Verify(p, options.Rules, &stopped.Plan); err != nil {
			t.Fatal(err)
		}
		options.Observe, options.Resume = nil, &saved
		resumed, _ := solve(t, 1, p, options)
		if was, is := measure.ImbalanceAfter(&saved.Plan), measure.ImbalanceAfter(&resumed.Plan); is >= was {
			t.Fatalf("stop at %v: the imbalance was %v, and is %v after resuming", stopAt, was, is)
		}
	}
}
