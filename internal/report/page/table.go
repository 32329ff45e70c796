package page

import (
	"fmt"
	"io"
	"regexp"
	"slices"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/sra/sra/model"
)

// Table holds formatted cells, one per column in each row.
type Table struct {
	Caption  string
	Columns  []string
	Rows     [][]string
	Footnote string
}

// NewTable returns a table with these columns and no rows.
func NewTable(columns ...string) Table { return Table{Columns: columns} }

// AddColumns appends columns.
func (t *Table) AddColumns(names ...string) { t.Columns = append(t.Columns, names...) }

// AddRow appends a row.
func (t *Table) AddRow(cells ...string) { t.Rows = append(t.Rows, cells) }

// figure matches a number with a few words, such as "5 h 42 min", or a cell that lacks one.
var figure = regexp.MustCompile(`^([-+]?\d.{0,24}|` + Missing + `|)$`)

// Numeric reports for each column whether it holds only figures, and so is aligned right.
func (t *Table) Numeric() []bool {
	numeric := make([]bool, len(t.Columns))
	for c := range numeric {
		numeric[c] = !slices.ContainsFunc(t.Rows, func(row []string) bool { return !figure.MatchString(row[c]) })
	}
	return numeric
}

// Text lays the table out for a terminal, in aligned columns.
func (t *Table) Text() string {
	writer := t.writer(func(cell string) string { return model.Escape(cell, "") })
	writer.SetStyle(pretty.Style{Box: pretty.BoxStyle{PaddingRight: "  "}})
	writer.SuppressTrailingSpaces()
	return writer.Render() + "\n"
}

// Print writes a blank line and the table's Text, unless it has no rows.
func (t *Table) Print(w io.Writer) {
	if len(t.Rows) > 0 {
		fmt.Fprint(w, "\n", t.Text())
	}
}

func (t *Table) writer(escape func(string) string) pretty.Writer {
	row := func(cells []string) (escaped pretty.Row) {
		for _, cell := range cells {
			escaped = append(escaped, escape(cell))
		}
		return escaped
	}
	writer := pretty.NewWriter()
	writer.AppendHeader(row(t.Columns))
	for _, cells := range t.Rows {
		writer.AppendRow(row(cells))
	}
	var columns []pretty.ColumnConfig
	for c, numeric := range t.Numeric() {
		if numeric {
			columns = append(columns, pretty.ColumnConfig{Number: c + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	writer.SetColumnConfigs(columns)
	return writer
}
