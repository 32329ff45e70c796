package planner

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// highestLoads runs a schedule in a random order that respects its needs. Each move starts as soon as it
// may, and counts at both ends until it has ended.
func highestLoads(rng *rand.Rand, p *model.Problem, s *Schedule) model.Matrix {
	loads := p.Loads(p.Homes())
	highest := loads.Clone()
	started, ended := make([]bool, len(s.Moves)), make([]bool, len(s.Moves))
	var flying []int
	for range s.Moves {
		for row, move := range s.Moves {
			if started[row] || slices.ContainsFunc(s.Needs(row), func(need int32) bool { return !ended[need] }) {
				continue
			}
			started[row], flying = true, append(flying, row)
			loads.Add(int(move.To), p.Demand.Row(int(move.Shard)))
			for r, load := range loads.Row(int(move.To)) {
				highest.Row(int(move.To))[r] = max(highest.Row(int(move.To))[r], load)
			}
		}
		i := rng.IntN(len(flying))
		move := s.Moves[flying[i]]
		ended[flying[i]] = true
		flying = slices.Delete(flying, i, i+1)
		if move.From != model.Unassigned {
			loads.Subtract(int(move.From), p.Demand.Row(int(move.Shard)))
		}
	}
	return highest
}

func TestNoOrderOverloadsAMachineOrPassesThePeaks(t *testing.T) {
	const features = testcluster.MixedMachines | testcluster.Groups | testcluster.Zones | testcluster.Reservations | testcluster.Drains | testcluster.Ceilings
	closest := 0.0
	for seed := range uint64(30) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 12, Borrowed: int(seed % 2), Shards: 90, Resources: 2}, 4, features)
		p.Resources[1].Transient = false
		options := quickOptions()
		options.Rules, options.Bandwidth.PerSecond = rules, 1
		outcome, err := Solve(t.Context(), p, options)
		if err != nil {
			t.Fatal(err)
		}
		replay, rng := outcome.Replay, rand.New(rand.NewPCG(seed, 1))
		for range 20 {
			for i, load := range highestLoads(rng, p, outcome.Schedule).Values {
				capacity := replay.Limits.Capacity.Values[i]
				if load > replay.Peak.Values[i] || outcome.Metrics.MarginHolds && load > max(capacity, replay.Before.Values[i]) {
					t.Fatalf("seed %d: a load reaches %d, with a capacity of %d and a stated peak of %d", seed, load, capacity, replay.Peak.Values[i])
				}
				if i%2 == 1 && load > replay.Before.Values[i] {
					closest = max(closest, float64(load)/float64(capacity))
				}
			}
		}
	}
	if closest < 0.95 {
		t.Errorf("no CPU was filled past %.2f of its capacity, so the margin was not tested", closest)
	}
}

// A pure plan may fill a disk to the brim. This one's waves keep M within the margin, so its schedule must too.
func TestTheScheduleOfAPurePlanKeepsTheMarginOfItsWaves(t *testing.T) {
	p := testcluster.Parse("M{d=20, 60} X{} Y{a=18, 70}")
	request := Request{Problem: p, Options: quickOptions()}
	request.Options.Pure, request.Options.Waves, request.Options.Bandwidth.PerSecond = true, 2, 1
	outcome, err := request.Verify(t.Context(), *testcluster.Plan(p, "d>X; a>M"))
	if err != nil {
		t.Fatal(err)
	}
	if peak := outcome.Metrics.Resources[0].PeakDuring; peak > 90 {
		t.Errorf("a disk is filled to %v%%", peak)
	}
}
