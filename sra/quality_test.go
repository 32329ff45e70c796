package sra_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// The limits in this file lie a little above what the solver reaches. Effort, not the clock, ends
// each search, so a failure means that the search has got worse.

func generate(t *testing.T, name string) *model.Problem {
	t.Helper()
	p, err := datasets.Generate(datasets.Recipe{Name: name, Machines: 150, ExchangeablePercent: 5, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// peakExcess returns how far the hottest kept machine ends above the target, in any resource.
func peakExcess(replay *constraints.Replay) (peak float64) {
	for m, kept := range replay.Kept {
		for r, load := range replay.After.Row(m) {
			if kept {
				peak = max(peak, replay.Limits.Measure.Deviation(model.MachineID(m), r, load))
			}
		}
	}
	return peak
}

// shareCopied returns the share of the copied resource that the chosen moves carry.
func shareCopied(p *model.Problem, plan *model.Plan, chosen func(model.Move) bool) float64 {
	size, copied, all := model.NewNetwork(p, &model.Timing{}).Size, 0.0, 0.0
	for s := range model.ShardID(len(p.Shards)) {
		all += float64(size(s))
	}
	for _, wave := range plan.Waves {
		for _, move := range wave {
			if chosen(move) {
				copied += float64(size(move.Shard))
			}
		}
	}
	return copied / all
}

func anyMove(model.Move) bool { return true }

func TestDefaultPlansCoolThePeakAndCopyLittle(t *testing.T) {
	for name, limit := range map[string]struct{ peak, share float64 }{
		"c1": {2.3, 0.113}, "c4": {3.2, 0.22}, "c5": {2.3, 0.266}, "c8": {3.5, 0.44},
	} {
		p, options := generate(t, name), model.DefaultOptions()
		solution, replay := solve(t, 1, p, options)
		if _, err := constraints.Verify(p, options.PlanningRules(), &solution.Plan); err != nil {
			t.Errorf("%s passes the margin: %v", name, err)
		}
		if peak, share := peakExcess(replay), shareCopied(p, &solution.Plan, anyMove); peak > limit.peak || share > limit.share {
			t.Errorf("%s: the peak ends %.2f above the target for %.3f of the data; the limits are %v", name, peak, share, limit)
		}
	}
}

func TestPurePlansKeepTheirImbalance(t *testing.T) {
	for name, limit := range map[string]float64{"c1": 9.5, "c3": 4.7, "c6": 1370} {
		p, options := generate(t, name), model.DefaultOptions()
		options.Pure = true
		solution, replay := solve(t, 1, p, options)
		if imbalance := replay.Limits.Measure.ImbalanceAfter(&solution.Plan); imbalance > limit || len(solution.Plan.Waves) != 1 {
			t.Errorf("%s: imbalance %.1f in %d waves, want at most %v in one", name, imbalance, len(solution.Plan.Waves), limit)
		}
	}
}

// Borrowed machines that are not needed must cost next to nothing. Where machines differ, a needless
// exchange leaves a gap in capacity that no trade can close.
func TestNeedlessExchangeIsNotMade(t *testing.T) {
	p, err := datasets.Generate(datasets.Recipe{Name: "c7", Machines: 120, Shards: 3000, ExchangeablePercent: 10, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	options := model.DefaultOptions()
	options.Pure, options.Effort = true, 0.5
	for options.Seed = range uint64(4) {
		if solution, _ := solve(t, options.Seed, p, options); !slices.Equal(solution.Plan.Returned, p.Borrowed()) {
			t.Errorf("seed %d returns %v", options.Seed, solution.Plan.Returned)
		}
	}
}

// In each zone one machine is drained and one added, so no copy needs to leave its zone.
func TestCopiesStayInTheirZone(t *testing.T) {
	var cluster string
	for _, zone := range []string{"a", "b", "c"} {
		cluster += copies(3, zone+"#[zone="+zone+"]{9,8,7,6,5,4,3,2,1,1}") +
			zone + "old[zone=" + zone + " drain]{8,8,7,7,4,4,3,3,1,1} " + zone + "new[zone=" + zone + "]{} "
	}
	p := testcluster.Parse(cluster)
	solution, _ := solve(t, 1, p, model.DefaultOptions())
	crossing := shareCopied(p, &solution.Plan, func(m model.Move) bool { return p.Machines[m.From].Zone != p.Machines[m.To].Zone })
	if solution.Plan.Moves() != 30 || crossing > 0 {
		t.Fatalf("%d moves, and %.3f of the data crosses zones; want 30 and none", solution.Plan.Moves(), crossing)
	}
}

func TestNoMachineRunsHotBetweenWaves(t *testing.T) {
	p := generate(t, "c5")
	solution, replay := solve(t, 1, p, model.DefaultOptions())
	if len(solution.Plan.Waves) < 2 {
		t.Fatal("the plan has no time between waves")
	}
	for waves := 1; waves < len(solution.Plan.Waves); waves++ {
		begun := model.Plan{Waves: solution.Plan.Waves[:waves]}
		loads := p.Loads(begun.Placement(p))
		for m := range model.MachineID(len(p.Machines)) {
			for r, load := range loads.Row(int(m)) {
				percent := func(load int64) float64 { return replay.Limits.Measure.Utilization(m, r, load) }
				if start := percent(replay.Before.Row(int(m))[r]); percent(load) > math.Max(start, 90.5) {
					t.Errorf("%s goes from %.1f%% to %.1f%% of its %s", p.MachineName(m), start, percent(load), p.ResourceName(r))
				}
			}
		}
	}
}
