package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	// maxRecordBytes bounds a row, and the part of a file in which the header is looked for.
	maxRecordBytes = 1 << 20
	maxTitleLines  = 50
	separators     = ",;\t|"
)

// macintoshLines converts the line ends of Excel's "CSV (Macintosh)".
var macintoshLines = runes.Map(func(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
})

var errGzip = errors.New("is damaged, cut short or not gzip; export or copy it again")

func (t *Table) readCSV(data io.Reader) error {
	err := t.decodeCSV(transform.NewReader(data, unicode.BOMOverride(encoding.UTF8Validator)))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return errors.New(`is not UTF-8 text; save it as "CSV UTF-8", with .gz at the end of its name if it is gzipped`)
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errGzip
	}
	return err
}

func (t *Table) decodeCSV(text io.Reader) error {
	buffered := bufio.NewReaderSize(text, maxRecordBytes)
	top, err := buffered.Peek(maxRecordBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.IndexByte(top, '\n') < 0 && bytes.IndexByte(top, '\r') >= 0 {
		return t.decodeCSV(transform.NewReader(buffered, macintoshLines))
	}
	header, err := t.findHeader(top)
	if err != nil {
		return err
	}
	if _, err := buffered.Discard(header.end); err != nil {
		return err
	}
	columns, err := t.open(header.names, t.Rows)
	if err != nil {
		return err
	}
	t.marks.separator = header.separator
	first := t.Rows
	if err := t.readRecords(buffered, header, columns); err != nil {
		return err
	}
	for i, column := range columns {
		if _, role := t.options.Column(header.names[i]); role == Numeric {
			for row := first; row < t.Rows; row++ {
				t.marks.observe(column.Text(row))
			}
		}
	}
	return nil
}

type csvHeader struct {
	names     []string
	separator rune
	line, end int // its number, and the offset of the line after it
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t' // which would swallow empty fields
	return reader
}

// findHeader returns the line and separator that give the most wanted columns. Lines above it are
// titles. If no column is wanted, the widest line serves, so that a message can list its names.
func (t *Table) findHeader(top []byte) (csvHeader, error) {
	if bytes.IndexByte(top, 0) >= 0 {
		return csvHeader{}, errors.New(`holds zero bytes, so it is not UTF-8 text; save it as "CSV UTF-8"`)
	}
	var best csvHeader
	bestScore, number, end := 0, 0, 0
	for line := range bytes.Lines(top) {
		number, end = number+1, end+len(line)
		if number > maxTitleLines {
			break
		}
		for _, separator := range separators {
			names, _ := newCSVReader(bytes.NewReader(line), separator).Read() // a title need not be CSV
			score := 0
			for i := range names {
				names[i] = decodeCell(names[i])
				if _, role := t.options.Column(names[i]); role != Ignored && !strings.ContainsAny(names[i], separators) {
					score += MaxColumns
				} else if names[i] != "" {
					score++
				}
			}
			if score > bestScore {
				best, bestScore = csvHeader{names, separator, number, end}, score
			}
		}
	}
	if bestScore == 0 {
		return best, errors.New("is empty; a table starts with a line of column names")
	}
	return best, nil
}

func (t *Table) readRecords(text io.Reader, header csvHeader, columns []*Column) error {
	limited := &io.LimitedReader{R: text}
	reader := newCSVReader(limited, header.separator)
	reader.ReuseRecord = true
	part := &t.parts[len(t.parts)-1]
	for line := header.line; ; {
		limited.N = maxRecordBytes
		record, err := reader.Read()
		if limited.N == 0 {
			return &Fault{Row: line + 1, Problem: "starts a row of over 1 MiB; is a quote left open?"}
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return &Fault{Row: header.line + parseErr.StartLine, Problem: parseErr.Err.Error() + "; quote the whole value, and double the quotes inside it"}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ = reader.FieldPos(0)
		line += header.line
		filled := decodeRecord(record)
		if filled == 0 || slices.Equal(record, header.names) { // joined files repeat their header
			continue
		}
		if filled > len(columns) {
			return &Fault{Row: line, Problem: fmt.Sprintf("has %d fields, but the header has %d; quote values that hold %q", filled, len(columns), header.separator)}
		} else if slices.ContainsFunc(header.names[min(len(record), len(columns)):], func(name string) bool { return name != "" }) {
			return &Fault{Row: line, Problem: fmt.Sprintf("has only %d of %d fields, so a cell is missing or the file was cut short; give every row all its separators, and remove any note", len(record), len(columns))}
		}
		if err := t.addRecord(record, columns, line); err != nil {
			return err
		}
		part.lines = append(part.lines, int32(line))
	}
}

// decodeRecord decodes each cell, and returns how many there are up to the last that is not empty.
func decodeRecord(record []string) (filled int) {
	for i := range record {
		record[i] = decodeCell(record[i])
		if record[i] != "" {
			filled = i + 1
		}
	}
	return filled
}

func (t *Table) addRecord(record []string, columns []*Column, line int) error {
	if err := t.checkRoom(1); err != nil {
		return err
	}
	t.Rows++
	for i, column := range columns {
		if column == nil {
			continue
		}
		if err := add(column, record[i]); err != nil {
			return &Fault{Row: line, Column: column.Header, Problem: err.Error()}
		}
	}
	return nil
}
