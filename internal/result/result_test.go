package result

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if _, is := errors.AsType[*datasets.InputError](err); !is || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an input error with %q", err, want)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const onePlan = "wave,shard_id,from_machine,to_machine\n1,s,A,B\n"

func TestPartialMetricsLeaveTheWavesFree(t *testing.T) {
	stored, err := Read(folderWith(t, map[string]string{"plan.csv": onePlan, MetricsFile: `{"returned_machines": ["007"]}`}))
	if err != nil {
		t.Fatal(err)
	}
	m := &stored.Metrics
	if len(stored.Moves) != 1 || m.ReturnedMachines[0] != "007" || m.Options.Waves != model.MaxWaves || m.Options.MaxMoves != model.Unlimited {
		t.Errorf("got %+v", stored)
	}
}

func TestBadResults(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"format version 3":           {MetricsFile: `{"format_version":3,"returned_machines":3}`},
		"metrics.json: is damaged":   {"plan.csv": onePlan, MetricsFile: `{"format`},
		"metrics.json: no such file": {"plan.csv": onePlan},
		"has no plan.parquet":        {},
	} {
		_, err := Read(folderWith(t, files))
		expectRefusal(t, err, want)
	}
}

// The file testdata/checkpoint-v1.json was written by the first release, and must always open.
func TestCheckpoints(t *testing.T) {
	want := &model.Checkpoint{Done: 0.25, Plan: model.Plan{
		Waves:    [][]model.Move{{{Shard: 0, From: 2, To: 4}, {Shard: 3, From: model.Unassigned, To: 3}}, {{Shard: 1, From: 0, To: 4}}},
		Returned: []model.MachineID{0},
	}}
	file := CheckpointFile{
		Path: filepath.Join(t.TempDir(), "checkpoint"), Algorithm: "sra", Options: model.DefaultOptions(),
		Fingerprint: "44e35620921c67b2f525cc34c95b3a4078508ed1dcfe743603e3be3b09ee6907",
	}
	file.Options.Waves = 2
	if got, err := file.Read(); got != nil || err != nil {
		t.Fatalf("a new file gives %v, %v", got, err)
	}
	if err := file.Write(want); err != nil {
		t.Fatal(err)
	}
	file.Options.Threads, file.Options.Effort = 7, 3
	for _, file.Path = range []string{file.Path, filepath.Join("testdata", "checkpoint-v1.json")} {
		if got, err := file.Read(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", file.Path, got, err)
		}
	}
	others := folderWith(t, map[string]string{"notes": "mine", "newer": `{"kind":"sra checkpoint","format_version":9,"waves":0}`})
	for want, change := range map[string]func(*CheckpointFile){
		"from another snapshot":    func(f *CheckpointFile) { f.Fingerprint = "other" },
		"waves was 2 and is now 1": func(f *CheckpointFile) { f.Options.Waves = 1 },
		"seed was 1 and is now 2":  func(f *CheckpointFile) { f.Options.Seed = 2 },
		"max_moved was not set":    func(f *CheckpointFile) { f.Options.MaxMoved = map[string]float64{"disk": 1} },
		"is not a checkpoint":      func(f *CheckpointFile) { f.Path = others + "/notes" },
		"format version 9":         func(f *CheckpointFile) { f.Path = others + "/newer" },
		"cannot be written":        func(f *CheckpointFile) { f.Path = others + "/missing/checkpoint" },
	} {
		changed := file
		change(&changed)
		_, err := changed.Read()
		expectRefusal(t, err, want)
	}
}
