package folder

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

const (
	manifestFile    = ".sra-manifest.json"
	manifestVersion = 1
)

type manifest struct {
	FormatVersion int               `json:"format_version"`
	Kind          string            `json:"kind"`
	Files         map[string]string `json:"files"` // SHA-256 by slash-separated path; "" for a folder
}

// fileManagerFiles appear in a folder that was only looked at.
var fileManagerFiles = []string{".DS_Store", "Thumbs.db"}

// walk visits everything below dir but the manifest and the fileManagerFiles.
func walk(dir string, visit func(name string, entry fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || entry.Type().IsRegular() && (name == manifestFile || slices.Contains(fileManagerFiles, path.Base(name))) {
			return err
		}
		return visit(name, entry)
	})
}

// seal writes the manifest of dir, and flushes all of it to disk.
func seal(dir, kind string) error {
	m := manifest{FormatVersion: manifestVersion, Kind: kind, Files: map[string]string{}}
	err := walk(dir, func(name string, entry fs.DirEntry) (err error) {
		m.Files[name], err = checksum(dir, name, entry)
		return errors.Join(err, flush(filepath.Join(dir, name)))
	})
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, manifestFile), append(text, '\n'), 0o666); err != nil {
		return err
	}
	return errors.Join(flush(filepath.Join(dir, manifestFile)), flush(dir))
}

// readManifest returns an empty manifest if dir has no sound one.
func readManifest(dir string) (m manifest) {
	if text, err := os.ReadFile(filepath.Join(dir, manifestFile)); err != nil || json.Unmarshal(text, &m) != nil {
		return manifest{}
	}
	return m
}

// Recorded reports whether a manifest in the file's folder, or one level up, lists it, and whether it
// is still as listed.
func Recorded(file string) (listed, untouched bool) {
	file, err := filepath.Abs(file)
	if err != nil {
		return false, false
	}
	dir, name := filepath.Dir(file), filepath.Base(file)
	for range 2 {
		if recorded := readManifest(dir).Files[name]; recorded != "" {
			sum, err := checksumFile(file)
			return true, err == nil && sum == recorded
		}
		dir, name = filepath.Dir(dir), path.Join(filepath.Base(dir), name)
	}
	return false, false
}

// checkReplaceable returns nil if dir is absent, empty, or untouched work of the given kind.
func checkReplaceable(dir, kind string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return errors.New("it is a file; name a new folder")
	}
	m := readManifest(dir)
	return walk(dir, func(name string, entry fs.DirEntry) error {
		recorded, listed := m.Files[name]
		switch {
		case m.Files == nil || m.FormatVersion > manifestVersion:
			return fmt.Errorf("it holds %q and is not an earlier %s; name a new or empty folder", name, kind)
		case m.Kind != kind:
			return fmt.Errorf("it is a %s, not an earlier %s; name another folder, or remove this one", m.Kind, kind)
		case !listed || !entry.IsDir() && !entry.Type().IsRegular():
			return fmt.Errorf("it holds %q, which sra did not write; move that out, or name another folder", name)
		}
		sum, err := checksum(dir, name, entry)
		if err == nil && sum != recorded {
			return fmt.Errorf("%q has changed since sra wrote it; move that out, or name another folder", name)
		}
		return err
	})
}

func checksum(dir, name string, entry fs.DirEntry) (string, error) {
	if entry.IsDir() {
		return "", nil
	}
	return checksumFile(filepath.Join(dir, name))
}

func checksumFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	err = file.Sync()
	if unsupported(err) { // some network file systems cannot flush a folder
		err = nil
	}
	return errors.Join(err, file.Close())
}
