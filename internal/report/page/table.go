package page

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sra/sra/model"
)

// Table holds formatted cells, one per column in each row.
type Table struct {
	Caption  string
	Columns  []Column
	Rows     [][]string
	Footnote string
}

// Column is the head of a table's column.
type Column struct {
	Name string
	Text bool // aligned left; numbers are aligned right
}

// AddText appends columns of text.
func (t *Table) AddText(names ...string) {
	for _, name := range names {
		t.Columns = append(t.Columns, Column{Name: name, Text: true})
	}
}

// AddNumbers appends columns of numbers.
func (t *Table) AddNumbers(names ...string) {
	for _, name := range names {
		t.Columns = append(t.Columns, Column{Name: name})
	}
}

// AddRow appends a row.
func (t *Table) AddRow(cells ...string) { t.Rows = append(t.Rows, cells) }

// Text lays the table out for a terminal, in aligned columns.
func (t *Table) Text() string {
	lines := t.lines(func(cell string) string { return model.Escape(cell, "") })
	widths := make([]int, len(t.Columns))
	for _, line := range lines {
		for c, cell := range line {
			widths[c] = max(widths[c], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		for c, cell := range line {
			width := widths[c]
			if t.Columns[c].Text {
				width = -width
			}
			line[c] = fmt.Sprintf("%*s", width, cell)
		}
		text.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	return text.String()
}

// lines returns the head and the rows, with each cell escaped.
func (t *Table) lines(escape func(string) string) [][]string {
	lines := make([][]string, 1+len(t.Rows))
	for c, column := range t.Columns {
		lines[0] = append(lines[0], escape(column.Name))
		for i, row := range t.Rows {
			lines[1+i] = append(lines[1+i], escape(row[c]))
		}
	}
	return lines
}
