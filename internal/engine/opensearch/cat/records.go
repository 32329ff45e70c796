package cat

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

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
			if at := positions[key]; at >= 0 {
				cells[at] = cellOf(value)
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

func cellOf(value any) string {
	if text, is := value.(string); is || value == nil {
		return text
	}
	return fmt.Sprint(value)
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
