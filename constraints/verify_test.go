package constraints_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func rulesWith(change func(*model.Rules)) model.Rules {
	rules := model.DefaultOptions().Rules
	rules.Waves = 2
	if change != nil {
		change(&rules)
	}
	return rules
}

func ceiling(percent float64) func(*model.Rules) {
	return func(r *model.Rules) { r.MaxUtilization = map[string]float64{"disk": percent} }
}

func faultsOf(t *testing.T, p *model.Problem, rules model.Rules, plan *model.Plan) []constraints.Fault {
	t.Helper()
	_, err := constraints.Verify(p, rules, plan)
	if refusal, refused := errors.AsType[*constraints.PlanError](err); refused {
		return refusal.Faults
	} else if err != nil {
		t.Fatal(err)
	}
	return nil
}

// Most faults stand beside the nearest plan that is valid, whose rule is "".
func TestVerify(t *testing.T) {
	const (
		overfull = "A{40,30} B{60} C{60} D[drain]{50}"
		zones    = "A[zone=1 drain]{9 group=g} B[zone=2 drain]{9 group=g} C[zone=3]{9 group=g} D[zone=2]{} E[zone=1]{}"
	)
	noExchange := func(r *model.Rules) { r.NoExchange = true }
	byCapacity := func(r *model.Rules) { r.Quota = model.QuotaCapacity }
	for _, c := range []struct {
		cluster, plan, returned string
		change                  func(*model.Rules)
		rule                    constraints.Rule
		says                    string
	}{
		{"A{30} B{70}", "A1>B", "", nil, "", ""},
		{"A{30} B{71}", "A1>B", "", nil, "capacity", "wave 1: B would go from 71 to 101 disk, 1 over its capacity of 100"},
		{"A{30} B[reserved=1]{70}", "A1>B", "", nil, "capacity", "capacity of 99"},
		{"A{0} B[cap=0]{}", "A1>B", "", nil, "", ""},
		{"A{1} B[cap=0]{}", "A1>B", "", nil, "capacity", ""},
		{"A[cap=0.3]{0.1} B[cap=0.3]{0.2}", "A1>B", "", nil, "", ""},
		{overfull, "A2>B; D1>A", "", nil, "", ""},
		{overfull, "A2>B D1>A", "", nil, "transient", "A would go from 70 to 120 disk"},
		{overfull, "A2>B; D1>A", "", func(r *model.Rules) { r.Waves = 1 }, "waves", "2 waves"},
		{"A{1/60} B{1/60}", "A1>B B1>A", "", nil, "", ""},
		{"A{1/60} B{1/60}", "A1>B; B1>A", "", nil, "capacity", "wave 1: B would go from 60 to 120 cpu"},

		// A start that is broken may stay so, but gets no worse.
		{"A{60,60} B{0}", "B1>A", "", nil, "", ""},
		{"A{60,60} B{1}", "A1>B B1>A", "", nil, "transient", ""},
		{"A{1/90,1/30} B{1/30}", "A2>B B1>A", "", nil, "", ""},
		{"A{1/90,1/30} B{1/31}", "A2>B B1>A", "", nil, "capacity", ""},
		{"A{1/90,1/30} B{1/30}", "A2>B; B1>A", "", nil, "capacity", "wave 2"},
		{"A{1 group=g,1 group=g} B{1}", "B1>A", "", nil, "", ""},
		{"A{1 group=g,1 group=g} B{1 group=g} C{}", "A1>C B1>A", "", nil, "conflict", "3 shards"},

		{"A{1 group=g} B{1 group=g} C{}", "B1>C; A1>B", "", nil, "", ""},
		{"A{1 group=g} B{1 group=g} C{}", "B1>C A1>B", "", nil, "conflict", "with shard A1, B would hold 2 shards of group g"},
		{"A{1 group=g} B{1 group=g} C{}", "A1>C B1>C", "", nil, "conflict", ""},
		{"A{1 group=g} -{1 group=g}", "U1>A", "", nil, "conflict", ""},
		{zones, "A1>E B1>D", "", nil, "", ""},
		{zones, "A1>D; B1>E", "", nil, "zone", "wave 1: with shard A1, zone 2 would hold 2"},
		{zones, "A1>D B1>E", "", nil, "zone", ""},
		{"A{1 index=i max_per_machine=2} B{1 index=i} C{1 index=i}", "B1>A", "", nil, "", ""},
		{"A{1 index=i max_per_machine=2} B{1 index=i} C{1 index=i}", "B1>A C1>A A1>B", "", nil, "index_spread", "3 shards of index i"},

		{"A[drain]{1 pinned} B{}", "A1>B", "", nil, "pin", ""},
		{"A{1} B[cordon]{}", "A1>B", "", nil, "cordon", ""},
		{"A{1} B[drain]{} C{}", "A1>B; A1>C", "", nil, "drain", ""},
		{"A[pool=hot]{1} B[pool=cold]{}", "A1>B", "", nil, "pool", "not in pool hot"},
		{"A[pool=hot]{1 pool=cold} B[pool=cold]{}", "A1>B", "", nil, "", ""},
		{"A{1 requires=a+b} B[labels=b+c+a]{}", "A1>B", "", nil, "", ""},
		{"A{1 requires=a+b} B[labels=a]{}", "A1>B", "", nil, "labels", ""},

		{"A{30} B[fill=80]{50}", "A1>B", "", nil, "", ""},
		{"A{30} B[fill=80]{50,1}", "A1>B B2>A", "", nil, "fill_limit", "1 over its fill limit of 80"},
		{"A{30} B{50}", "A1>B", "", ceiling(80), "", ""},
		{"A{30} B{50}", "A1>B", "", ceiling(79), "ceiling", ""},

		{"A{1,1} B{}", "A1>B; A1>A", "", func(r *model.Rules) { r.MaxMoves = 2 }, "", ""},
		{"A{1,1} B{}", "A1>B; A1>A", "", func(r *model.Rules) { r.MaxMoves = 1 }, "budget", "2 moves"},
		{"A{8} B{}", "A1>B; A1>A", "", func(r *model.Rules) { r.MaxMoved = map[string]float64{"disk": 16} }, "", ""},
		{"A{8} B{}", "A1>B; A1>A", "", func(r *model.Rules) { r.MaxMoved = map[string]float64{"disk": 15} }, "budget", "moves 16 disk"},

		{"A{1} X[borrowed cap=200]{}", "A1>X", "A", nil, "", ""},
		{"A{1} X[borrowed cap=200]{}", "A1>X", "A", byCapacity, "quota", "200 borrowed, but 100 returned"},
		{"A[cap=200]{1} X[borrowed]{}", "A1>X", "A", byCapacity, "", ""},
		{"A{1} X[borrowed]{}", "A1>X", "", nil, "quota", "1 borrowed, but 0 returned"},
		{"A{1} B{} X[borrowed]{}", "", "B X", nil, "quota", "but 2 returned"},
		{"A{1} X[borrowed]{} Y[borrowed]{}", "", "X X", nil, "quota", "twice"},
		{"A{0} X[borrowed]{}", "", "A", nil, "vacant", ""},
		{"A{} X[borrowed]{1}", "", "X", nil, "vacant", ""},
		{"A[unreturnable]{1} X[borrowed]{}", "A1>X", "A", nil, "quota", "not returnable"},
		{"A[drain]{1} B{1} X[borrowed]{}", "A1>X", "A", nil, "quota", "pays no quota"},
		{"A[zone=a]{} B[zone=b]{1} X[borrowed zone=b]{}", "", "A", nil, "quota", "nothing was borrowed"},
		{"A[pool=a]{} B[pool=b]{1} X[borrowed pool=b]{}", "", "A", nil, "quota", "nothing was borrowed"},
		{"A{1} X[borrowed]{}", "A1>X; A1>A", "X", nil, "", ""},
		{"A{1} X[borrowed]{}", "A1>X; A1>A", "X", noExchange, "no_exchange", ""},
		{"A{} X[borrowed]{}", "", "A", noExchange, "quota", "--no-exchange"},

		{"A[min=1]{1} B{1}", "A1>B; B1>A", "", nil, "", ""},
		{"A[min=1]{1} B{1}", "A1>B", "", nil, "count_range", "A holds 0 shards and should end with at least 1"},
		{"A[min=1]{1} X[borrowed]{}", "A1>X", "A", nil, "", ""},
		{"A{1 index=i end_max=1} B{1 index=i}", "A1>B", "", nil, "count_range", "2 shards of index i"},
		{"A{60,60} B[max=1]{1}", "A1>B", "", nil, "", ""},    // for the sake of the overload
		{"A[drain]{1} B[max=1]{1}", "A1>B", "", nil, "", ""}, // or of the drain

		{"A{1} B{}", "A1>A", "", nil, "placement", "same machine"},
		{"A{1} B{} C{}", "A1>B A1>C", "", nil, "placement", "twice"},
	} {
		p := testcluster.Parse(c.cluster)
		faults := faultsOf(t, p, rulesWith(c.change), testcluster.Plan(p, c.plan, strings.Fields(c.returned)...))
		if (len(faults) == 0) != (c.rule == "") || (len(faults) > 0 && (faults[0].Rule != c.rule || !strings.Contains(faults[0].String(), c.says))) {
			t.Errorf("%s with %q: got %v %+v, want %q: %s", c.cluster, c.plan, faults, faults[:min(1, len(faults))], c.rule, c.says)
		}
	}
}

func TestVerifyRefusesMovesFromNowhere(t *testing.T) {
	p := testcluster.Parse("A{1} B{} C{}")
	for _, move := range []model.Move{{From: 1, To: 2}, {From: -1, To: 2}, {To: -1}, {To: 3}, {From: -2, To: 1}, {Shard: 1, To: 1}, {Shard: -1, To: 1}} {
		if faults := faultsOf(t, p, rulesWith(nil), &model.Plan{Waves: [][]model.Move{{move}}}); len(faults) != 1 || faults[0].Rule != constraints.RulePlacement {
			t.Errorf("%+v: got %v", move, faults)
		}
	}
	if faults := faultsOf(t, p, rulesWith(nil), &model.Plan{Returned: []model.MachineID{3}}); len(faults) != 1 {
		t.Errorf("an unknown returned machine: got %v", faults)
	}
}

func TestReplayLoads(t *testing.T) {
	p := testcluster.Parse("A{40/10,30/20} B{10/50} C{}")
	replay, err := constraints.Verify(p, rulesWith(nil), testcluster.Plan(p, "A2>B B1>A; B1>C"))
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(replay.Before.Values, replay.Peak.Values, replay.After.Values)
	want := []int64{70, 30, 10, 50, 0, 0 /* peak */, 80, 80, 40, 70, 10, 50 /* after */, 40, 10, 30, 20, 10, 50}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestFractionalAmountsHaveAnAllowance(t *testing.T) {
	for demand, valid := range map[string]bool{"50.00000010": true, "50.00000011": false} {
		p := testcluster.Parse("A{" + demand + "} B{50}")
		p.Resources[0].Fractional = true
		if faults := faultsOf(t, p, rulesWith(nil), testcluster.Plan(p, "A1>B")); (len(faults) == 0) != valid {
			t.Errorf("%s: got %v", demand, faults)
		}
	}
}

func BenchmarkVerifyMillionShards(b *testing.B) {
	size := testcluster.Size{Leaves: 71_000, Shards: 1_000_000, Resources: 2}
	p := testcluster.Random(1, size, testcluster.Paper|testcluster.Zones)
	// An empty twin of every machine takes each third shard of it, over two waves.
	plan := &model.Plan{Waves: make([][]model.Move, 2)}
	for m := range size.Leaves {
		p.AddMachine(p.Machines[m], p.Capacity.Row(m)...)
	}
	for s := 0; s < size.Shards; s += 3 {
		home := p.Shards[s].Home
		plan.Waves[s%2] = append(plan.Waves[s%2], model.Move{Shard: model.ShardID(s), From: home, To: home + model.MachineID(size.Leaves)})
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := constraints.Verify(p, rulesWith(nil), plan); err != nil {
			b.Fatal(err)
		}
	}
}
