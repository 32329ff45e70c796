package bench

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sra/sra/internal/testcluster"
	"github.com/sra/sra/model"
)

func subject(name, cluster string) *Subject {
	return &Subject{Name: name, Load: func() (*model.Problem, error) { return testcluster.Parse(cluster), nil }}
}

func newRunner(dir string) *Runner { return &Runner{Cache: &Cache{dir: dir, build: "test"}} }

func mustRun(t *testing.T, runner *Runner, batch *Batch) *Results {
	t.Helper()
	results, err := runner.Run(t.Context(), batch)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// smallBatch has four runs: two seeds of two solvers.
func smallBatch(cluster string) *Batch {
	s := subject("s", cluster)
	batch := &Batch{Options: model.DefaultOptions(), Seeds: 2, Settings: []Setting{newSetting(s, AsListed, NLS, 0), newSetting(s, AsListed, SRA, 0)}}
	batch.Options.Effort, batch.Options.Threads = 0.01, 1
	return batch
}

const uneven = "A{20/10,20/10,20/10} B{} C{}"

func TestOnlyWhatChangedIsRunAgain(t *testing.T) {
	tests := map[string]struct {
		change func(*Runner, *Batch)
		made   int
	}{
		"nothing":         {func(*Runner, *Batch) {}, 0},
		"snapshot's name": {func(_ *Runner, b *Batch) { b.Settings[0].Subject.Name = "other" }, 0},
		"one more seed":   {func(_ *Runner, b *Batch) { b.Seeds++ }, 2},
		"one time limit":  {func(_ *Runner, b *Batch) { b.Settings[0].TimeLimit = time.Millisecond }, 2},
		"an option":       {func(_ *Runner, b *Batch) { b.Options.Waves = 2 }, 4},
		"threads":         {func(_ *Runner, b *Batch) { b.Options.Threads = 2 }, 4},
		"a demand":        {func(_ *Runner, b *Batch) { *b = *smallBatch("A{20/10,20/10,21/10} B{} C{}") }, 4},
		"build":           {func(r *Runner, _ *Batch) { r.Cache.build = "next" }, 4},
		"fresh":           {func(r *Runner, _ *Batch) { r.Fresh = true }, 4},
		"a damaged entry": {func(r *Runner, _ *Batch) {
			entries, _ := filepath.Glob(r.Cache.path("*"))
			if err := os.Truncate(entries[0], 10); err != nil {
				t.Fatal(err)
			}
		}, 1},
	}
	for name, test := range tests {
		dir := t.TempDir()
		mustRun(t, newRunner(dir), smallBatch(uneven))
		runner, batch := newRunner(dir), smallBatch(uneven)
		test.change(runner, batch)
		if mustRun(t, runner, batch); runner.Made != test.made {
			t.Errorf("%s: %d runs were made, want %d", name, runner.Made, test.made)
		}
	}
}

func TestAStoppedBatchResumes(t *testing.T) {
	dir := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	first := newRunner(dir)
	first.Observe = func(Step) { stop() }
	if _, err := first.Run(ctx, smallBatch(uneven)); !errors.Is(err, ErrInterrupted) {
		t.Fatalf("got %v", err)
	}
	second := newRunner(dir)
	if mustRun(t, second, smallBatch(uneven)); second.Reused != 1 || second.Made != 3 {
		t.Errorf("reused %d and made %d, want 1 and 3", second.Reused, second.Made)
	}
}

func TestARunCutShortIsNoOutcome(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := execute(ctx, testcluster.Parse(uneven), SRA, model.DefaultOptions()); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

// Each part has a cache of its own, so that none can hide a repeat by finding it done. On three
// leaves every share of borrowed machines is the same run.
func TestPartsCoverEachRunOnce(t *testing.T) {
	study := OwnStudy([]*Subject{subject("s", uneven)}, Scale{TimeLimit: time.Millisecond, Seeds: 2, Threads: 1})
	made := func(parts ...Part) map[string]int {
		counts := map[string]int{}
		for _, part := range parts {
			runner := newRunner(t.TempDir())
			runner.Part, runner.Observe = part, func(step Step) { counts[step.Outcome.Key]++ }
			mustRun(t, runner, study.Batch())
		}
		return counts
	}
	whole, split := made(Part{}), made(Part{1, 4}, Part{2, 4}, Part{3, 4}, Part{4, 4})
	// Three solvers, five time limits and two seeds, and the bound.
	if len(whole) != 3*5*2+1 || !maps.Equal(whole, split) {
		t.Errorf("the whole made %v, the parts %v", whole, split)
	}
}

func TestTimeToReach(t *testing.T) {
	trace := Trace{{0, 50}, {1, 80}, {2, 60}, {3, 40}} // the rise is a repair
	for level, want := range map[float64]float64{100: 0, 70: 2, 55: 3, 40: 3, 39: -1} {
		if got, ok := trace.reached(level); ok != (want >= 0) || (ok && got != want) {
			t.Errorf("level %v: got %v, %v; want %v", level, got, ok, want)
		}
	}
}

func TestPeakMemoryIsPerRun(t *testing.T) {
	const size = 64 << 20
	var held []byte
	large := peakMemory(func() { held = make([]byte, size) })
	held[0], held = 1, nil
	if small := peakMemory(func() {}); large < size || small > large-size/2 {
		t.Errorf("measured %d bytes with the allocation, and %d after it", large, small)
	}
}
