package cat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/rest"
)

// row is a line of a text, or an object of a JSON list.
type row struct {
	*layout
	number int
	cells  []string // by the layout's columns
}

// cell takes a column's full name. It returns "" for a blank cell, or if there is no such column.
func (r row) cell(name string) string {
	for i := range r.columns {
		if r.columns[i].name == name {
			return r.cells[i]
		}
	}
	return ""
}

func (r row) errorf(format string, args ...any) error {
	return fmt.Errorf("%s %d: %s", r.place, r.number, fmt.Sprintf(format, args...))
}

// readTable reads a file of text, CSV or JSON. Each of the needed columns must have a cell in some row.
func readTable(path string, s *schema, needed ...string) ([]row, error) {
	text, err := rest.ReadText(path)
	if err != nil {
		return nil, err
	}
	lines := splitLines(string(text))
	s.blankSurroundings(lines)
	rows, err := s.parse(path, lines)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows; it should be the reply to GET %s?v&bytes=b", path, s.api)
	}
	for _, name := range needed {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.cell(name) != "" }) {
			return nil, fmt.Errorf("%s has nothing in a column %s; it should be the reply to GET %s?v&bytes=b", path, name, s.api)
		}
	}
	return rows, nil
}

var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*([{\]]|$))`)

// parse finds the header anywhere, as sorting a file moves it. Lines above it may be a title.
func (s *schema) parse(path string, lines []string) ([]row, error) {
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first >= 0 && jsonStart.MatchString(lines[first]) {
		return s.parseJSON(path, strings.Join(lines, "\n"))
	}
	for at, line := range lines {
		for _, separator := range ",;|" {
			if strings.ContainsRune(line, separator) && s.isHeader(strings.NewReplacer(string(separator), " ", `"`, "").Replace(line)) {
				return s.parseCSV(path, lines, at, separator)
			}
		}
		if s.isHeader(line) {
			return s.parseText(lines, s.newLayout(path+", line", splitWords(nil, line), true), at)
		}
	}
	var best []row
	var fault error
	for _, names := range s.layouts {
		rows, err := s.parseText(lines, s.newLayout(path+", line", splitWords(nil, names), false), 0)
		if err == nil {
			return rows, nil
		}
		if fault == nil || len(rows) > len(best) {
			best, fault = rows, err
		}
	}
	return nil, fmt.Errorf("%w; if it has other columns, add a line that names them, as ?v does", fault)
}

// isHeader wants several names of columns, and nothing that a row or a title would have.
func (s *schema) isHeader(line string) bool {
	known := 0
	for word := range strings.FieldsSeq(line) {
		if isNumber(word) || isAddress(word) {
			return false
		}
		if s.column(word).name != "" {
			known++
		}
	}
	return known >= 2 && 2*known >= min(len(strings.Fields(line)), 6) && !strings.ContainsAny(line, ":*")
}

// parseText returns, with an error, the rows before the line that does not fit.
func (s *schema) parseText(lines []string, l *layout, titleLines int) ([]row, error) {
	rows := make([]row, 0, len(lines))
	var words []word
	for i, line := range lines {
		words = splitWords(words[:0], line)
		if len(words) == 0 || l.isHeader(words) || slices.ContainsFunc(words, func(w word) bool { return w.text == s.pseudoNode }) {
			continue
		}
		r := row{l, i + 1, l.parse(words)}
		switch {
		case r.cells != nil:
			rows = append(rows, r)
		case i >= titleLines || len(rows) > 0:
			return rows, r.errorf("%.200q does not fit the columns of %s (%s)", join(words), s.api, join(l.headers))
		}
	}
	return rows, nil
}
