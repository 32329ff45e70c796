package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/sra/sra/internal/progress"
)

// testdata/format-v1 is a whole result as the first release wrote it. Never regenerate it: every
// later release must verify it, read its after/, and replace it.
func TestFirstFormatStillOpens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-v1"))); err != nil {
		t.Fatal(err)
	}
	m := metricsOf(t, filepath.Join(dir, "result"))
	if m.ImbalanceBefore != 60 || m.Moves != 3 || m.Options.MaxMoved["disk"] != 200 || m.Resources[1].Moved != 135 {
		t.Errorf("the metrics read as %+v", m)
	}
	answer, err := command(t, dir, "verify", "cluster", "result", "--json").Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, answer)
	}
	var verdict struct {
		Snapshot progress.Age
		Moves    int
	}
	if err := json.Unmarshal(answer, &verdict); err != nil || verdict.Snapshot != progress.Same || verdict.Moves != 3 {
		t.Errorf("%v\n%s", err, answer)
	}
	succeed(t, dir, "inspect", filepath.Join("result", "after"))
	succeed(t, dir, "solve", "cluster", "--out", "result", "--max-moves", "0", "--effort", "0.01")
}

// The first release wrote both checkpoints under its defaults, which have changed since. The plan
// of the later one fills a disk to 100% on the way.
func TestFirstCheckpointsStillResume(t *testing.T) {
	for _, test := range []struct {
		file   string
		flags  []string
		margin bool
	}{
		{"checkpoint-early.json", nil, true},
		{"checkpoint-late.json", nil, false},
		{"checkpoint-late.json", []string{"--waves", "1", "--min-gain", "0.05"}, false},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-v1"))); err != nil {
			t.Fatal(err)
		}
		solve := []string{"solve", "growing", "--out", "out", "--checkpoint", test.file}
		if output, _ := command(t, dir, append(solve, "--min-gain", "2")...).CombinedOutput(); !bytes.Contains(output, []byte("min_gain was 0.05")) {
			t.Errorf("%+v: another price gives\n%s", test, output)
		}
		succeed(t, dir, append(solve, test.flags...)...)
		m := metricsOf(t, filepath.Join(dir, "out"))
		if !m.Resumed || m.ImbalanceAfter > m.ImbalanceBefore/2 || test.margin && !m.MarginHolds || m.MarginHolds != (m.Resources[1].PeakDuring <= 90) {
			t.Errorf("%+v: got %+v", test, m)
		}
		succeed(t, dir, "verify", "growing", "out")
	}
}

// testdata/second-release has a result and a checkpoint as the second release wrote them, for a ceiling of 72%
// of the usable disk. The plan ends at 75% of the whole, and makes promotions that the checkpoint lacks.
func TestSecondReleaseStillOpens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "second-release"))); err != nil {
		t.Fatal(err)
	}
	if m := metricsOf(t, filepath.Join(dir, "result")); m.Moves != 18 || m.Promotions != 37 || *m.DurationSeconds < 276 {
		t.Errorf("the metrics read as %+v", m)
	}
	answer, err := command(t, dir, "verify", "cluster", "result").Output()
	if err != nil || !bytes.Contains(answer, []byte("the one that the plan was made for")) || bytes.Contains(answer, []byte("ceiling")) {
		t.Errorf("%v\n%s", err, answer)
	}
	if answer, _ := command(t, dir, "verify", "cluster", "result", "--max-utilization", "disk=72").Output(); !bytes.Contains(answer, []byte("ceiling")) {
		t.Errorf("a ceiling that is typed today is one of the whole disk, but\n%s", answer)
	}
	succeed(t, dir, "inspect", filepath.Join("result", "after"))
	succeed(t, dir, "solve", "cluster", "--from", "result", "--out", "kept", "--max-utilization", "disk=78")
	if from := metricsOf(t, filepath.Join(dir, "kept")).From; from.Kept < 17 {
		t.Errorf("got %+v", from)
	}

	// No plan reaches 72% of the whole, so the search resumes and leaves that violation.
	_ = command(t, dir, "solve", "cluster", "--out", "result", "--max-utilization", "disk=72", "--checkpoint", "checkpoint.json").Run()
	if m := metricsOf(t, filepath.Join(dir, "result")); !m.Resumed || m.Promotions == 0 || m.ImbalanceAfter > m.ImbalanceBefore/20 {
		t.Errorf("got %+v", m)
	}
	succeed(t, dir, "verify", "cluster", "result")
}
