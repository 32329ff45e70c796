package journal

import (
	"os"
	"path/filepath"
	"time"
)

const (
	plansDir  = "plans"
	planName  = "2006-01-02T150405.000Z" // so that names sort by time
	plansKept = 14
)

// Folders hold one plan. Either may be "".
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

func foldersIn(dir string) Folders {
	return Folders{filepath.Join(dir, "snapshot"), filepath.Join(dir, "result")}
}

// Last returns the newest snapshot and the newest result.
func (j *Journal) Last() (last Folders) {
	for _, dir := range j.plans() {
		folders := foldersIn(dir)
		if _, err := os.Stat(folders.Snapshot); err == nil {
			last.Snapshot = folders.Snapshot
		}
		if _, err := os.Stat(folders.Result); err == nil {
			last.Result = folders.Result
		}
	}
	return last
}

// NewPlan names the folders for another plan, and deletes those of the oldest.
func (j *Journal) NewPlan() (Folders, error) {
	plans := j.plans()
	for _, dir := range plans[:max(0, len(plans)+1-plansKept)] {
		if err := os.RemoveAll(dir); err != nil {
			return Folders{}, err
		}
	}
	return foldersIn(filepath.Join(j.dir, plansDir, time.Now().UTC().Format(planName))), nil
}
