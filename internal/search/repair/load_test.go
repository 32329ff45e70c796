package repair_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// fleet returns a machine's shards: count alike. More than 100 in all take the solver's path for large clusters.
func fleet(count int, shard string) string { return strings.Repeat(shard+",", count-1) + shard }

func TestRepairOnlyMovesNothingForBalance(t *testing.T) {
	for _, minGain := range []float64{0, 0.5} {
		change := func(o *model.Options) { o.MinGain = minGain }
		p := dealt(1, 9, 3, 100, 10)
		if o := solve(t, p, repairOnly, change); o.plan.Moves() > 0 {
			t.Errorf("min gain %v: %d moves, with nothing to repair", minGain, o.plan.Moves())
		}
		p.Machines[0].State = model.Drain
		o := solve(t, p, repairOnly, change)
		if held := (len(p.Shards) + 8) / 9; o.plan.Moves() != held || len(o.ViolationsAfter) > 0 {
			t.Errorf("min gain %v: %d moves drain %d shards, and leave %v", minGain, o.plan.Moves(), held, o.ViolationsAfter)
		}
		// The shards that must move still go where there is most room: to the empty machine of their zone.
		if gained := float64(o.After.Row(9)[0]) / float64(o.Before.Row(0)[0]); gained < 0.8 {
			t.Errorf("min gain %v: the empty machine takes only %.0f%% of the data", minGain, 100*gained)
		}
	}
}

func TestRepairOnlyCopiesTheLeast(t *testing.T) {
	idle := " B{" + fleet(60, "0.5/0.1") + "} C{" + fleet(60, "0.5/0.1") + "}"
	for _, c := range []struct {
		name, hot, resource string
		moved               float64
	}{
		{"the smallest shard that is enough", "A{40/1, 30/1, 12/1, 6/1, 2/1}", "disk", 12},
		{"two small shards before a large one", "A{40/1, 39/1, 6/1, 5/1}", "disk", 11},
		{"a busy shard that holds little", "A{30/40, 20/30, 2/15, 10/5}", "cpu", 2},
	} {
		p := testcluster.Parse(c.hot + idle)
		o := solve(t, p, repairOnly, ceiling(c.resource, 80))
		if moved := p.Resources[0].Value(o.plan.Moved(p)[0]); moved != c.moved || len(o.ViolationsAfter) > 0 {
			t.Errorf("%s: copied %v, want %v; left %v", c.name, moved, c.moved, o.ViolationsAfter)
		}
	}
}

// Three machines are at 96%, 90% and 84%. Only 18 points may move, which brings them all to 84%.
func TestScarceRepairsGoToTheHottestMachines(t *testing.T) {
	hot := "A{" + fleet(48, "2") + "} B{" + fleet(45, "2") + "} C{" + fleet(42, "2") + "} "
	for name, c := range map[string]struct {
		cold   string
		change func(*model.Options)
	}{
		"moves": {"D{} E{}", func(o *model.Options) { o.MaxMoves = 9 }},
		"data":  {"D{} E{}", func(o *model.Options) { o.MaxMoved = map[string]float64{"disk": 18} }},
		"room":  {"D{52 pinned} E[cordon]{}", func(*model.Options) {}},
	} {
		for _, pure := range []bool{false, true} {
			o := solve(t, testcluster.Parse(hot+c.cold), ceiling("disk", 70), c.change, func(o *model.Options) { o.Pure = pure })
			if o.peak() != 84 {
				t.Errorf("with too few %s (pure: %v), the machines end at %v", name, pure, o.levels())
			}
		}
	}
}

func TestACeilingBelowTheTargetStillLowersThePeak(t *testing.T) {
	p := dealt(1, 9, 3, 20, 5)
	low, free := ceiling("disk", model.NewMeasure(p).Target(0)[0]/2), solve(t, p)
	for name, o := range map[string]outcome{"by default": solve(t, p, low), "with repair only": solve(t, p, low, repairOnly)} {
		if o.peak() > free.peak()+0.5 {
			t.Errorf("%s the peak is %.1f%%, and %.1f%% with no ceiling", name, o.peak(), free.peak())
		}
		if o.SeverityAfter.None() || !slices.ContainsFunc(o.ViolationsAfter, func(v constraints.Violation) bool { return v.Rule == constraints.RuleCeiling }) {
			t.Errorf("%s the ceiling is no violation", name)
		}
	}
}

func TestRepairOnlyLeavesAPoolThatMeetsTheCeiling(t *testing.T) {
	p := testcluster.Parse("A[pool=hot]{" + fleet(45, "2") + "} B[pool=hot]{" + fleet(25, "2") + "} C[pool=cold]{" + fleet(50, "1") + "} D[pool=cold]{}")
	o := solve(t, p, repairOnly, ceiling("disk", 60))
	if levels := o.levels(); !slices.Equal(levels, []float64{0, 50, 70, 70}) || o.plan.Moves() != 10 {
		t.Errorf("the machines end at %v after %d moves", levels, o.plan.Moves())
	}
}

// The target is 70%, but the borrowed machine is four times as large as the one that it replaces.
func TestALargerBorrowedMachineBringsACeilingWithinReach(t *testing.T) {
	o := solve(t, testcluster.Parse("A{35,35} B{35,35} X[borrowed cap=400]{}"), ceiling("disk", 40))
	if len(o.ViolationsAfter) > 0 {
		t.Errorf("the machines end at %v", o.levels())
	}
}

// The machines of each zone are level, and stay so if the drained shards are dealt out evenly.
func TestADrainOfALevelClusterMovesNothingElse(t *testing.T) {
	p := dealt(1, 12, 0, 100, 10)
	level := solve(t, p, func(o *model.Options) { o.Pure = true })
	held := 0
	for s, m := range level.Placement {
		p.Shards[s].Home = m
		if m < zones {
			held++
		}
	}
	for m := range zones {
		p.Machines[m].State = model.Drain
	}
	if o := solve(t, p); o.plan.Moves() != held || len(o.ViolationsAfter) > 0 {
		t.Errorf("%d moves drain %d shards, and leave %v", o.plan.Moves(), held, o.ViolationsAfter)
	}
}
