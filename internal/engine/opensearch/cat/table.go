package cat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/rest"
)

// row holds the cells that are not blank, by the full name of their column.
type row struct {
	place string // the file and the line, for messages
	cells map[string]string
}

func (r row) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", r.place, fmt.Sprintf(format, args...))
}

// readTable reads a file of text or JSON. Each of the needed columns must have a cell in some row.
func readTable(path string, s *schema, needed ...string) ([]row, error) {
	text, err := rest.ReadText(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		// The request, a prompt or a code fence is often copied along with the reply.
		if trimmed := strings.TrimSpace(line); strings.Contains(line, "_cat/") || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "#") {
			lines[i] = ""
		}
	}
	blankPrompts(lines)
	var rows []row
	if body := strings.TrimSpace(strings.Join(lines, "\n")); strings.HasPrefix(body, "[") || strings.HasPrefix(body, "{") {
		rows, err = s.parseJSON(path, []byte(body))
	} else {
		rows, err = s.parseText(path, lines)
	}
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows; it should be the reply to GET %s?v&bytes=b", path, s.api)
	}
	for _, name := range needed {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.cells[name] != "" }) {
			return nil, fmt.Errorf("%s has nothing in a column %s; it should be the reply to GET %s?v&bytes=b", path, name, s.api)
		}
	}
	return rows, nil
}

// prompt matches a shell's, bare or with a command: "$", "PS C:\>", "[ops@n1 ~]# exit", "ops@n1:~$ ls".
var prompt = regexp.MustCompile(`^\s*(([^"]*[^-"])?[$#%>❯]\s*$|(\(\S+\) )?(\[\S+@[^\]]*\]|\S+@\S+:\S*)[$#] |[$❯➜] )`)

// blankPrompts empties those that stand before the reply or after it.
func blankPrompts(lines []string) {
	for _, fromEdge := range []iter.Seq2[int, string]{slices.All(lines), slices.Backward(lines)} {
		for i, line := range fromEdge {
			if strings.TrimSpace(line) != "" && !prompt.MatchString(line) {
				break
			}
			lines[i] = ""
		}
	}
}

func (s *schema) parseJSON(path string, text []byte) ([]row, error) {
	var objects []map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&objects); err != nil {
		return nil, fmt.Errorf("%s is not a list of rows, as GET %s?format=json gives: %w", path, s.api, err)
	}
	var rows []row
	for i, object := range objects {
		r := row{fmt.Sprintf("%s, row %d", path, i+1), map[string]string{}}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			c, known := s.column(key)
			if cell := fmt.Sprint(object[key]); known && object[key] != nil && cell != "" {
				r.cells[c.name] = cell
				if c.accepts != nil && !c.accepts(cell) {
					return nil, r.errorf("%s is %q, which %s does not print there", key, cell, s.api)
				}
			}
		}
		if s.skip == nil || !s.skip(slices.Collect(maps.Values(r.cells))) {
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// parseText finds the header anywhere, as sorting a file moves it. Lines above it may be a title.
func (s *schema) parseText(path string, lines []string) ([]row, error) {
	if at := slices.IndexFunc(lines, s.isHeader); at >= 0 {
		return s.parseLines(path, lines, s.newLayout(lines[at], true), at)
	}
	var best []row
	var fault error
	for _, names := range s.layouts {
		rows, err := s.parseLines(path, lines, s.newLayout(names, false), 0)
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
		if _, is := s.column(word); is {
			known++
		} else if isNumber(word) || isAddress(word) {
			return false
		}
	}
	return known >= 2 && 2*known >= min(len(strings.Fields(line)), 6) && !strings.ContainsAny(line, ":*")
}

// parseLines returns, with an error, the rows before the line that does not fit.
func (s *schema) parseLines(path string, lines []string, l *layout, titleLines int) (rows []row, err error) {
	for i, line := range lines {
		words := splitWords(line)
		if len(words) == 0 || l.isHeader(words) || s.skip != nil && s.skip(strings.Fields(line)) {
			continue
		}
		r := row{fmt.Sprintf("%s, line %d", path, i+1), l.parse(words)}
		switch {
		case r.cells != nil:
			rows = append(rows, r)
		case i >= titleLines || len(rows) > 0:
			return rows, r.errorf("%.200q does not fit the columns of %s (%s)", strings.Join(strings.Fields(line), " "), s.api, l)
		}
	}
	return rows, nil
}
