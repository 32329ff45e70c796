package bench

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/sra/sra/model"
)

// Cache keeps the outcome of each run as a small file. A file appears whole or not at all, and no
// lock is taken, so any number of processes may share the folder, also over a network.
type Cache struct {
	dir   string
	build string
}

// OpenCache makes the folder if need be. It fails now, not after the first run, if the folder is
// not writable.
func OpenCache(dir string) (*Cache, error) {
	if err := Folder(dir).Prepare(); err != nil {
		return nil, fmt.Errorf("cannot keep a cache: %w", err)
	}
	build, err := hashExecutable()
	if err != nil {
		return nil, fmt.Errorf("cannot identify this build: %w", err)
	}
	return &Cache{dir: dir, build: build}, nil
}

// hashExecutable tells builds apart by their bytes, since a version misses uncommitted changes.
func hashExecutable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// key names a run by all that decides its outcome.
func (c *Cache) key(fingerprint string, solver Solver, options model.Options) (string, error) {
	identity, err := json.Marshal([]any{c.build, fingerprint, solver, options})
	hash := sha256.Sum256(identity)
	return hex.EncodeToString(hash[:16]), err
}

func (c *Cache) path(key string) string { return filepath.Join(c.dir, key+".json") }

// get returns nil for a run that is not kept. A damaged entry is such a run: it is made again.
func (c *Cache) get(key string) (*Outcome, error) {
	data, err := os.ReadFile(c.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var outcome Outcome
	if whole := json.Unmarshal(data, &outcome) == nil && outcome.Key == key; whole {
		return &outcome, nil
	}
	return nil, nil
}

func (c *Cache) put(outcome *Outcome) error {
	data, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.path(outcome.Key), data, 0o666, renameio.WithTempDir(c.dir))
}
