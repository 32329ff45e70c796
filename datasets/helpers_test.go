package datasets

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sra/sra/model"
)

// files is a folder's content by name. A slash in the text stands for the end of a line.
type files map[string]string

// plain is a sound snapshot, for tests to change.
var plain = files{
	"machines.csv": "machine_id,capacity_disk / A,100 / B,100",
	"shards.csv":   "shard_id,group,machine_id,demand_disk / s1,g,A,10 / s2,g,B,20",
}

func (f files) with(changes files) files {
	all := maps.Clone(f)
	maps.Copy(all, changes)
	return all
}

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, " / ", "\n")+"\n"), 0o666))
	}
	return dir
}

func (f files) read(t *testing.T, source Source) *Snapshot {
	t.Helper()
	source.Dir = f.write(t)
	return mustRead(t, source)
}

func mustRead(t *testing.T, source Source) *Snapshot {
	t.Helper()
	snapshot, err := Read(source)
	check(t, err)
	check(t, snapshot.Problem.Validate())
	return snapshot
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func expectSame(t *testing.T, got, want *model.Problem) {
	t.Helper()
	if Fingerprint(got) != Fingerprint(want) {
		t.Fatalf("the problems differ:\n got %+v\nwant %+v", got, want)
	}
}

func expectInputError(t *testing.T, err error, wants ...string) []Fault {
	t.Helper()
	input, ok := errors.AsType[*InputError](err)
	if !ok {
		t.Fatalf("got %v, want an *InputError with %q", err, wants)
	}
	for _, want := range wants {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q is missing from: %v", want, err)
		}
	}
	return input.Faults
}
