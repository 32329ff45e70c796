package planner

import (
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func readCase(t *testing.T, name string, spread ...string) *model.Problem {
	t.Helper()
	snapshot, err := datasets.Read(datasets.Source{Dir: "../cmd/sra/testdata/cases/" + name, Spread: spread})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot.Problem
}

// Both clusters hold few, large shards, where a search can lose its way in what it is allowed.
func TestFreedomThatIsNotNeededCostsNothing(t *testing.T) {
	for name, tighten := range map[string]func(*model.Options){
		"many-waves":   func(o *model.Options) { o.Waves = 1 },
		"loose-budget": func(o *model.Options) { o.MaxMoves = 238 },
	} {
		p, options := readCase(t, name), model.DefaultOptions()
		loose := solveBare(t, p, options).Metrics
		tighten(&options)
		if tight := solveBare(t, p, options).Metrics; loose.Cost > (1+mostDearer)*tight.Cost {
			t.Errorf("%s: %d moves cost %.1f, and %d under a limit only %.1f", name, loose.Moves, loose.Cost, tight.Moves, tight.Cost)
		}
	}
}

func TestASolvedClusterIsLeftAlone(t *testing.T) {
	for name, primaries := range map[string]bool{"solved-again": false, "solved-again-primaries": true} {
		p, options := readCase(t, name), model.DefaultOptions()
		options.BalancePrimaries, options.NoPromotions = primaries, primaries
		first := solveBare(t, p, options).Plan
		if second := solveBare(t, settled(p, &first), options).Plan; first.Moves() == 0 || second.Moves() > 0 {
			t.Errorf("%s: %d moves, and then %d more", name, first.Moves(), second.Moves())
		}
	}
}

// countEnds returns how many shards of each index end in each place.
func countEnds(p *model.Problem, plan *model.Plan, place func(*model.Machine) string) map[[2]string]int {
	counts := map[[2]string]int{}
	for s, m := range plan.Placement(p) {
		counts[[2]string{p.Indexes[p.Shards[s].Index].Name, place(&p.Machines[m])}]++
	}
	return counts
}

// No machine starts with two shards of an index. One index has the most CPU for its bytes, so it is the
// cheapest to move, and a cold machine would take eight of it.
func TestNoIndexIsPiledUp(t *testing.T) {
	p := readCase(t, "index-piled")
	plan := solveBare(t, p, model.DefaultOptions()).Plan
	for key, count := range countEnds(p, &plan, func(m *model.Machine) string { return m.ID }) {
		if count > 3 {
			t.Errorf("%d shards of %s end on %s", count, key[0], key[1])
		}
	}
}

// Ten shards lie 4, 4, 2, 0 and 0 on five hosts of four machines, so no machine has two.
func TestAnIndexIsSpreadOverHosts(t *testing.T) {
	p := readCase(t, "index-per-host", "today")
	outcome := solveBare(t, p, model.DefaultOptions())
	counts := countEnds(p, &outcome.Plan, func(m *model.Machine) string { return m.Host })
	for _, host := range []string{"A", "B", "C", "D", "E"} {
		if count := counts[[2]string{"today", host}]; count != 2 || len(outcome.Metrics.Violations) > 0 {
			t.Errorf("host %s ends with %d, and the violations are %v", host, count, outcome.Metrics.Violations)
		}
	}
}

// A, B and C are all at 75%. A shard of 25 takes 25 points off A and adds only 5 to C, but C is then the hotter.
func TestALargeMachineIsNotHeatedToCoolASmallOne(t *testing.T) {
	p := testcluster.Parse("A{50 pinned,25} B{50 pinned,25} C[cap=500]{375 pinned} D{95 pinned} E[cap=500 cordon]{50 pinned}")
	if plan := solveBare(t, p, model.DefaultOptions()).Plan; plan.Moves() > 0 {
		t.Errorf("the plan is %s", testcluster.FormatPlan(p, &plan))
	}
}
