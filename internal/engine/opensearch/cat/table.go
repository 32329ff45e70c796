package cat

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"iter"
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

// colour matches the codes that a terminal's log keeps, and that grep and jq can be told to write.
var colour = regexp.MustCompile("\x1b\\[[0-9;?]*[a-zA-Z]")

func splitLines(text string) []string {
	if strings.Contains(text, "\x1b") {
		text = colour.ReplaceAllString(text, "")
	}
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n")
}

// prompt matches a shell's, bare or with a command: "$", "PS C:\>", "[ops@n1 ~]# exit", "ops@n1:~$ ls".
var prompt = regexp.MustCompile(`^\s*(([^"]*[^-"])?[$#%>❯]\s*$|(\(\S+\) )?(\[\S+@[^\]]*\]|\S+@\S+:\S*)[$#] |[$❯➜] )`)

// blankSurroundings empties the lines that were copied along with the reply: requests, prompts, code fences,
// and the replies to other requests, as Kibana's console or a terminal shows several in a row.
func (s *schema) blankSurroundings(lines []string) {
	ours := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, s.api) })
	foreign := false
	for i, line := range lines {
		request, trimmed := strings.Contains(line, "_cat/"), strings.TrimSpace(line)
		if request {
			foreign = ours >= 0 && !strings.Contains(line, s.api)
		}
		if request || foreign || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "#") {
			lines[i] = ""
		}
	}
	for _, fromEdge := range []iter.Seq2[int, string]{slices.All(lines), slices.Backward(lines)} {
		for i, line := range fromEdge {
			if strings.TrimSpace(line) != "" && !prompt.MatchString(line) {
				break
			}
			lines[i] = ""
		}
	}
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

// parseCSV reads a reply that has been through a spreadsheet, or has been made a Markdown table.
func (s *schema) parseCSV(path string, lines []string, header int, separator rune) (rows []row, err error) {
	var l *layout
	for i := header; i < len(lines); i++ {
		if strings.Trim(lines[i], string(separator)+"-:\" ") == "" {
			continue
		}
		reader := csv.NewReader(strings.NewReader(lines[i]))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, true
		cells, err := reader.Read()
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
		if l == nil {
			l = s.newLayout(path+", line", asWords(cells), false)
			continue
		}
		rows, err = s.appendRow(rows, row{l, i + 1, cells})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// parseJSON reads one object at a time, as a map for each would take several times the memory of the rows.
func (s *schema) parseJSON(path, text string) (rows []row, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	notRows := fmt.Errorf("%s is not a list of rows, as GET %s?format=json gives", path, s.api)
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return nil, notRows
	}
	l, object, positions := &layout{place: path + ", row", columns: s.columns}, map[string]any{}, map[string]int{}
	for number := 1; decoder.More(); number++ {
		clear(object)
		if err := decoder.Decode(&object); err != nil {
			return nil, fmt.Errorf("%w: %w", notRows, err)
		}
		cells := make([]string, len(l.columns))
		for key, value := range object {
			if _, seen := positions[key]; !seen {
				positions[key] = slices.IndexFunc(s.columns, func(c column) bool { return c.name == s.column(key).name })
			}
			if at := positions[key]; at >= 0 && value != nil {
				cells[at] = fmt.Sprint(value)
			}
		}
		rows, err = s.appendRow(rows, row{l, number, cells})
		if err != nil {
			return nil, err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return nil, fmt.Errorf("%w: it is cut short", notRows)
	}
	return rows, nil
}

// appendRow checks a row whose cells were set apart in the file.
func (s *schema) appendRow(rows []row, r row) ([]row, error) {
	r.cells = append(r.cells, make([]string, max(0, len(r.columns)-len(r.cells)))...)
	for i, c := range r.columns {
		r.cells[i] = strings.TrimSpace(r.cells[i])
		if r.cells[i] != "" && !c.admits(r.cells[i]) {
			return nil, r.errorf("%s is %q, which %s does not print there", c.name, r.cells[i], s.api)
		}
	}
	if s.pseudoNode != "" && r.cell("node") == s.pseudoNode {
		return rows, nil
	}
	return append(rows, r), nil
}
