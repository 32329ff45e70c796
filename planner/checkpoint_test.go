package planner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
