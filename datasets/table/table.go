package table

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sort"
)

// Role says what a caller wants of a column.
type Role uint8

// The roles of a column.
const (
	Ignored Role = iota // not read
	Text
	Numeric
)

// MaxColumns bounds the columns of a file, ignored ones too.
const MaxColumns = 16384

// Options say which columns to read, and how many rows to accept.
type Options struct {
	// Column gives the name and the role of the column with a header. Any text near the top of a
	// CSV file may be passed, as that is how the header line is found.
	Column  func(header string) (name string, role Role)
	MaxRows int
}

// Table is the wanted columns of a file, or of a folder of parts.
type Table struct {
	Path    string
	Rows    int
	Columns map[string]*Column // by the name that Options.Column gave
	Headers []string           // of all columns, ignored ones too, each once
	// Own says that the table is one Parquet file that this package wrote.
	Own bool

	options Options
	parts   []part
	marks   marks
	listed  map[string]bool // the set of Headers
}

// part locates the rows that came from one file.
type part struct {
	path  string
	first int
	lines []int32 // of each row, in a CSV file
}

// Read reads a Parquet or CSV file, or a folder of them as Spark and Hive write it. A column that
// only some parts have is empty in the others. The error is a *Fault.
func Read(path string, options Options) (*Table, error) {
	t := &Table{Path: path, Columns: map[string]*Column{}, options: options, listed: map[string]bool{}}
	files, err := appendParts(nil, partFile{path: path}, 0)
	if err == nil && len(files) == 0 {
		err = errors.New("is a folder with no Parquet or CSV file; export the table again")
	}
	if err == nil {
		err = t.checkSize(files)
	}
	if err != nil {
		return nil, asFault(path, err)
	}
	for _, file := range files {
		if err := t.readPart(file); err != nil {
			return nil, asFault(file.path, err)
		}
	}
	t.Own = t.Own && len(files) == 1
	return t, nil
}

func asFault(path string, err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.File = cmp.Or(fault.File, path)
		return fault
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		path, err = pathErr.Path, fmt.Errorf("cannot be read: %w", pathErr.Err)
	}
	return &Fault{File: path, Problem: err.Error()}
}

func (t *Table) readPart(file partFile) error {
	first := t.Rows
	t.parts = append(t.parts, part{path: file.path, first: first})
	if err := decodeFile(file.path, t.decodeParquet, t.readCSV); err != nil {
		return err
	}
	for _, header := range slices.Sorted(maps.Keys(file.partition)) {
		columns, err := t.open([]string{header}, first)
		if err != nil {
			return err
		}
		for column := columns[0]; column != nil && column.Len() < t.Rows; {
			if err := add(column, file.partition[header]); err != nil {
				return err
			}
		}
	}
	for _, column := range t.Columns {
		column.pad(t.Rows)
	}
	return nil
}

// decodeFile passes a file to the function for its format. It knows Parquet by the name or, as Hive's
// files have no extension, by the first bytes.
func decodeFile(path string, parquet func(*io.SectionReader) error, csv func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(len(parquetMagic))
	switch {
	case string(start) == parquetMagic || hasExtension(path, ".parquet"):
		info, err := file.Stat()
		if err != nil {
			return err
		}
		return parquet(io.NewSectionReader(file, 0, info.Size()))
	case hasExtension(path, ".gz"):
		text, err := gzip.NewReader(buffered)
		if err != nil {
			return errGzip
		}
		return csv(text)
	}
	return csv(buffered)
}

// open returns the column for each header of a part that starts at row first; nil if it is ignored.
func (t *Table) open(headers []string, first int) ([]*Column, error) {
	if len(headers) > MaxColumns {
		return nil, fmt.Errorf("has %d columns; the limit is %d", len(headers), MaxColumns)
	}
	columns, taken := make([]*Column, len(headers)), map[string]string{}
	for i, header := range headers {
		if !t.listed[header] {
			t.listed[header] = true
			t.Headers = append(t.Headers, header)
		}
		name, role := t.options.Column(header)
		if role == Ignored {
			continue
		}
		if other, twice := taken[name]; twice {
			return nil, fmt.Errorf("the columns %q and %q both mean %q; remove or rename one", other, header, name)
		}
		taken[name] = header
		if t.Columns[name] == nil {
			t.Columns[name] = &Column{Header: header, marks: &t.marks}
		}
		columns[i] = t.Columns[name]
		columns[i].pad(first)
	}
	return columns, nil
}

// checkRoom refuses rows that would take the table past its limit.
func (t *Table) checkRoom(rows int64) error {
	if rows > int64(t.options.MaxRows-t.Rows) {
		return fmt.Errorf("has at least %d rows; the limit for this table is %d", uint64(t.Rows)+uint64(rows), t.options.MaxRows)
	}
	return nil
}

// Locate returns the file that a row came from, and its number there.
func (t *Table) Locate(row int) (path string, number int) {
	p := &t.parts[sort.Search(len(t.parts), func(i int) bool { return t.parts[i].first > row })-1]
	if p.lines != nil {
		return p.path, int(p.lines[row-p.first])
	}
	return p.path, row - p.first + 1
}

// SetNumbers replaces a column, or adds it. A row for which number returns false keeps its cell.
func (t *Table) SetNumbers(name, header string, number func(row int) (Number, bool)) error {
	old, column := t.Columns[name], &Column{Header: header, marks: &t.marks}
	for row := range t.Rows {
		n, given := number(row)
		text := ""
		if given {
			text = n.text()
		} else if old != nil {
			text = old.Text(row)
		}
		if err := add(column, text); err != nil {
			return asFault(t.Path, err)
		}
	}
	t.Columns[name] = column
	return nil
}
