package diagnose

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testcluster"
	"github.com/sra/sra/model"
)

func TestShardCountsRefusalsAndNearestMisses(t *testing.T) {
	p := testcluster.Parse("A{30/5 group=g} B{80/0} C{75/99} D[fill=60]{45/0} E[cordon]{} F{90/0 group=g} G{70/0}")
	report := Snapshot(p, model.DefaultOptions()).Shard(0)
	refusals := map[string]int{}
	for _, refusal := range report.Refusals {
		refusals[string(refusal.Rule)+" "+refusal.Resource] = refusal.Machines
	}
	want := map[string]int{"capacity disk": 3, "capacity cpu": 1, "fill_limit disk": 1, "cordon ": 1, "conflict ": 1}
	if !reflect.DeepEqual(refusals, want) || report.Accepting != 1 || report.Destinations[0].Machine != "G" {
		t.Errorf("got %+v", report)
	}
	// F is no near miss, as room alone would not help it.
	misses := []Miss{
		{"B", "capacity", "disk", 30, 20, "needs 30, has 20 free"},
		{"D", "fill_limit", "disk", 30, 15, "needs 30, has 15 free"},
		{"C", "capacity", "cpu", 5, 1, "needs 5, has 1 free"},
	}
	if !reflect.DeepEqual(report.NearestMisses, misses) {
		t.Errorf("got %+v", report.NearestMisses)
	}
}

func randomCluster(seed uint64) *Cluster {
	options := model.DefaultOptions()
	p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 6, Shards: 16, Resources: 2}, 1, testcluster.All&^testcluster.Budgets)
	options.Rules, options.Pure = rules, true
	return Snapshot(p, options)
}

// wave turns arrivals into moves.
func (c *Cluster) wave(arrivals ...arrival) (moves []model.Move) {
	for _, a := range arrivals {
		if a.shard != noShard {
			moves = append(moves, model.Move{Shard: a.shard, From: c.at[a.shard], To: a.to})
		}
	}
	return moves
}

func TestTradesAreJudgedAsVerifyJudgesThem(t *testing.T) {
	verdicts := map[Kind]int{}
	for seed := range uint64(200) {
		c := randomCluster(seed)
		for s := range model.ShardID(len(c.at)) {
			a := arrival{s, model.MachineID((uint64(s) + seed) % 6), noShard}
			if shards := c.shardsOn(a.to); s%2 == 0 && len(shards) > 0 {
				a.leaving = shards[0]
			}
			if from := c.at[s]; from == model.Unassigned || from == a.to || !c.kept[from] || !c.kept[a.to] {
				continue
			}
			plan := &model.Plan{Waves: [][]model.Move{c.wave(a, c.back(a))}}
			if gain := c.measure.ImbalanceBefore() - c.measure.ImbalanceAfter(plan); math.Abs(gain-c.gain(a)) > 1e-6 {
				t.Fatalf("seed %d: %+v gains %v, not %v", seed, a, gain, c.gain(a))
			}
			kind := c.judge(a, 1).kind
			verdicts[kind]++
			_, err := constraints.Verify(c.p, c.options.Rules, plan)
			// Verify lets the counts get worse for a repair, which is not what a trade is for.
			if (err == nil) != (kind == Movable) && kind != Kind(constraints.RuleCountRange) {
				t.Fatalf("seed %d: %+v is judged %s, but Verify says %v", seed, a, kind, err)
			}
		}
	}
	if len(verdicts) < 12 {
		t.Errorf("too few rules were met: %v", verdicts)
	}
}

func TestAWayThatIsAdvisedIsSafe(t *testing.T) {
	ways := 0
	for seed := range uint64(300) {
		c := randomCluster(seed)
		for s := range model.ShardID(len(c.at)) {
			w := c.findWay(s, c.survey(s, constraints.RuleDrain, targetsTried))
			if w == nil || len(w.room) == 0 {
				continue
			}
			ways++
			rules := c.options.Rules
			rules.Waves = 2
			_, err := constraints.Verify(c.p, rules, &model.Plan{Waves: [][]model.Move{c.wave(w.room...), c.wave(w.move)}})
			if refusal, refused := errors.AsType[*constraints.PlanError](err); refused && refusal.Faults[0].Rule != constraints.RuleCountRange {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
	if ways < 50 {
		t.Errorf("only %d ways were found", ways)
	}
}

func TestHeadroomIsCountedMachineByMachine(t *testing.T) {
	// The typical shard is 30/10. Pooled, the 100 of free disk would take three of them.
	p := testcluster.Parse("A[reserved=20/0]{30/10} B{30/5,45/15} C[cap=55/200]{30/10} D[cordon]{15/10} X[borrowed]{}")
	room := Snapshot(p, model.DefaultOptions()).Inspect().Headroom[0]
	disk := ResourceRoom{Resource: "disk", Typical: 30, LargestShard: 50, Free: 100, LargestFree: 50, LargestFreeOn: "A", MoreShards: new(int64(1))}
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
		for s := range model.ShardID(len(c.at)) {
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

// Swapping the 30 with the 25 would gain 10 points, but only 0.2 of them beyond the tolerance.
func TestGainWithinTheToleranceIsNotWorthAMove(t *testing.T) {
	p := testcluster.Parse("A{30,25} B{25,20}")
	p.Resources[0].Tolerance = 4.9
	if cause := Snapshot(p, model.DefaultOptions()).Machine(0).Cause; cause.Kind != MinGain {
		t.Errorf("got %+v", cause)
	}
}
