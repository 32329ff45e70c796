package journal

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	plansDir    = "plans"
	snapshotDir = "snapshot"
	planName    = "2006-01-02T150405.000Z" // so that names sort by time
	plansKept   = 14
)

// Folders hold one plan.
type Folders struct{ Snapshot, Result string }

// plans lists the folders that NewPlan has made, the oldest first.
func (j *Journal) plans() (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(j.dir, plansDir)) // there is none before the first plan
	for _, entry := range entries {
		if _, err := time.Parse(planName, entry.Name()); err == nil && entry.IsDir() {
			dirs = append(dirs, filepath.Join(j.dir, plansDir, entry.Name()))
		}
	}
	return dirs
}

// LastSnapshot returns the folder of the newest, or "".
func (j *Journal) LastSnapshot() string {
	for _, dir := range slices.Backward(j.plans()) {
		if _, err := os.Stat(filepath.Join(dir, snapshotDir)); err == nil {
			return filepath.Join(dir, snapshotDir)
		}
	}
	return ""
}

// NewPlan names the folders for another plan, and deletes those of the oldest.
func (j *Journal) NewPlan() (Folders, error) {
	plans := j.plans()
	for _, dir := range plans[:max(0, len(plans)+1-plansKept)] {
		if err := os.RemoveAll(dir); err != nil {
			return Folders{}, err
		}
	}
	dir := filepath.Join(j.dir, plansDir, time.Now().UTC().Format(planName))
	return Folders{filepath.Join(dir, snapshotDir), filepath.Join(dir, "result")}, nil
}
