package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// resolve returns an absolute path without links, though its last parts may not exist yet.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		path = filepath.Clean(path)
		// Anything but a link has just been put there by another run.
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", fmt.Errorf("%q leads to nothing; make its target, or name another folder", path)
		}
		parent, err := resolve(filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	current, err := unix.Getwd() // os.Getwd may give a path with links
	return filepath.Join(current, resolved), err
}

// checkPlace refuses a destination that no rename can replace, or whose loss would hurt.
func checkPlace(destination string, protect []string) error {
	for _, path := range protect {
		if resolved, err := resolve(path); path != "" && err == nil && within(resolved, destination) {
			return fmt.Errorf("that would replace %q, which this run uses; name another folder", path)
		}
	}
	if current, err := unix.Getwd(); err == nil && within(current, destination) {
		return errors.New("it is or holds the current folder, and would be replaced whole; name a new folder inside it")
	}
	var own, parent unix.Stat_t
	err := unix.Stat(destination, &own)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := errors.Join(err, unix.Stat(filepath.Dir(destination), &parent)); err != nil {
		return err
	}
	if own.Dev != parent.Dev || isMountPoint(destination) {
		return errors.New("it is a mount point, which cannot be replaced whole; name a folder inside it")
	}
	return unix.Access(destination, unix.W_OK)
}

// within reports whether path is dir or lies below it, also where names ignore case.
func within(path, dir string) bool {
	dirInfo, dirErr := os.Stat(dir)
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); path == dir || err == nil && dirErr == nil && os.SameFile(info, dirInfo) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}
