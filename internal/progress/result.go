package progress

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// Result is a plan on disk, with what its folder records of how it was made.
type Result struct {
	Plan
	Stored *result.Stored
}

// Open reads the result in dir, but for its after/. Its error is a *datasets.InputError.
func Open(dir string) (*Result, error) {
	stored, err := result.Read(dir)
	if err != nil {
		return nil, err
	}
	r := &Result{Plan{Promotions: stored.Promotions, Returned: stored.Metrics.ReturnedMachines, Rules: stored.Metrics.Options.Rules}, stored}
	for _, move := range stored.Moves {
		r.Moves = append(r.Moves, Move{move.Wave, move.Shard, move.From, move.To})
	}
	return r, nil
}

// ReadAfter sets Plan.After. Its error is a *datasets.InputError.
func (r *Result) ReadAfter() error {
	after, err := datasets.Read(datasets.Source{Dir: r.afterDir()})
	if err == nil {
		r.After = after.Problem
	}
	return err
}

func (r *Result) afterDir() string { return filepath.Join(r.Stored.Dir, datasets.AfterDir) }

// Source says how to read the snapshot in dir with the overrides that the plan was made with.
func (r *Result) Source(dir string) datasets.Source {
	if sameFolder(dir, r.afterDir()) {
		return datasets.Source{Dir: dir} // written with the overrides applied
	}
	source := r.Stored.Metrics.Source
	if !sameFolder(dir, source.Dir) {
		// These would put the old tables in place of the newer ones.
		source.Machines, source.Shards, source.Exchangeable = "", "", ""
	}
	source.Dir, source.Recorded = dir, func(string) bool { return true }
	return source
}

// RecallBorrowed adds the plan's table of borrowed machines to the source of a newer snapshot, unless
// that lists them itself: as borrowed, or among its own machines.
func (r *Result) RecallBorrowed(source datasets.Source) datasets.Source {
	recalled := source
	recalled.Exchangeable = r.Stored.Metrics.Source.Exchangeable
	if source.Exchangeable != "" || recalled.Exchangeable == "" || sameFolder(source.Dir, r.afterDir()) {
		return source
	}
	if own, err := datasets.Read(source); err == nil && len(own.Problem.Borrowed()) > 0 {
		return source
	}
	if _, err := datasets.Read(recalled); err != nil {
		return source
	}
	return recalled
}

// TableNotes names the tables that the plan took from outside its snapshot's folder: those that were
// read again, and those that were not, if the plan did not verify.
func (r *Result) TableNotes(read datasets.Source, safe bool) (notes []string) {
	recorded := &r.Stored.Metrics.Source
	for _, table := range []struct{ name, recorded, read string }{
		{"machines", recorded.Machines, read.Machines},
		{"shards", recorded.Shards, read.Shards},
		{"exchangeable", recorded.Exchangeable, read.Exchangeable},
		{"load", recorded.Load, read.Load},
	} {
		file := model.Printable(table.recorded)
		switch {
		case table.recorded == "":
		case table.read == table.recorded:
			notes = append(notes, fmt.Sprintf("the %s table was read from %s, as for the plan; --%[1]s names a newer one", table.name, file))
		case table.read == "" && !safe:
			notes = append(notes, fmt.Sprintf("the plan was made with --%s %s, which was not read; give it again if it still holds", table.name, file))
		}
	}
	return notes
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Age tells by its fingerprint whether p is the snapshot that the plan was made for.
func (r *Result) Age(p *model.Problem) Age {
	switch r.Stored.Metrics.Fingerprint {
	case "":
		return Unknown
	case datasets.Fingerprint(p):
		return Same
	}
	return Newer
}
