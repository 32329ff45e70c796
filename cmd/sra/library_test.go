package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// randomOptions draws some options, both as a Go program sets them and as a user types them.
func randomOptions(seed uint64) (model.Options, []string) {
	rng, options := rand.New(rand.NewPCG(seed, 3)), model.DefaultOptions()
	options.Effort, options.Seed, options.Bandwidth.PerSecond = 0.05, seed, 1
	flags := []string{"--effort", "0.05", "--seed", fmt.Sprint(seed), "--bandwidth", "1"}
	for _, choice := range []struct {
		flag string
		set  func()
	}{
		{"--window=5m", func() { options.Window = 5 * time.Minute }},
		{"--waves=2", func() { options.Waves = 2 }},
		{"--max-moves=25", func() { options.MaxMoves = 25 }},
		{"--balance-primaries", func() { options.BalancePrimaries = true }},
		{"--no-promotions", func() { options.NoPromotions = true }},
		{"--survive=machine", func() { options.Survive = model.LoseMachine }},
		{"--max-utilization=disk=85", func() { options.MaxUtilization = map[string]float64{"disk": 85} }},
	} {
		if rng.IntN(3) == 0 {
			flags = append(flags, choice.flag)
			choice.set()
		}
	}
	return options, flags
}

func TestTheLibraryAndTheCommandGiveOnePlan(t *testing.T) {
	moves, promotions := 0, 0
	for seed := range uint64(12) {
		dir := t.TempDir()
		size := testcluster.Size{Leaves: 12 + 2*int(seed), Borrowed: int(seed % 2), Shards: 400, Resources: 2}
		p, _ := testcluster.WithRoles(seed, size, testcluster.MixedMachines|testcluster.Reservations|testcluster.Zones|testcluster.Drains)
		testcluster.FailOver(seed, p)
		if err := datasets.WriteSnapshot(filepath.Join(dir, "cluster"), &datasets.Snapshot{Problem: p}, datasets.Parquet); err != nil {
			t.Fatal(err)
		}
		options, flags := randomOptions(seed)
		output, _ := command(t, dir, append([]string{"solve", "cluster", "--out", "result"}, flags...)...).CombinedOutput() // 3 is no failure
		written, err := progress.Open(filepath.Join(dir, "result"))
		if err != nil {
			t.Fatalf("%v: %v\n%s", flags, err, output)
		}

		succeed(t, dir, "verify", "cluster", "result")

		snapshot, err := datasets.Read(datasets.Source{Dir: filepath.Join(dir, "cluster")})
		if err != nil {
			t.Fatal(err)
		}
		solved, err := planner.Solve(t.Context(), snapshot.Problem, options)
		if err != nil {
			t.Fatal(err)
		}
		read := progress.Locate(snapshot.Problem, &written.Plan, progress.Options{Age: progress.Same}).Rest
		if !slices.EqualFunc(read.Waves, solved.Plan.Waves, slices.Equal) || !slices.Equal(read.Promotions, solved.Plan.Promotions) ||
			*written.Stored.Metrics.DurationSeconds != solved.Schedule.Duration || written.Stored.Metrics.WithinLimits != solved.Metrics.WithinLimits {
			t.Errorf("seed %d, %v: the command plans %+v, and the library %+v", seed, flags, read, solved.Plan)
		}
		moves, promotions = moves+read.Moves(), promotions+len(read.Promotions)
	}
	if moves < 100 || promotions == 0 {
		t.Errorf("only %d moves and %d promotions were compared", moves, promotions)
	}
}
