package table

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// wanted reads the columns whose header is one lower-case word; those that start with n are numbers.
var wanted = Options{MaxRows: 10_000, Column: func(header string) (string, Role) {
	switch {
	case header == "" || strings.Trim(header, "abcdefghijklmnopqrstuvwxyz_") != "":
		return "", Ignored
	case header[0] == 'n':
		return header, Numeric
	}
	return header, Text
}}

type cells map[string][]string

func writeFile(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func readBytes(t testing.TB, name string, content []byte) (*Table, error) {
	t.Helper()
	return Read(writeFile(t, filepath.Join(t.TempDir(), name), content), wanted)
}

func newTable() *Table {
	return &Table{Columns: map[string]*Column{}, options: wanted, listed: map[string]bool{}, parts: []part{{}}}
}

func cellsOf(table *Table) cells {
	all := cells{}
	for name, column := range table.Columns {
		all[name] = []string{}
		for row := range table.Rows {
			all[name] = append(all[name], column.Text(row))
		}
	}
	return all
}

func expectCells(t *testing.T, table *Table, err error, want cells) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got := cellsOf(table); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
