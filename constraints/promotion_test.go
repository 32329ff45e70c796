package constraints_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestPromotions(t *testing.T) {
	const cluster = "A{1/5 group=g role=0/40 primary} B{1/5 group=g role=0/40, 1/70} C{1/5 group=g role=0/40} D[cordon]{1/5 group=g role=0/40} -{1/5 group=g role=0/40}"
	relief := [][]model.Move{{{Shard: 2, From: 1, To: 3}}}
	for want, plan := range map[string]model.Plan{
		"B would go from 75 to 115 cpu": {Promotions: []model.Promotion{{From: 0, To: 1}}},
		"C would go from 45 to 115 cpu": {Promotions: []model.Promotion{{From: 0, To: 3}}, Waves: [][]model.Move{{{Shard: 2, From: 1, To: 2}}}},
		"not the primary then":          {Promotions: []model.Promotion{{From: 1, To: 3}}},
		"another promotion":             {Promotions: []model.Promotion{{From: 0, To: 3}, {From: 0, To: 1}}},
		"not two copies":                {Promotions: []model.Promotion{{From: 0, To: 2}}},
		"receives nothing":              {Promotions: []model.Promotion{{From: 0, To: 4}}},
		"is unassigned":                 {Promotions: []model.Promotion{{From: 0, To: 5}}},
		"outside the snapshot":          {Promotions: []model.Promotion{{From: 0, To: 6}}, Waves: relief},
	} {
		if _, err := constraints.Verify(testcluster.Parse(cluster), model.DefaultOptions().Rules, &plan); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	// The role leaves A, B's 70 takes its place, and then the role fits on B.
	p, rules := testcluster.Parse(cluster), model.DefaultOptions().Rules
	plan := &model.Plan{Promotions: []model.Promotion{{From: 0, To: 3}, {Wave: 1, From: 3, To: 1}}, Waves: [][]model.Move{{{Shard: 2, From: 1, To: 0}}}}
	replay, err := constraints.Verify(p, rules, plan)
	if err != nil {
		t.Fatal(err)
	}
	end := replay.Ending.Problem
	if want := []int64{2, 75, 1, 45, 1, 5, 1, 5}; !slices.Equal(replay.After.Values, want) || end.Primaries()[1] != 1 || p.Primaries()[1] != 0 || end.Validate() != nil {
		t.Errorf("the loads end as %v and the primaries as %v", replay.After.Values, end.Primaries())
	}
	rules.NoPromotions = true
	if _, err := constraints.Verify(p, rules, plan); err == nil || !strings.Contains(err.Error(), "--no-promotions") {
		t.Errorf("with promotions forbidden: %v", err)
	}
}

func TestBudgetCountsTheRoleThatACopyHasWhileItMoves(t *testing.T) {
	p, rules := testcluster.Parse("A{1/5 group=g role=0/40 primary} B{1/5 group=g role=0/40} C{}"), model.DefaultOptions().Rules
	rules.MaxMoved = map[string]float64{"cpu": 10}
	for wave, fits := range []bool{false, true} {
		plan := &model.Plan{Promotions: []model.Promotion{{Wave: wave, From: 0, To: 1}}, Waves: [][]model.Move{{{Shard: 1, From: 1, To: 2}}}}
		if _, err := constraints.Verify(p, rules, plan); (err == nil) != fits {
			t.Errorf("with the promotion after wave %d: %v", wave, err)
		}
	}
}
