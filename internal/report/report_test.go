package report_test

import (
	"fmt"
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// planned is a plan and what it was made for.
type planned struct {
	planner.Request
	plan *model.Plan
}

func input(p *model.Problem, plan *model.Plan) planned {
	return planned{planner.Request{Problem: p, Algorithm: planner.SRA, Options: model.DefaultOptions()}, plan}
}

func parsed(cluster, plan string, returned ...string) planned {
	p := testcluster.Parse(cluster)
	in := input(p, testcluster.Plan(p, plan, returned...))
	in.Options.Waves = 2
	return in
}

func (in planned) reviewed(t testing.TB) *report.Input {
	t.Helper()
	outcome, err := in.Verify(t.Context(), *in.plan)
	if err != nil {
		t.Fatal(err)
	}
	outcome.Metrics.Finished = time.Time{}
	return outcome.Review()
}

func write(t *testing.T, in *report.Input) string {
	t.Helper()
	var page strings.Builder
	if err := in.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// text returns what a reader sees, with single spaces between cells.
func text(page string) string {
	bare := regexp.MustCompile(`(?s)<style>.*?</style>|<svg .*?</svg>|<[^>]*>`).ReplaceAllString(page, " ")
	return html.UnescapeString(strings.Join(strings.Fields(bare), " "))
}

func TestPageAndSummaryStateThePlan(t *testing.T) {
	reserving := parsed("A{40,20} B{}", "A2>B")
	reserving.Problem.Reserved.Values[0], reserving.Problem.Resources[0].Unit = 20, "GiB"
	relative := parsed("A{20,20} B{}", "A2>B")
	relative.Problem.Resources[0].BalanceOnly, relative.Problem.Resources[0].Transient = true, false
	promoting := parsed("A{5 group=g role=40 primary} B{5 group=g role=40} C{}", "B1>C")
	promoting.Problem.Resources[0].Transient, promoting.plan.Promotions = false, []model.Promotion{{From: 0, To: 1}}
	for name, test := range map[string]struct {
		planned
		both, page, summary, neither []string
	}{
		"balance": {
			planned: parsed("A{30,20,10} B{} C{}", "A2>B A3>C"),
			both: []string{
				"disk 60.0% A 30.0% A 20.0% B 20.0%", // before, after, filled to, target
				"A 60.0% 30.0% 3 1 B 0.0% 20.0% 0 1 C 0.0% 10.0% 0 1", "2 moves in 1 wave",
			},
			page:    []string{"Hottest disk 60.0% → 30.0% A Data copied 30 50.0% of all disk", "1 A2 A B 20 1 A3 A C 10"},
			summary: []string{"Copied 30 of disk (50.0% of all) Imbalance 80.00 -> 20.00 points Plan"},
			neither: []string{"gap", "100.0%"},
		},
		"nearly level":   {planned: parsed("A[cap=1000]{300,201} B[cap=1000]{100} C[cap=1000]{299}", "A2>B"), both: []string{"0.20"}, neither: []string{"cause"}},
		"one huge shard": {planned: parsed("A{70} B{10,10} C{10}", ""), both: []string{"Main cause", "A1"}},
		"pools": {
			planned: parsed("A[pool=hot]{30,30} B[pool=hot]{} C[pool=warm]{80}", "A2>B"),
			both:    []string{"disk in pool hot 60.0% A 30.0% A", "disk in pool warm 80.0% C 80.0% C – 80.0%"},
		},
		"reserved": {planned: reserving, both: []string{"disk 80.0% A 60.0% A", "A 80.0% 60.0% 2 1", "20 GiB"}},
		"relative": {planned: relative, both: []string{"disk (relative) 100.0% A 50.0% A", "50% is the mean", "disk (relative) before"}},
		"promoted": {planned: promoting, page: []string{"wave moves copied 1 1 45", "before any move g A1 B1"}},
		"drain": {
			planned: parsed("A{10} B{10} D[drain]{20,20}", "D1>A D2>B"),
			both:    []string{"2 shards off 1 machine", "D (drained) 40.0% 0.0% 2 0"}, neither: []string{"iolation", "raises the peak"},
		},
		"unfinished drain": {planned: parsed("A{60} D[drain]{20,50}", "D1>A"), both: []string{"1 of 2 shards off 1 machine", "leaves 1 violation"}, page: []string{"only partly drains 1 machine (D)"}},
		"overload": {
			planned: parsed("A{60,30,30,20} B{80} C{90}", "A4>B"),
			both:    []string{"leaves 1 violation", "A is 20 over its disk capacity"}, neither: []string{"A ends at"},
		},
		"exchange": {
			planned: parsed("A[cap=200]{50} B{10} X[borrowed]{} Y[borrowed]{}", "A1>X", "A", "Y"),
			both:    []string{"2 machines, of which the cluster keeps 1 and gives back A", "costs the cluster 100 of disk (33.3%)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := test.reviewed(t)
			for got, wants := range map[string][]string{
				text(write(t, in)): append(test.page, test.both...),
				strings.Join(strings.Fields(in.Summary(math.MaxInt)), " "): append(test.summary, test.both...),
			} {
				for _, want := range append(wants, test.neither...) {
					if wanted := !slices.Contains(test.neither, want); strings.Contains(got, want) != wanted {
						t.Errorf("%q should be there: %v\n%s", want, wanted, got)
					}
				}
			}
		})
	}
}

func TestVerdictIsGoodOnlyWithinAllLimits(t *testing.T) {
	with := func(in planned, change func(*planned)) planned {
		change(&in)
		return in
	}
	// B is at 95% while it holds both its 30 and A's 35.
	swap := func() planned { return parsed("A{35,10} B{30,30} C{}", "A1>B B1>C") }
	for name, test := range map[string]struct {
		planned
		tone, says string
	}{
		"within":          {parsed("A{50,45} B{10}", "A2>B"), "good", "every machine ends within"},
		"at the margin":   {parsed("A{90} B{10,10} C{}", "B1>C"), "good", "every machine ends within"},
		"nothing to do":   {parsed("A{30} B{30}", ""), "", "Nothing to do"},
		"left too full":   {parsed("A{94} B{10,10} C{}", "B1>C"), "warning", "A ends at 94.0% of its disk, 4 above its margin of 90%"},
		"empty, too full": {parsed("A{94} B{10}", ""), "warning", "is empty, and leaves A too full"},
		"a full pool":     {parsed("A{93} B{85,2} C{84}", "B2>C"), "good", "every machine ends within"}, // whose margin is 94%
		"on the way":      {swap(), "warning", "passes the margin in wave 1"},
		"pure": {
			with(swap(), func(in *planned) { in.Options.Pure = true }), "warning", "takes B to 95.0% of its disk on the way, past the margin of 90%",
		},
		"margin off": {with(swap(), func(in *planned) { in.Options.FillLimit = map[string]float64{"disk": 100} }), "good", "95.0% B"},
		"refilled":   {parsed("A{80,16} B{12} C{}", "A2>C; B1>A"), "warning", "takes A to 92.0% of its disk on the way"}, // below the 96% that it starts with
		"cpu":        {parsed("A{10/50,10/10} B{10/40,10/40} C{}", "A1>B B1>C"), "warning", "takes B to 130.0% of its cpu on the way, past the margin of 100%"},
		"own fill limit": {
			with(parsed("A{70} B{10,10} C{}", "B1>C"), func(in *planned) { in.Problem.FillLimit.Values[0] = 60 }), "warning", "above its fill limit of 60%",
		},
		"ceiling": {
			with(parsed("A{70} B{10,10} C{}", "B1>C"), func(in *planned) { in.Options.MaxUtilization = map[string]float64{"disk": 60} }), "warning", "above the ceiling",
		},
	} {
		in := test.reviewed(t)
		page := write(t, in)
		if !strings.Contains(page, `class="verdict `+test.tone+`"`) || !strings.Contains(text(page), test.says) || in.Metrics.WithinLimits != (test.tone != "warning") {
			t.Errorf("%s: want the tone %q and %q:\n%s", name, test.tone, test.says, text(page))
		}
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
	in := input(p, plan).reviewed(t)
	in.Metrics.Source.Dir, in.Metrics.Notes, in.Metrics.Command = name, []string{name}, []string{name}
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
		reviewed := in.reviewed(t)
		page := write(t, reviewed)
		if found := notFinite.FindString(page + reviewed.Summary(80)); found != "" {
			t.Errorf("seed %d: the page holds %q", seed, found)
		}
		if write(t, in.reviewed(t)) != page {
			t.Errorf("seed %d: a second page differs", seed)
		}
	}
}

// crowd returns a plan that sends every other shard of each leaf to the next leaf, and all shards of
// every twentieth leaf to a borrowed machine.
func crowd(leaves, shards, resources int, prefix string) planned {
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
	for _, test := range []struct {
		machines int
		letter   string
		most     int
	}{{560, "x", 2e6}, {5000, "x", 2e6}, {5000, "&", 5e6}} {
		page := write(t, crowd(test.machines, 10_000, 16, strings.Repeat(test.letter, 300)).reviewed(t))
		if len(page) > test.most || !strings.Contains(page, "The 1,000 largest of ") {
			t.Errorf("%+v: the page has %d bytes, or does not say that it lists only some moves", test, len(page))
		}
	}
}

func BenchmarkMillionShards(b *testing.B) {
	in := crowd(71_000, 1_000_000, 2, "id-").reviewed(b)
	for b.Loop() {
		if err := in.WriteHTML(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReviewOfAMillionShards(b *testing.B) {
	in := crowd(71_000, 1_000_000, 2, "id-")
	outcome, err := in.Verify(b.Context(), *in.plan)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		outcome.Review()
	}
}
