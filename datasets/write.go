package datasets

import (
	"io"
	"os"
	"path/filepath"

	"github.com/sra/sra/datasets/folder"
	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// WriteSnapshot writes a snapshot to dir, whole or not at all. The folder must be absent, empty, or
// an untouched snapshot of the same Maker; any other is an *InputError.
func WriteSnapshot(dir string, snapshot *Snapshot, format Format) error {
	if err := snapshot.Problem.Validate(); err != nil {
		return err
	}
	stage, err := BeginSnapshot(dir, snapshot.Maker)
	if err != nil {
		return err
	}
	defer stage.Discard()
	if err := writeSnapshotFiles(stage.Dir, snapshot, format); err != nil {
		return err
	}
	return stage.Commit()
}

// BeginSnapshot makes the checks of WriteSnapshot. A slow import calls it, and Discard, to fail early.
func BeginSnapshot(dir, maker string) (*Stage, error) {
	kind := "snapshot"
	if maker != "" {
		kind += " from `" + maker + "`"
	}
	return begin(dir, kind, nil)
}

// Stage is a folder being written: put files in its Dir, then Commit. Always Discard it at the end.
type Stage = folder.Stage

func begin(dir, kind string, protect []string) (*Stage, error) {
	stage, err := folder.Begin(dir, kind, protect...)
	if err != nil {
		return nil, InputErrorf("cannot write to %q: %v", dir, err)
	}
	return stage, nil
}

func writeTable(dir, name string, format Format, rows int, columns []table.Output) error {
	return table.Write(filepath.Join(dir, name+"."+format.String()), format, rows, columns)
}

func writeOrigin(dir string, snapshot *Snapshot) error {
	if len(snapshot.Origin) == 0 {
		return nil
	}
	return os.WriteFile(filepath.Join(dir, originFile), snapshot.Origin, 0o666)
}

func writeSnapshotFiles(dir string, snapshot *Snapshot, format Format) error {
	p := snapshot.Problem
	own := machinesWhere(p, func(machine *model.Machine) bool { return !machine.Borrowed })
	if borrowed := p.Borrowed(); len(borrowed) > 0 {
		if err := writeTable(dir, borrowedTable.name, format, len(borrowed), machineColumns(p, borrowed)); err != nil {
			return err
		}
	}
	return writeCluster(dir, snapshot, format, own, p.Homes())
}

// writeCluster writes a snapshot of the given machines, none as borrowed, with shard s on at[s].
func writeCluster(dir string, snapshot *Snapshot, format Format, own, at []model.MachineID) error {
	p := snapshot.Problem
	if err := writeTable(dir, ownTable.name, format, len(own), machineColumns(p, own)); err != nil {
		return err
	}
	if err := writeTable(dir, shardTable.name, format, len(p.Shards), shardColumns(p, at)); err != nil {
		return err
	}
	if err := writeTable(dir, resourceTable.name, format, len(p.Resources), resourceColumns(p)); err != nil {
		return err
	}
	return writeOrigin(dir, snapshot)
}

// EncodeBorrowed writes the exchangeable table of p alone, for Source.Exchangeable to name.
func EncodeBorrowed(w io.Writer, p *model.Problem, format Format) error {
	borrowed := p.Borrowed()
	return table.Encode(w, format, len(borrowed), machineColumns(p, borrowed))
}
