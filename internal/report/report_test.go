package report_test

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/testcluster"
	"github.com/sra/sra/model"
)

func input(p *model.Problem, plan *model.Plan) report.Input {
	options := model.DefaultOptions()
	options.Waves = 2
	return report.Input{Snapshot: "test", Problem: p, Algorithm: "sra", Options: options, Solution: &model.Solution{Plan: *plan}}
}

func examined(t testing.TB, in report.Input) report.Input {
	t.Helper()
	var err error
	if in.Replay, err = constraints.Verify(in.Problem, in.Options.Rules, &in.Solution.Plan); err != nil {
		t.Fatal(err)
	}
	in.Diagnosis = diagnose.Outcome(in.Replay, in.Options, in.Solution)
	return in
}

func write(t *testing.T, in report.Input) string {
	t.Helper()
	var page strings.Builder
	if err := report.Write(&page, examined(t, in)); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// text returns what a reader sees, with single spaces between cells.
func text(page string) string {
	bare := regexp.MustCompile(`(?s)<style>.*?</style>|<svg .*?</svg>|<[^>]*>`).ReplaceAllString(page, " ")
	return html.UnescapeString(strings.Join(strings.Fields(bare), " "))
}

func TestReportStatesThePlan(t *testing.T) {
	tests := []struct {
		name, cluster, plan string
		returned            []string
		want                []string
	}{
		{"balance", "A{20,20,20} B{} C{}", "A1>B A2>C", nil, []string{
			"Safe at every step. With 2 moves in 1 wave, the plan lowers the imbalance by 100.0%.",
			"Imbalance 80.00 → 0", "Data moved 66.7% disk: 40 of 60",
			"disk 20.0% 60.0% 60.0% 20.0% 0.0% 20.0% 80.00 0", // target, fullest thrice, emptiest twice, points
			"1 2 1 2 2 1 40 (66.7%)",                          // the wave: A sends both, B and C get one each
			"1 A1 A B 20 1 A2 A C 20",
		}},
		{"empty", "A{30} B{30}", "", nil, []string{"Nothing to do"}},
		{"repair", "A{40,30} B{60} C{60} D[drain]{50}", "A2>B; D1>A", nil, []string{
			"With 2 moves in 2 waves, the plan repairs 1 violation and lowers", "drain 1 0",
		}},
		{"violation", "A{60,30,30,20} B{80} C{90}", "A4>B", nil, []string{
			"but leaves 1 violation", "A is 20 over its disk capacity", "none while violations remain",
		}},
		{"exchange", "A{50} B{10} X[borrowed cap=200]{} Y[borrowed]{}", "A1>X", []string{"A", "Y"}, []string{
			"Borrowed: 2 machines. Staying in the cluster: 1", "disk 300 200 100", "A 100 50.0%", "X 200 25.0%",
		}},
		{"cause", "A{70} B{10,10} C{10}", "", nil, []string{"A 1 36.67 disk 70.0% 33.3%", "A1"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := testcluster.Parse(test.cluster)
			got := text(write(t, input(p, testcluster.Plan(p, test.plan, test.returned...))))
			for _, want := range test.want {
				if !strings.Contains(got, want) {
					t.Errorf("the page lacks %q:\n%s", want, got)
				}
			}
		})
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `</svg></td><script>"x"</script>`
	p := testcluster.Parse("A{50,60} B{10} X[borrowed]{}")
	plan := testcluster.Plan(p, "B1>X", "B")
	p.Resources[0].Name = name
	for m := range p.Machines {
		p.Machines[m].ID += name
	}
	for s := range p.Shards {
		p.Shards[s].ID += name
	}
	in := input(p, plan)
	in.Snapshot, in.Notes = name, []string{name}
	page := write(t, in)
	if strings.Contains(page, "<script") || !strings.Contains(text(page), "B1"+name) {
		t.Errorf("a name became markup, or was lost:\n%s", page)
	}
}

func TestAnySnapshotHasAFiniteReport(t *testing.T) {
	notFinite := regexp.MustCompile(`NaN|\bInf\b|∞|%!`)
	for seed := range uint64(40) {
		p, rules := testcluster.Case(seed, testcluster.Tiny, 1, testcluster.All)
		best := testcluster.Exhaustive(p, rules)
		if best == nil {
			continue
		}
		in := input(p, &best.Plan)
		in.Options.Rules = rules
		page := write(t, in)
		if found := notFinite.FindString(page); found != "" {
			t.Errorf("seed %d: the page holds %q", seed, found)
		}
		if write(t, in) != page {
			t.Errorf("seed %d: a second page differs", seed)
		}
	}
}

// crowd returns a plan that sends every other shard of each leaf to the next leaf, and all shards of
// every twentieth leaf to a borrowed machine.
func crowd(leaves, shards, resources int, prefix string) report.Input {
	var kinds []model.Resource
	capacity, demand := make([]int64, resources), make([]int64, resources)
	for r := range resources {
		kinds, capacity[r] = append(kinds, model.Resource{Name: fmt.Sprint(prefix, r), Weight: 1, Transient: true}), int64(4000*shards/leaves)
	}
	p, plan := model.NewProblem(kinds...), &model.Plan{Waves: make([][]model.Move, 1)}
	for m := range leaves + leaves/20 {
		p.AddMachine(model.Machine{ID: fmt.Sprint(prefix, m), Borrowed: m >= leaves}, capacity...)
		if m < leaves && m%20 == 0 {
			plan.Returned = append(plan.Returned, model.MachineID(m))
		}
	}
	for s := range shards {
		for r := range demand {
			demand[r] = int64(1 + s*(r+7)%997)
		}
		from := model.MachineID(s % leaves)
		move := model.Move{Shard: p.AddShard(model.Shard{ID: fmt.Sprint(prefix, s), Home: from}, demand...), From: from, To: from + 1}
		if from%20 == 0 {
			move.To = model.MachineID(leaves) + from/20
		} else if from%20 == 19 || s/leaves%2 == 1 {
			continue
		}
		plan.Waves[0] = append(plan.Waves[0], move)
	}
	return input(p, plan)
}

// Past the caps, the size depends only on the names, and "&" grows fivefold when it is escaped.
func TestSizeIsCapped(t *testing.T) {
	page := write(t, crowd(5000, 10_000, 16, strings.Repeat("&", 300)))
	if len(page) > 5e6 {
		t.Errorf("the page has %d bytes", len(page))
	}
	if want := "The 2,000 largest of 5,000."; !strings.Contains(page, want) {
		t.Errorf("the page lacks %q", want)
	}
}

func BenchmarkMillionShards(b *testing.B) {
	in := examined(b, crowd(71_000, 1_000_000, 2, "id-"))
	for b.Loop() {
		if err := report.Write(io.Discard, in); err != nil {
			b.Fatal(err)
		}
	}
}
