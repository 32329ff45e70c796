package planner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/renameio/v2"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

func generated(t *testing.T, seed uint64) *model.Problem {
	t.Helper()
	p, err := datasets.Generate(datasets.Recipe{Name: "c1", Machines: 100, ExchangeablePercent: 5, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newJob(t *testing.T, seed uint64) Job {
	t.Helper()
	dir := t.TempDir()
	job := Job{
		Source: datasets.Source{Dir: filepath.Join(dir, "cluster")}, Algorithm: SRA, Options: quickOptions(),
		Out: filepath.Join(dir, "out"), Checkpoint: filepath.Join(dir, "search.json"),
	}
	if err := datasets.WriteSnapshot(job.Source.Dir, &datasets.Snapshot{Problem: generated(t, seed)}, datasets.Parquet); err != nil {
		t.Fatal(err)
	}
	return job
}

// interrupt runs a job until a third of its search is done.
func interrupt(t *testing.T, job Job) *result.Metrics {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job.Options.Observe = func(progress model.Progress) {
		if progress.Done > 1.0/3 {
			cancel()
		}
	}
	outcome, err := job.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if m := outcome.Metrics; m.Stopped != model.StopInterrupted || m.Moves == 0 {
		t.Fatalf("stopped is %q, with %d moves", m.Stopped, m.Moves)
	}
	return &outcome.Metrics
}

func TestInterruptedSearchResumesWhereItWas(t *testing.T) {
	for _, algorithm := range []Algorithm{SRA, NLS} {
		job := newJob(t, 1)
		job.Algorithm, job.Options.Pure = algorithm, true
		first := interrupt(t, job)

		killedSave, err := renameio.NewPendingFile(job.Checkpoint, renameio.WithTempDir(filepath.Dir(job.Checkpoint)))
		if err != nil {
			t.Fatal(err)
		}
		killedSave.Close()

		resumedAt := 1.0
		job.Options.Observe = func(progress model.Progress) {
			if progress.Checkpoint != nil {
				resumedAt = min(resumedAt, progress.Done)
			}
		}
		outcome, err := job.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if m := outcome.Metrics; !m.Resumed || resumedAt < 1.0/3 || resumedAt == 1 || m.ImbalanceAfter > first.ImbalanceAfter {
			t.Errorf("%s: resumed %v at %v; imbalance %v, then %v", algorithm, m.Resumed, resumedAt, first.ImbalanceAfter, m.ImbalanceAfter)
		}
		for _, path := range []string{job.Checkpoint, killedSave.Name()} {
			if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: %s outlived the search: %v", algorithm, path, err)
			}
		}
	}
}

func TestCheckpointOfAnotherSnapshotIsRefused(t *testing.T) {
	job, other := newJob(t, 1), newJob(t, 2)
	interrupt(t, job)
	other.Checkpoint = job.Checkpoint
	_, err := other.Run(t.Context())
	if _, is := errors.AsType[*datasets.InputError](err); !is || !strings.Contains(err.Error(), "another snapshot") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(job.Checkpoint); err != nil {
		t.Errorf("the checkpoint was lost: %v", err)
	}
}

func TestFailingCheckpointDoesNotCostTheResult(t *testing.T) {
	job := newJob(t, 1)
	gone := t.TempDir()
	job.Checkpoint = filepath.Join(gone, "search.json")
	job.Options.Observe = func(progress model.Progress) {
		if progress.Phase == PhaseSearch {
			_ = os.RemoveAll(gone)
		}
	}
	var told []string
	job.Notify = func(message string) { told = append(told, message) }
	if _, err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if len(told) != 1 || !strings.Contains(told[0], "Cannot save") {
		t.Errorf("told %q", told)
	}
}

// The options of this job bring in every step: promotions, losses, the searches for a window, and their schedules.
func TestAnInterruptInAnyStepIsReportedAndResumes(t *testing.T) {
	dir := t.TempDir()
	job := Job{
		Source: datasets.Source{Dir: "../cmd/sra/testdata/cases/many-options"}, Options: quickOptions(),
		Out: filepath.Join(dir, "out"), Checkpoint: filepath.Join(dir, "search.json"),
	}
	job.Options.Bandwidth, job.Options.Window, job.Options.Survive = model.Rate{PerSecond: 100 << 20, Bytes: true}, time.Hour, model.LoseMachine
	// run interrupts the job as it enters its step of that number, and returns the steps that it saw.
	run := func(job Job, interruptAt int) (*Result, []string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var steps []string
		job.Options.Observe = func(progress model.Progress) {
			if len(steps) == 0 || steps[len(steps)-1] != progress.Phase {
				steps = append(steps, progress.Phase)
			}
			if len(steps) == interruptAt {
				cancel()
			}
		}
		outcome, err := job.Run(ctx)
		if err != nil {
			t.Fatalf("after %q: %v", steps, err)
		}
		return outcome, steps
	}
	whole, steps := run(job, 0)
	if whole.Metrics.Promotions == 0 || steps[len(steps)-1] != PhaseWrite {
		t.Fatalf("%d promotions, after %q", whole.Metrics.Promotions, steps)
	}
	for step := 1; step < len(steps); step++ { // once the writing has begun, the plan is finished
		if outcome, _ := run(job, step); outcome.Metrics.Stopped != model.StopInterrupted {
			t.Errorf("step %d, %s: stopped is %q", step, steps[step-1], outcome.Metrics.Stopped)
		}
		resumed := job
		resumed.Options.TimeLimit = time.Duration(step%2) * 200 * time.Millisecond
		if outcome, _ := run(resumed, 0); !outcome.Metrics.Resumed || *outcome.Metrics.DurationSeconds > 3600 {
			t.Errorf("step %d, %s: got %+v", step, steps[step-1], outcome.Metrics)
		}
	}
}
