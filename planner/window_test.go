package planner

import (
	"context"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func solveTimed(ctx context.Context, t *testing.T, p *model.Problem, window float64) *Result {
	t.Helper()
	options := quickOptions()
	options.Bandwidth.PerSecond, options.Window = 1, time.Duration(window*float64(time.Second))
	outcome, err := Request{Problem: p, Algorithm: SRA, Options: options, Bare: true}.Solve(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// All copies go to one machine, which must never stand idle, nor have more than two in flight.
func TestOneNewMachine(t *testing.T) {
	snapshot, err := datasets.Read(datasets.Source{Dir: "../cmd/sra/testdata/cases/one-new-machine"})
	if err != nil {
		t.Fatal(err)
	}
	s := solveTimed(t.Context(), t, snapshot.Problem, 0).Schedule
	if received := float64(s.Bottleneck.Received); received < 1000 || s.Duration > 1.05*received {
		t.Errorf("it takes %v s, and the bottleneck is %+v", s.Duration, s.Bottleneck)
	}
	for _, now := range s.Start {
		copies := map[model.MachineID]int{}
		for row, move := range s.Moves {
			if s.Start[row] <= now && now < s.End[row] {
				copies[move.From]++
				copies[move.To]++
				if max(copies[move.From], copies[move.To]) > 2 {
					t.Fatalf("at %v s, the copies in flight are %v", now, copies)
				}
			}
		}
	}
}

func TestAPlanAlwaysFitsItsWindow(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	gained, possible := 0.0, 0.0
	for seed := range uint64(12) {
		p, _ := testcluster.Case(seed, testcluster.Small, 1, testcluster.Sound|testcluster.Drains)
		for m := range p.Machines {
			p.Machines[m].HalfDuplex = seed%3 == 0
		}
		p.Resources[0].Transient = true
		whole := solveTimed(t.Context(), t, p, 0).Metrics
		window := *whole.DurationSeconds/2 + 1
		half := solveTimed(t.Context(), t, p, min(window, 1e9)).Metrics
		interrupted := solveTimed(cancelled, t, p, min(window, 1e9)).Metrics
		if max(*half.DurationSeconds, *interrupted.DurationSeconds) > window {
			t.Errorf("seed %d: %v s, and %v s if interrupted, in a window of %v s", seed, *half.DurationSeconds, *interrupted.DurationSeconds, window)
		}
		if len(whole.ViolationsBefore) == 0 && window < 1e9 {
			gained, possible = gained+half.ImbalanceBefore-half.ImbalanceAfter, possible+whole.ImbalanceBefore-whole.ImbalanceAfter
		}
	}
	if gained < 0.6*possible || possible == 0 {
		t.Errorf("half the time gains %.0f of %.0f points", gained, possible)
	}
}

func TestAWindowNeverCostsARepair(t *testing.T) {
	const features = testcluster.MixedMachines | testcluster.Groups | testcluster.Zones | testcluster.Pins | testcluster.Broken
	repaired := 0
	for seed := range uint64(40) {
		request := Request{Problem: testcluster.Random(seed, midSized, features.Some(seed)|testcluster.Drains), Options: quickOptions()}
		request.Options.Bandwidth.PerSecond, request.Options.RepairOnly = 1, true
		least := solve(t, request)
		if len(least.Metrics.Violations) > 0 || least.Plan.Moves() == 0 {
			continue
		}
		repaired++
		request.Options.RepairOnly, request.Options.Window = false, time.Duration(1.25*least.Schedule.Duration*float64(time.Second))
		if m := solve(t, request).Metrics; len(m.Violations) > 0 {
			t.Errorf("seed %d: the repair takes %v s, but a window of %v leaves %v", seed, least.Schedule.Duration, request.Options.Window, m.Violations)
		}
	}
	if repaired < 15 {
		t.Errorf("only %d clusters could be repaired", repaired)
	}
}

// A swap may take a machine past a CPU ceiling for a while, and the needs of the whole plan allow that level
// throughout. Once the swap has been cut, they must not.
func TestACutPlanIsSafeInEveryOrder(t *testing.T) {
	cuts := 0
	for seed := range uint64(80) {
		p := testcluster.Random(seed, testcluster.Size{Leaves: 4, Shards: 24, Resources: 2}, 0)
		request := Request{Problem: p, Options: quickOptions()}
		request.Options.Waves, request.Options.Bandwidth.PerSecond = 4, 1
		request.Options.FillLimit = map[string]float64{p.Resources[1].Name: model.NewMeasure(p).Target(0)[1]}
		pl, err := newPlanning(request)
		if err != nil {
			t.Fatal(err)
		}
		pl.standStill(t.Context())
		whole := pl.measure(model.Solution{Plan: *testcluster.RandomPlan(seed, p, pl.rules())})
		pl.schedule(t.Context(), whole)
		pl.Options.Window = time.Duration(0.8 * whole.schedule.Duration * float64(time.Second))
		cut := pl.withinWindow(t.Context(), whole)
		if cut == nil {
			continue
		}
		cuts++
		if _, err := pl.verify(cut); err != nil || !pl.fits(t.Context(), cut) {
			t.Errorf("seed %d: %v s, and %v", seed, cut.schedule.Duration, err)
		}
	}
	if cuts < 40 {
		t.Errorf("only %d plans were cut", cuts)
	}
}
