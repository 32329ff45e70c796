package report_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sra/sra/internal/result"
)

// firstScreen returns the text of the page's header.
func firstScreen(page string) string {
	header, _, _ := strings.Cut(page, "</header>")
	return text(header)
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

// The disks have 100, of which the top 10 lie above the high watermark. So A, at 103% of what is
// usable, is 93% full as an alert counts it.
func TestOneKindOfPercentageAndWatermarksByName(t *testing.T) {
	in := parsed("A[reserved=10 fill=85]{63,30} B[reserved=10 fill=85]{27}", "A2>B")
	for m := range in.Problem.Machines {
		in.Problem.Machines[m].HighWatermark = 90
	}
	reviewed := in.reviewed(t)
	page := write(t, reviewed)
	wantAll(t, firstScreen(page), "brings 1 machine back under the low watermark", "low watermark, 85% high watermark, 90%", "A 93→ 63 B 27→ 57")
	wantAll(t, text(page), "A is at 93.0% of its disk, 3 above its high watermark of 90%", "disk 93.0% A 63.0% A 57.0% B 60.0%", "Violations high watermark 1 → 0")
	if summary := reviewed.Summary(math.MaxInt); strings.Contains(summary+firstScreen(page), "103") {
		t.Errorf("a share of what is usable is shown:\n%s", summary)
	}
}

func TestPurposeNamesTheMachinesOfARefresh(t *testing.T) {
	page := write(t, parsed("A{30} D[drain]{30} E[drain]{30} N{} O{}", "D1>N E1>O").reviewed(t))
	wantAll(t, firstScreen(page), "This plan drains 2 machines (D, E), and fills 2 empty machines (N, O).", "D drained 30→ 0")
}

func TestVerdictClaimsOnlyWhatWasChecked(t *testing.T) {
	const zones, growth = "Zones were not checked, so both copies may meet.", "Index a is taken to grow."
	for assumption, want := range map[string]string{
		zones: `"verdict caution"><b>Safe at every step by the known rules, and every machine ends within its limits. Not checked: zones.</b>`,
		"The cluster's settings were not checked, as none were given.": `"verdict caution"><b>Safe at every step by the known rules, and every machine ends within its limits. Not checked: the cluster&#39;s settings.</b>`,
		growth: `"verdict good"><b>Safe at every step by the known rules, and every machine ends within its limits.</b>`,
	} {
		in := parsed("A{30,30} B{}", "A2>B").reviewed(t)
		in.Metrics.Assumptions = []string{assumption}
		page := write(t, in)
		wantAll(t, page, want)
		wantAll(t, firstScreen(page), "Assumed "+assumption)
		wantAll(t, in.Summary(math.MaxInt), "\nAssumed: "+assumption)
	}
}

func TestAnEmptyMachineThatCanTakeNothingIsAWarning(t *testing.T) {
	for cluster, cause := range map[string]string{
		"A[labels=ssd]{30 requires=ssd,30 requires=ssd} N{} O{}": "empty N, O: mostly for the labels rule; shard A1 may not go to N: the machine lacks a label of ssd",
		"A[pool=hot]{30,30} N[pool=hto]{}":                       "empty N: no shard belongs in pool hto",
		"A{30,30} N[cap=20]{}":                                   "shard A1 needs 30 disk, and N has 20 free",
		"A{30,30} N{}":                                           "",
		"A{30,30} N[cordon]{}":                                   "", // as was asked
		"A{30,30} N[borrowed cap=20]{}":                          "",
	} {
		in := parsed(cluster, "")
		in.plan.Returned = in.Problem.Borrowed()
		reviewed := in.reviewed(t)
		page := write(t, reviewed)
		if warned := strings.Contains(page, `"verdict warning"`); warned != (cause != "") {
			t.Errorf("%s: warned: %v", cluster, warned)
		}
		wantAll(t, firstScreen(page), cause)
		wantAll(t, reviewed.Summary(math.MaxInt), cause)
	}
}

func TestEachPoolHasItsDataHoursAndPeak(t *testing.T) {
	in := parsed("A[pool=hot]{70,10} B[pool=hot]{60} C[pool=warm]{30,30} D[pool=warm]{}", "A2>B C2>D")
	in.Options.Bandwidth.PerSecond = 1
	reviewed := in.reviewed(t)
	page := write(t, reviewed)
	wantAll(t, firstScreen(page), "hot peak disk 80.0% → 70.0%; copies 10, 25% of the plan, in 10 s", "warm peak disk 60.0% → 30.0%; copies 30, 75% of the plan, in 30 s")
	for _, got := range []string{text(page), strings.Join(strings.Fields(reviewed.Summary(math.MaxInt)), " ")} {
		wantAll(t, got, "warm 2 1 30 75.0% 30 s", "no machine of it is above 60.0%. To leave it alone, add --pool hot.")
	}
}

// A holds 80 of the 80, so each unit that is copied takes a point off the peak.
func TestGainAgainstCostGivesEachPointItsFlag(t *testing.T) {
	var moves string
	for s := 1; s <= 10; s++ {
		moves += fmt.Sprintf("A%d>B ", s)
	}
	in := parsed("A[cap=100]{"+strings.Repeat("4,", 20)+"} B{}", moves)
	in.Options.Bandwidth.PerSecond = 1
	wantAll(t, text(write(t, in.reviewed(t))),
		"no plan 0 0 s 80.0% --max-moved disk=4.0 4 4 s 76.0% --max-moved disk=10 10 10 s 70.0%", "disk=30 30 30 s 50.0% this plan 40 40 s 40.0%")
}

func TestIndexesAreMappedAndSummed(t *testing.T) {
	page := write(t, parsed("A{20 index=x,20 index=x,5 index=y} B{10 index=y}", "A2>B").reviewed(t))
	wantAll(t, text(page), "A B x before 2 after 1 1 y before 1 1 after 1 1", "of the plan x 2 40 1 20 100.0%")

	var days string
	for day := 1; day <= 20; day++ {
		days += fmt.Sprintf("2 index=logs-2026.01.%02d,", day)
	}
	page = write(t, parsed("A{"+days+"} B{}", "A1>B A2>B").reviewed(t))
	wantAll(t, text(page), "logs-* before 20 after 18 2", "logs-* 20 40 2 4 100.0%", "logs-2026.01.02 1 2 1 2 50.0%")
}

func TestALargeClusterNamesItsHottestMachines(t *testing.T) {
	var cluster string
	for m := range 200 {
		cluster += fmt.Sprintf("M%d{%d} ", m, 40+m%2)
	}
	// C is among the emptiest at first, and the hottest at the end.
	page := write(t, parsed(cluster+"H{30,50} C{10}", "H2>C").reviewed(t))
	wantAll(t, firstScreen(page), "H 80→ 30", "C 10→ 60", "the next 13 41→ 41")
	wantAll(t, text(page), "Every machine", "M198 40→ 40")
}

func TestTheFirstScreenLeavesOutADomainThatMostMachinesShare(t *testing.T) {
	for ids, want := range map[[3]string]string{
		{"es-0.prod.example", "es-1.prod.example", "es-2"}: "es-0 60→ 30 es-2 30→ 30 es-1 0→ 30",
		{"es.data.a", "es.data.b", "es.data.c"}:            "es.data.a 60→ 30",
	} {
		in := parsed("A{30,30} B{} C{30}", "A2>B")
		for m, id := range ids {
			in.Problem.Machines[m].ID = id
		}
		wantAll(t, firstScreen(write(t, in.reviewed(t))), want)
	}
}

func TestAnAdjustedPlanSaysWhatItKeptDroppedAndAdded(t *testing.T) {
	in := parsed("A{10,10,10,10,10,10} B{}", "A1>B A3>B").reviewed(t)
	in.Metrics.From = &result.Adjustment{
		Result: "monday", Kept: 1, Dropped: 1, Added: 1,
		DroppedMoves: []result.Move{{Shard: "A2", From: "A", To: "B"}}, AddedMoves: []result.Move{{Shard: "A3", From: "A", To: "B"}},
	}
	in.Annotate()
	page := write(t, in)
	wantAll(t, firstScreen(page), "It starts from monday: 1 move kept, 1 dropped, 1 added.")
	wantAll(t, text(page), "Dropped shard from to A2 A B Added shard from to A3 A B")
	wantAll(t, in.Summary(math.MaxInt), "monday: 1 move kept, 1 dropped, 1 added", "imbalance left: --from changes the earlier plan as little")
}

func TestManyAssumptionsAreFoldedBehindWhatWasNotChecked(t *testing.T) {
	in := parsed("A{30,30} B{}", "A2>B").reviewed(t)
	in.Metrics.Assumptions = []string{"One.", "Two.", "Three.", "Four.", "Five.", "Six.", "Zones were not checked."}
	wantAll(t, firstScreen(write(t, in)), "Assumed Zones were not checked. One. Two. Three. Four. and 2 more Five. Six.")
}

func TestAPoolHasNoBarsForAResourceThatItLacks(t *testing.T) {
	page := write(t, parsed("A[pool=hot]{30/20} B[pool=warm cap=100/0]{40/0}", "").reviewed(t))
	wantAll(t, firstScreen(page), "disk, % cpu, % A 30→ 30 20→ 20", "disk, % B 40→ 40")
}
