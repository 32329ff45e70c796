package datasets

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sra/sra/datasets/folder"
	"github.com/sra/sra/model"
)

// Suspect input has a valid reading, but hardly the one that was meant, and would give a wrong plan
// unseen. The suspect_*.go files look for it. A user overrules them by column, and a table that sra
// wrote is spared: it holds what an earlier run accepted, or what a cluster reported.

// writtenBySRA reports whether the table is as sra wrote it.
func (t *inputTable) writtenBySRA() bool {
	if t.own == nil {
		listed, untouched := folder.Recorded(t.Path)
		t.own = new(t.Own || untouched || !listed && isCopiedCSV(t.Path))
	}
	return *t.own
}

// isCopiedCSV knows a CSV after/ that was copied out of its result, and so away from the manifest, by
// the header that sra gives its resources table.
func isCopiedCSV(path string) bool {
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(path), resourceTable.name+".csv"))
	return filepath.Ext(path) == ".csv" && bytes.HasPrefix(text, []byte("resource,transient,weight,tolerance,balance_only\n"))
}

// isAsWritten reports whether a column, by our name or its header, is to be taken as it is.
func (t *inputTable) isAsWritten(column string) bool {
	names := []string{squash(column), squash(t.schema.name + column)}
	if t.has(column) {
		names = append(names, squash(t.Columns[column].Header))
	}
	return t.writtenBySRA() || slices.ContainsFunc(t.asWritten, func(name string) bool { return slices.Contains(names, squash(name)) })
}

// suspect reports a cell that is probably a mistake. The message follows the cell's value.
func (t *inputTable) suspect(row int, column, format string, args ...any) {
	if !t.isAsWritten(column) {
		t.fault(row, column, fmt.Errorf("%s. If it is meant, pass --as-written %s", fmt.Sprintf(format, args...), model.Printable(column)))
	}
}
