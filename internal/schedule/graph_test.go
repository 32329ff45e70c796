package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

var medium = testcluster.Size{Leaves: 6, Borrowed: 1, Shards: 20, Resources: 2}

// parseTrial takes waves such as "A1>B B1>C", and verifies them.
func parseTrial(t *testing.T, cluster string, waves ...string) *trial {
	t.Helper()
	p, plan := testcluster.Parse(cluster), &model.Plan{}
	for _, wave := range waves {
		at, moves := plan.Placement(p), []model.Move(nil)
		for word := range strings.FieldsSeq(wave) {
			shard, machine, _ := strings.Cut(word, ">")
			s, _ := p.FindShard(shard)
			m, _ := p.FindMachine(machine)
			moves = append(moves, model.Move{Shard: s, From: at[s], To: m})
		}
		plan.Waves = append(plan.Waves, moves)
	}
	rules := model.DefaultOptions().Rules
	rules.Waves = len(waves)
	if _, err := constraints.Verify(p, rules, plan); err != nil {
		t.Fatal(err)
	}
	return newTrial(p, rules, plan, model.Timing{Bandwidth: model.Rate{PerSecond: 1}})
}

func TestAMoveWaitsOnlyForWhatItNeeds(t *testing.T) {
	for _, c := range []struct {
		name, cluster string
		waves         []string
		want          string
	}{
		{"room that is free", "A{40,30} B{10} C{}", []string{"A2>C", "B1>A"}, "[[] []]"},
		{"room that one departure frees", "A{40,30,20} B{35} C{}", []string{"A1>C A2>C", "B1>A"}, "[[] [] [0]]"},
		{"a replica", "A{1 group=g} B{1 group=g} C{}", []string{"A1>C", "B1>A"}, "[[] [0]]"},
		{"a zone", "A[zone=1]{1 group=g} B[zone=2]{1 group=g} C[zone=3]{} D[zone=1]{}", []string{"A1>C", "B1>D"}, "[[] [0]]"},
		{"its own move", "A{1} B{} C{}", []string{"A1>B", "A1>C"}, "[[] [0]]"},
		{"its primary", "A{1 group=g primary} B{1 group=g} C{} D{}", []string{"A1>C B1>D"}, "[[] [0]]"},
		{"an overload's end", "A{60,50} B{1,1} C{}", []string{"A1>C", "B1>A B2>A"}, "[[] [0] [0]]"},
		{"a swap of CPU", "A{1/90} B{1/80}", []string{"A1>B B1>A"}, "[[] []]"},
		{"CPU that an earlier wave frees", "A{1/90} B{1/80} C{}", []string{"A1>C", "B1>A"}, "[[] [0]]"},
	} {
		trial := parseTrial(t, c.cluster, c.waves...)
		graph := newGraph(trial.limits, trial.plan, trial.network)
		if got := fmt.Sprint(allNeeds(graph)); got != c.want {
			t.Errorf("%s: the needs are %s, want %s", c.name, got, c.want)
		}
	}
}

func allNeeds(g *Graph) [][]int32 {
	needs := make([][]int32, len(g.Moves))
	for row := range needs {
		needs[row] = slices.Clone(g.Needs(row))
	}
	return needs
}

// Twenty departures end the overload, and twenty arrivals follow: not 400 edges.
func TestALargeOverloadIsListedOnce(t *testing.T) {
	var out, in string
	for i := 1; i <= 20; i++ {
		out, in = out+fmt.Sprintf("A%d>C ", i), in+fmt.Sprintf("B%d>A ", i)
	}
	trial := parseTrial(t, "A{"+strings.Repeat("4,", 20)+"80} B{"+strings.Repeat("1,", 20)+"} C{}", out, in)
	graph := newGraph(trial.limits, trial.plan, trial.network)
	if edges := len(graph.needs.values); edges > 60 {
		t.Errorf("%d edges", edges)
	}
	if err := Check(trial.limits, trial.plan, graph.Needs); err != nil {
		t.Error(err)
	}
	for seed := range uint64(20) {
		if err := trial.runAtRandom(rand.New(rand.NewPCG(seed, 0)), graph.Needs); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoRowHasTooManyNeeds(t *testing.T) {
	var out string
	for i := 1; i <= 2500; i++ {
		out += fmt.Sprintf("A%d>C ", i)
	}
	trial := parseTrial(t, "A[cap=2500]{"+strings.Repeat("1,", 2500)+"} B[cap=2500]{2500} C[cap=2500]{}", out, "B1>A")
	graph := newGraph(trial.limits, trial.plan, trial.network)
	if err := Check(trial.limits, trial.plan, graph.Needs); err != nil || len(graph.Needs(2500)) > mostNeeds {
		t.Errorf("%d needs: %v", len(graph.Needs(2500)), err)
	}
}

func TestAnyOrderThatRespectsTheNeedsIsSafe(t *testing.T) {
	for seed := range uint64(120) {
		trial := randomTrial(seed, medium, 4)
		graph := New(t.Context(), trial.limits, trial.plan, trial.network).Graph
		if err := Check(trial.limits, trial.plan, graph.Needs); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		rng := rand.New(rand.NewPCG(seed, 0))
		for range 3 {
			if err := trial.runAtRandom(rng, graph.Needs); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}

// Edges are dropped and added at random, so some graphs are safe only by way of other moves.
func TestCheckAgreesWithTryingEveryOrder(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(400) {
		trial := randomTrial(seed, testcluster.Size{Leaves: 3, Shards: 5, Resources: 2}, 4)
		if moves := len(trial.rows.moves); moves > 8 || moves < 2 {
			continue
		}
		rng := rand.New(rand.NewPCG(seed, 0))
		needs := allNeeds(newGraph(trial.limits, trial.plan, trial.network))
		for range 6 {
			if row := 1 + rng.IntN(len(needs)-1); len(needs[row]) > 0 && rng.IntN(3) > 0 {
				drop := rng.IntN(len(needs[row]))
				needs[row] = slices.Delete(needs[row], drop, drop+1)
			} else {
				needs[row] = append(needs[row], rng.Int32N(int32(row)))
			}
			of := func(row int) []int32 { return needs[row] }
			got, want := Check(trial.limits, trial.plan, of), trial.runEveryOrder(of)
			if (got == nil) != (want == nil) {
				t.Fatalf("seed %d, needs %v: Check says %v, and trying every order %v", seed, needs, got, want)
			}
			verdicts[got == nil]++
		}
	}
	if min(verdicts[true], verdicts[false]) < 100 {
		t.Errorf("too few graphs of one kind: %v", verdicts)
	}
}

func TestCheckNamesTheMoveAndTheLimit(t *testing.T) {
	trial := parseTrial(t, "A{40,30} B{60} D[drain]{50}", "A2>B", "D1>A")
	for want, needs := range map[string][][]int32{
		"row 2 of the schedule, shard D1 to A, may start before there is room: A could hold more than 100 of disk": {nil, nil},
		"needs row 2, which is not an earlier one": {{1}, {0}},
	} {
		if err := Check(trial.limits, trial.plan, func(row int) []int32 { return needs[row] }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// newGraph derives the graph of a plan whose moves each take a shard from where it is.
func newGraph(limits *constraints.Limits, plan *model.Plan, network *model.Network) *Graph {
	r := newRows(plan)
	return r.order(limits, network).graph(ranks(descending(sourceExcess(limits, r.moves))))
}
