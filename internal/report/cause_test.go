package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// diagnosed returns the metrics of a plan, with its causes and advice in words.
func diagnosed(t testing.TB, p *model.Problem, options model.Options, plan *model.Plan) *result.Metrics {
	t.Helper()
	in := input(p, plan)
	in.Options = options
	return in.reviewed(t).Metrics
}

// pairs describes that many machines with two shards of 24 each.
func pairs(machines int) (cluster string) {
	for m := range machines {
		cluster += fmt.Sprintf("M%d{24,24} ", m)
	}
	return cluster
}

func TestCausesAndAdvice(t *testing.T) {
	const full = "A{45/40,45/40} B{45/10,45/10} C{45/25,45/25}"
	for _, c := range []struct {
		name, cluster, plan, returned string
		change                        func(*model.Options)
		kind                          diagnose.Kind
		says, omits                   []string
	}{
		{name: "all machines full", cluster: full, kind: diagnose.Transient,
			says: []string{"too little headroom in disk", "needs 45 disk, and B has 10 free", "Borrow"}, omits: []string{"try --waves"}},
		// The disks are uneven, and the swap that would mend that has either machine at 135% of its CPU for a while.
		{name: "the margin of CPU", cluster: "A{30/45,30/45} B{5/45,5/45}", kind: diagnose.Transient,
			says: []string{"too little headroom in cpu while shards move", "needs 45 cpu, and B has 10 free until", "Borrow"}, omits: []string{"transient", "stopped short"}},
		{name: "the margin of CPU is no ceiling", cluster: "A{30/45,30/45} B{5/45,5/45}", kind: diagnose.Transient,
			change: func(o *model.Options) { o.MaxUtilization = map[string]float64{"cpu": 92} }, says: []string{"B has 10 free until"}, omits: []string{"ceiling"}},
		{name: "full, with a way station", cluster: full + " X[borrowed]{}", returned: "X", kind: diagnose.Transient, says: []string{"try --waves 3"}},
		{name: "solved by exchange", cluster: "A{45/40,45/40} B{45/10,45/10} X[borrowed]{} Y[borrowed]{} C{45/25,45/25}",
			plan: "A1>X B1>X A2>Y B2>Y", returned: "A B", kind: diagnose.Balanced, omits: []string{"--waves"}},
		{name: "one huge shard", cluster: "A{70} B{10,10} C{10}", kind: diagnose.HugeShard, says: []string{"shard A1 is too large", "70.0%", "33.3%"}},
		{name: "a large shard with a larger machine for it", cluster: "A{70} B[cap=400]{10,10}", kind: diagnose.Movable},
		// A third shard is 4 points lighter on B, but it puts B nearly as far above the target as A was.
		{name: "equal shards that do not divide", cluster: "A{24,24,24} B[cap=106]{24,24} " + pairs(10), kind: diagnose.ShardSizes, omits: []string{"stopped short"}},
		{name: "nothing worth doing", cluster: "A{30,30.2} B{29.9} C{30}", kind: diagnose.ShardSizes},
		{name: "a negligible remainder", cluster: "A{31} B{29} C{30}", kind: diagnose.Balanced},
		{name: "many small shards", cluster: "A{" + strings.Repeat("1,", 60) + "} B{}", kind: diagnose.Movable},
		{name: "many small shards and a budget", cluster: "A{" + strings.Repeat("1,", 60) + "} B{}", plan: "A1>B",
			change: func(o *model.Options) { o.MaxMoves = 1 }, kind: diagnose.Budget},
		{name: "one small shard beside a huge one", cluster: "A{60,1} B{}", kind: diagnose.HugeShard},
		{name: "a huge shard that is pinned too", cluster: "A{60 pinned} B{}", kind: "pin", says: []string{"and the sizes of the shards"}},
		{name: "machines of other proportions", cluster: "A[cap=200/100]{30/30,30/30} B[cap=100/200]{30/30,30/30}", kind: diagnose.TradeOff},
		{name: "room only above the margin", cluster: "A{60/30,8/20,8/20} B{84/0 pinned}", kind: diagnose.Margin, says: []string{"--fill-limit"}},
		{name: "fill limits", cluster: "A[fill=85]{67} B[fill=85]{67} C[drain]{67}", says: []string{"31 short of disk under the fill limit"}},
		{name: "a machine may stay above its fill limit", cluster: "A[fill=85]{95} B[fill=85]{67} C[drain]{20}", says: []string{"2 short"}},
		{name: "a cordon", cluster: "A[cordon]{10} B{67} C[drain]{40}", says: []string{"7 short of disk, as cordoned"}},
		{name: "the margin", cluster: "A[zone=a]{50 group=x} B[zone=a]{45 group=y} C[zone=b]{50 group=x} -{45 group=y}",
			says: []string{"zone b is 5 short of disk under the default fill limit of 90%", "raise --fill-limit"}},
		{name: "pins", cluster: "A{30 pinned,30 pinned} B{}", kind: "pin", says: []string{"pinned"}},
		{name: "cordon", cluster: "A{30,30} B[cordon]{}", kind: "cordon"},
		{name: "replicas", cluster: "A{30 group=x,30 group=y} B{1 group=x pinned,1 group=y pinned}", kind: "conflict"},
		{name: "count ranges", cluster: "A[min=2]{30,30} B{}", kind: "count_range"},
		{name: "budget", cluster: "A{20,20,20} B{} C{}", plan: "A1>B", change: func(o *model.Options) { o.MaxMoves = 1 }, kind: diagnose.Budget},
		{name: "repair only", cluster: "A{30,30} B{}", change: func(o *model.Options) { o.RepairOnly = true }, kind: diagnose.RepairOnly, omits: []string{"--min-gain"}},
		{name: "price", cluster: "A{30,24} B{27,19}", change: func(o *model.Options) { o.MinGain = 2 }, kind: diagnose.MinGain},
		{name: "space held by the last wave", cluster: "A{30/30,30/30} B{60/0,30/0} C{0/30}", plan: "B1>C", kind: diagnose.Waves, says: []string{"--waves 3"}},
		{name: "overfull on the way", cluster: "A{40,30} B{60} C{60} D[drain]{50}", kind: diagnose.Unplaced,
			says: []string{"needs 50 disk; the largest free space is 40", "More waves", "A can take shard D1 once", "--waves 2"}},
		{name: "greedy dead end", cluster: "A{50 group=x,50 group=y} B{50 group=x,50 group=y} C{50 group=z} D[drain]{50 group=z}", says: []string{"--waves 2"}},
		{name: "cannot be repaired", cluster: "A{60,30,30,20} B{80} C{90}", plan: "A4>B",
			says: []string{"the cluster is 10 short of disk", "needs 30 disk; the largest free space is 10"}, omits: []string{"--waves"}},
		{name: "free space in pieces", cluster: "A{80} B{80} C[drain]{30}",
			says: []string{"shard C1 needs 30 disk; the largest free space is 20"}, omits: []string{"--waves", "short of"}},
		{name: "ceiling below the mean", cluster: "A{70} B{70}", change: func(o *model.Options) { o.MaxUtilization = map[string]float64{"disk": 60} },
			says: []string{"20 short of disk under the ceiling"}},
		{name: "too few zones", cluster: "A[zone=a]{9 group=g max_per_zone=1} B[zone=a]{9 group=g} C[zone=b]{9 group=g} D[zone=b]{}",
			says: []string{"no machine outside zone a takes shard A1, 2 of 2 by the zone rule"}, omits: []string{"further"}},
		{name: "repair stopped by the budget", cluster: "A{} D[drain]{10,10}", plan: "D1>A", change: func(o *model.Options) { o.MaxMoves = 1 },
			says: []string{"A larger budget"}},
		{name: "new hardware listed as borrowed", cluster: "A{10} D[drain]{10} X[borrowed]{}", plan: "D1>A", returned: "X", says: []string{"Every borrowed machine goes back"}},
		{name: "exchange for a larger machine", cluster: "A{50} B{25,25} X[borrowed cap=200]{}", plan: "A1>X B1>X", returned: "A", kind: diagnose.Exchange},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, options := testcluster.Parse(c.cluster), model.DefaultOptions()
			options.Waves, options.MinGain = 1, 0.05
			if c.change != nil {
				c.change(&options)
			}
			d := diagnosed(t, p, options, testcluster.Plan(p, c.plan, strings.Fields(c.returned)...))
			text := d.MainCause.Message + "\n" + strings.Join(d.Notes, "\n")
			t.Log(text) // shown on failure
			if c.kind != "" && d.MainCause.Kind != c.kind {
				t.Errorf("the main cause is %s, want %s", d.MainCause.Kind, c.kind)
			}
			for _, words := range c.says {
				if !strings.Contains(text, words) {
					t.Errorf("it does not say %q", words)
				}
			}
			for _, words := range c.omits {
				if strings.Contains(text, words) {
					t.Errorf("it says %q", words)
				}
			}
		})
	}
}

// JSON refuses a figure that is not finite.
func TestOutcomeOfAnyClusterIsFiniteAndWorded(t *testing.T) {
	for seed := range uint64(400) {
		options := model.DefaultOptions()
		p, rules := testcluster.Case(seed, []testcluster.Size{testcluster.Tiny, testcluster.Small}[seed%2], 2, testcluster.All&^testcluster.LoadedBorrowed)
		options.Rules = rules
		d := diagnosed(t, p, options, &model.Plan{Returned: p.Borrowed()})
		text, err := json.Marshal(d)
		if err != nil || strings.Contains(string(text), `"message":""`) || strings.Contains(string(text), "NaN") || strings.Contains(string(text), "%!") {
			t.Fatalf("seed %d: %v: %s", seed, err, text)
		}
	}
}
