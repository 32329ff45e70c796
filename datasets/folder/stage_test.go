package folder

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var files = []string{"a", "b", "sub/c"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
}

// fill begins a result whose every file holds text.
func fill(dir, text string) (*Stage, error) {
	stage, err := Begin(dir, "result")
	for _, name := range files {
		if err == nil {
			err = write(filepath.Join(stage.Dir, name), text)
		}
	}
	return stage, err
}

func publish(dir, text string) error {
	stage, err := fill(dir, text)
	if err != nil {
		return err
	}
	defer stage.Discard()
	return stage.Commit()
}

// content returns the text on which all files of a result must agree.
func content(t *testing.T, dir string) string {
	t.Helper()
	var texts []string
	for _, name := range files {
		text, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		texts = append(texts, string(text))
	}
	if len(slices.Compact(texts)) != 1 {
		t.Fatalf("the result is torn: %q", texts)
	}
	return texts[0]
}

func expectAlone(t *testing.T, dir, text string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(dir))
	check(t, err)
	if len(entries) != 1 || content(t, dir) != text {
		t.Errorf("got %v holding %q; want only the result, holding %q", entries, content(t, dir), text)
	}
}

func TestReplacesOnlyOnCommit(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	check(t, publish(dir, "first"))
	check(t, os.Chmod(dir, 0o700))
	check(t, write(filepath.Join(dir, ".DS_Store"), ""))
	failed, err := fill(dir, "failed")
	check(t, err)
	failed.Discard()
	expectAlone(t, dir, "first")
	check(t, publish(dir+"/", "second"))
	expectAlone(t, dir, "second")
	if info, _ := os.Stat(dir); info.Mode().Perm() != 0o700 {
		t.Errorf("a private folder became %v", info.Mode())
	}
}

func TestWritesThroughALink(t *testing.T) {
	dir, link := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "link")
	check(t, errors.Join(publish(dir, "first"), os.Symlink(dir, link), publish(link, "second")))
	expectAlone(t, dir, "second")
}

func TestRefusals(t *testing.T) {
	for want, spoil := range map[string]func(dir string) error{
		`"notes", which sra did not write`:   func(dir string) error { return write(dir+"/notes", "mine") },
		`"sub/new", which sra did not write`: func(dir string) error { return os.Mkdir(dir+"/sub/new", 0o777) },
		`"sub/c" has changed`:                func(dir string) error { return write(dir+"/sub/c", "edited") },
		"is not an earlier result":           func(dir string) error { return os.Remove(filepath.Join(dir, manifestFile)) },
		"it is a snapshot":                   func(dir string) error { return seal(dir, "snapshot") },
		"it is a file":                       func(dir string) error { return errors.Join(os.RemoveAll(dir), write(dir, "")) },
	} {
		dir := filepath.Join(t.TempDir(), "out")
		check(t, errors.Join(publish(dir, "first"), spoil(dir)))
		if _, err := Begin(dir, "result"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRefusedPlaces(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(publish("out", "first"), os.Symlink("out/sub", "link"), write("file", "")))
	for _, c := range []struct{ dir, protect, want string }{
		{"out", "out/sub", "which this run uses"},
		{"out", "link", "which this run uses"},
		{"new", "new/checkpoint", "which this run uses"},
		{".", "", "the current folder"},
		{"file/out", "", "not a directory"},
	} {
		if _, err := Begin(c.dir, "result", c.protect); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestFileAddedDuringTheRunLosesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	check(t, publish(dir, "first"))
	stage, err := fill(dir, "second")
	check(t, errors.Join(err, write(dir+"/notes", "mine")))
	err = stage.Commit()
	stage.Discard()
	kept, _ := filepath.Glob(dir + ".new-*")
	if err == nil || len(kept) != 1 || !strings.Contains(err.Error(), filepath.Base(kept[0])) {
		t.Fatalf("got %v, and the folders %q", err, kept)
	}
	if content(t, dir) != "first" || content(t, kept[0]) != "second" {
		t.Error("one of the two results is lost")
	}
}

func TestRunsAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	slow, err := fill(dir, "slow")
	check(t, err)
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error { return publish(dir, strconv.Itoa(i)) })
	}
	check(t, errors.Join(group.Wait(), slow.Commit()))
	expectAlone(t, dir, "slow")
}

func TestWithoutExchange(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	check(t, publish(dir, "first"))
	stage, err := fill(dir, "second")
	check(t, errors.Join(err, seal(stage.Dir, "result")))
	check(t, stage.swap(func(string, string) error { return errors.ErrUnsupported }))
	stage.Discard()
	expectAlone(t, dir, "second")

	check(t, os.Rename(dir, stage.sibling(previousMark))) // as a kill between the renames leaves it
	stage, err = Begin(dir, "result")
	check(t, err)
	stage.Discard()
	expectAlone(t, dir, "second")
}

// TestKilledWriters runs itself as a child that publishes until it is killed.
func TestKilledWriters(t *testing.T) {
	const variable = "FOLDER_TEST_PUBLISH_TO"
	if dir := os.Getenv(variable); dir != "" {
		fmt.Println("ready")
		for i := range 10_000 {
			check(t, publish(dir, strconv.Itoa(i)))
		}
		return
	}
	dir, random := filepath.Join(t.TempDir(), "out"), rand.New(rand.NewPCG(1, 1))
	check(t, publish(dir, "first"))
	for range 25 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledWriters$")
		child.Env = append(os.Environ(), variable+"="+dir)
		output, err := child.StdoutPipe()
		check(t, errors.Join(err, child.Start()))
		bufio.NewScanner(output).Scan()
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		check(t, child.Process.Kill())
		_ = child.Wait()
		if child.ProcessState.Exited() {
			t.Fatal("the child failed by itself")
		}
		content(t, dir)
		check(t, checkReplaceable(dir, "result"))
	}
	check(t, publish(dir, "last"))
	expectAlone(t, dir, "last")
}
