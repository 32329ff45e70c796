package diagnose

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestShardCountsRefusalsAndNearestMisses(t *testing.T) {
	p := testcluster.Parse("A{30/5 group=g} B{80/0} C{75/99} D[fill=60]{45/0} E[cordon]{} F{90/0 group=g} G{60/0}")
	report := Snapshot(p, model.DefaultOptions()).Shard(0)
	refusals := map[string]int{}
	for _, refusal := range report.Refusals {
		refusals[string(refusal.Kind)+" "+ResourceID(p, refusal.Resource)] = refusal.Machines
	}
	want := map[string]int{"capacity disk": 3, "capacity cpu": 1, "fill_limit disk": 1, "cordon ": 1, "conflict ": 1}
	if !reflect.DeepEqual(refusals, want) || report.Accepting != 1 || p.MachineName(report.Destinations[0]) != "G" {
		t.Errorf("got %+v", report)
	}
	// F is no near miss, as room alone would not help it.
	var misses []string
	for _, o := range report.Misses {
		misses = append(misses, fmt.Sprint(p.MachineName(o.To), " ", o.Kind, " ", p.ResourceName(o.Resource), " ", o.Needs, o.Free))
	}
	if want := []string{"B capacity disk 30 20", "D fill_limit disk 30 15", "C capacity cpu 5 1"}; !reflect.DeepEqual(misses, want) {
		t.Errorf("got %q", misses)
	}
}

func randomCluster(seed uint64) *Cluster {
	options := model.DefaultOptions()
	p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 6, Shards: 16, Resources: 2}, 1, testcluster.All&^testcluster.Budgets)
	options.Rules, options.Pure = rules, seed%2 == 0
	return Snapshot(p, options)
}

func wave(trades ...Trade) (moves []model.Move) {
	for _, t := range trades {
		moves = append(moves, model.Move{Shard: t.Shard, From: t.From, To: t.To})
	}
	return moves
}

func TestTradesAreJudgedAsVerifyJudgesThem(t *testing.T) {
	met := map[Kind]int{}
	for seed := range uint64(200) {
		c := randomCluster(seed)
		for s := range model.ShardID(len(c.p.Shards)) {
			tried := c.move(s, model.MachineID((uint64(s)+seed)%6))
			if shards := c.shardsOn(tried.To); s%2 == 0 && len(shards) > 0 {
				tried.Other = shards[0]
			}
			if tried.From == model.Unassigned || tried.From == tried.To || !c.kept[tried.From] || !c.kept[tried.To] {
				continue
			}
			plan := &model.Plan{Waves: [][]model.Move{wave(tried.halves()...)}}
			if gain := totalCost(c, c.p, c.p.Homes()) - totalCost(c, c.p, plan.Placement(c.p)); math.Abs(gain-c.gain(tried, 1, nil)) > 1e-6 {
				t.Fatalf("seed %d: %+v gains %v, not %v", seed, tried, gain, c.gain(tried, 1, nil))
			}
			obstacles := c.obstacles(nil, tried, math.Inf(1))
			for _, o := range obstacles {
				met[o.Kind]++
			}
			_, err := constraints.Verify(c.p, c.planning.Rules, plan)
			// Verify lets the counts get worse for a repair, which is not what a trade is for.
			waived := err == nil && len(obstacles) == 1 && c.worsensCounts(tried)
			if (err == nil) != (len(obstacles) == 0) && !waived {
				t.Fatalf("seed %d: %+v meets %+v, but Verify says %v", seed, tried, obstacles, err)
			}
		}
	}
	if len(met) < 12 {
		t.Errorf("too few rules were met: %v", met)
	}
}

func TestARepairThatIsAdvisedIsSafe(t *testing.T) {
	found := map[bool]int{}
	for seed := range uint64(300) {
		c := randomCluster(seed)
		for s := range model.ShardID(len(c.p.Shards)) {
			r := c.findRepair(s, c.ask(s, constraints.RuleDrain, targetsTried))
			if r == nil {
				continue
			}
			found[r.NeedsMargin] += min(1, len(r.MakingRoom))
			rules := c.planning.Rules
			rules.Waves, rules.Margin = 2, rules.Margin && !r.NeedsMargin
			plan := &model.Plan{Waves: [][]model.Move{wave(r.MakingRoom...), wave(r.Move)}}
			if _, err := constraints.VerifyWaiving(c.p, rules, plan, func(f constraints.Fault) bool { return f.Rule == constraints.RuleCountRange }); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
	if found[false] < 50 || found[true] == 0 {
		t.Errorf("too few repairs made room, by whether they need the margin: %v", found)
	}
}

// A shortfall is a proof, so no plan may end without a violation.
func TestAShortfallOfSpaceIsNeverRepaired(t *testing.T) {
	short := map[constraints.Rule]int{}
	for seed := range uint64(1500) {
		options := model.DefaultOptions()
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 3, Shards: 6, Resources: 1}, 2, testcluster.All)
		options.Rules = rules
		for _, shortfall := range Snapshot(p, options).SpaceShortfalls() {
			if shortfall.Rule == constraints.Rule(Margin) {
				rules = options.PlanningRules()
			}
			short[shortfall.Rule]++
			if optimum := testcluster.Exhaustive(p, rules); optimum != nil && optimum.Severity.None() {
				t.Errorf("seed %d: %+v, but a plan repairs it all", seed, shortfall)
			}
		}
	}
	if len(short) < 4 {
		t.Errorf("too few kinds of shortfall were met: %v", short)
	}
}

func TestSkewedIndexes(t *testing.T) {
	shards := func(n int) string { return "{" + strings.Repeat("1 index=i,", n) + "}" }
	for cluster, want := range map[string][]SkewedIndex{
		"A" + shards(6) + " B" + shards(2) + " C{} D{}":                        {{Index: "i", Shards: 8, Fullest: "A", Holds: 6, Share: 2, Surplus: 4}},
		"A" + shards(3) + " B" + shards(1) + " C{} D{}":                        {}, // a small index
		"A" + shards(4) + " B" + shards(1) + " C" + shards(1) + " D{} E{} F{}": {}, // no more than chance
		"A[cap=400]" + shards(16) + " B" + shards(4) + " C" + shards(4):        {}, // in proportion to the machines
		"A[pool=hot]" + shards(8) + " B[pool=cold]{} C[pool=cold]{}":           {},
		"A[drain]" + shards(8) + " B" + shards(2) + " C" + shards(2) + " D{}":  {},
	} {
		if got := Snapshot(testcluster.Parse(cluster), model.DefaultOptions()).skewedIndexes(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", cluster, got)
		}
	}
}

func TestHeadroomIsCountedMachineByMachine(t *testing.T) {
	// The typical shard is 30/10. Pooled, the 100 of free disk would take three of them.
	p := testcluster.Parse("A[reserved=20/0]{30/10} B{30/5,45/15} C[cap=55/200]{30/10} D[cordon]{15/10} X[borrowed]{}")
	room := Snapshot(p, model.DefaultOptions()).Inspect().Headroom[0]
	disk := ResourceRoom{Resource: "disk", Typical: 30, Free: 100, LargestFree: 50, LargestFreeOn: "A", MoreShards: new(int64(1))}
	machines := []MachineRoom{{"A", 1, "disk"}, {"B", 0, "disk"}, {"C", 0, "disk"}}
	if *room.MoreShards != 1 || room.RunsOutFirst != "disk" || !reflect.DeepEqual(room.Resources[0], disk) || !reflect.DeepEqual(room.Machines, machines) {
		t.Errorf("got %+v", room)
	}
}

func TestEveryReportIsFinite(t *testing.T) {
	clusters := []*Cluster{
		Snapshot(testcluster.Parse("A{}"), model.DefaultOptions()),
		Snapshot(testcluster.Parse("A[drain]{5}"), model.DefaultOptions()),
		Snapshot(testcluster.Parse("A[cap=0]{5} B[cap=0]{0}"), model.DefaultOptions()),
	}
	for seed := range uint64(200) {
		clusters = append(clusters, randomCluster(seed))
	}
	for i, c := range clusters {
		reports := []any{c.Inspect()}
		for s := range model.ShardID(len(c.p.Shards)) {
			reports = append(reports, c.Shard(s))
		}
		for m := range c.machineCount() {
			reports = append(reports, c.Machine(m))
		}
		if _, err := json.Marshal(reports); err != nil {
			t.Fatalf("cluster %d: %v", i, err)
		}
	}
}
