package folder

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Stage is a folder being written. Call Discard when done, whether or not Commit succeeded.
type Stage struct {
	// Dir is where to write the files.
	Dir string

	destination string // absolute, without links
	kind        string
	unlock      func() // while locked, Dir is not taken for the remains of a killed run
}

// Begin checks that destination can be written and holds nothing but untouched work of the same
// kind, such as "result", and that no path to protect lies in it. It clears what killed runs left.
func Begin(destination, kind string, protect ...string) (*Stage, error) {
	if destination == "" {
		return nil, errors.New("name a folder")
	}
	destination, err := resolve(destination)
	if err != nil {
		return nil, err
	}
	if err := checkPlace(destination, protect); err != nil {
		return nil, err
	}
	parent := filepath.Dir(destination)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	s := &Stage{destination: destination, kind: kind}
	defer waitForLock(parent)()
	s.recover()
	if err := checkReplaceable(destination, kind); err != nil {
		return nil, err
	}
	s.Dir = s.sibling(stagingMark + rand.Text())
	if err := os.Mkdir(s.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("no folder can be made in %q: %w", parent, errors.Unwrap(err))
	}
	s.unlock, _ = tryLock(s.Dir)
	if info, err := os.Stat(destination); err == nil {
		_ = os.Chmod(s.Dir, info.Mode()) // a private folder stays private, where modes exist
	}
	return s, nil
}

// The hidden siblings of a destination.
const (
	stagingMark  = "staging-"
	previousMark = "previous" // the earlier folder, between two renames
)

func (s *Stage) sibling(mark string) string {
	parent, name := filepath.Split(s.destination)
	return filepath.Join(parent, "."+name+".sra-"+mark)
}

// recover restores a folder that a killed run had moved aside, and removes dead runs' stages.
// What it cannot remove harms nothing.
func (s *Stage) recover() {
	if _, err := os.Lstat(s.destination); errors.Is(err, fs.ErrNotExist) {
		_ = os.Rename(s.sibling(previousMark), s.destination)
	}
	parent, prefix := filepath.Split(s.sibling(stagingMark))
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || !entry.IsDir() {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		if unlock, err := tryLock(path); err == nil {
			_ = os.RemoveAll(path)
			unlock()
		}
	}
}

// Commit puts the stage in place of the destination. Of two runs at once, the later one's stays.
// If the destination has meanwhile become one that may not be replaced, the new folder is kept
// beside it, and the error says where.
func (s *Stage) Commit() error {
	if err := seal(s.Dir, s.kind); err != nil {
		return err
	}
	parent := filepath.Dir(s.destination)
	defer waitForLock(parent)()
	err := checkReplaceable(s.destination, s.kind)
	if err == nil {
		err = s.swap(exchange)
	}
	if err != nil {
		kept := s.destination + ".new-" + strings.ToLower(rand.Text()[:6])
		if os.Rename(s.Dir, kept) == nil {
			err = fmt.Errorf("%w; the new files are in %q", err, kept)
		}
		return fmt.Errorf("cannot write to %q: %w", s.destination, err)
	}
	err = flush(parent)
	s.Discard()
	return err
}

// swap leaves the new folder at the destination, and any earlier one at Dir.
func (s *Stage) swap(exchange func(a, b string) error) error {
	if _, err := os.Lstat(s.destination); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(s.Dir, s.destination)
	}
	if err := exchange(s.Dir, s.destination); !unsupported(err) {
		return err
	}
	// NFS cannot exchange. After a kill between these renames, recover restores the earlier folder.
	previous := s.sibling(previousMark)
	if err := os.RemoveAll(previous); err != nil {
		return err
	}
	if err := os.Rename(s.destination, previous); err != nil {
		return err
	}
	if err := os.Rename(s.Dir, s.destination); err != nil {
		return errors.Join(err, os.Rename(previous, s.destination))
	}
	_ = os.Rename(previous, s.Dir) // or else the next swap removes it
	return nil
}

// Discard removes what is left of the stage. What it cannot remove, the next Begin does.
func (s *Stage) Discard() {
	_ = os.RemoveAll(s.Dir)
	s.unlock()
}

func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}
