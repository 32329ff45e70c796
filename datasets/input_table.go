package datasets

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// inputTable is a table being checked. Its methods report bad cells and carry on, and pass over a column
// that the table lacks.
type inputTable struct {
	*table.Table
	schema    *schema
	faults    *faults
	ignored   []string // the headers of the columns that mean nothing to us
	asWritten []string // the columns that are spared the checks for suspect input
	own       *bool    // whether sra wrote the table, once writtenBySRA has looked
}

var (
	errEmptyAmount = errors.New("is empty; give an amount, or 0")
	errEmptyID     = errors.New("is empty; every row needs one")
)

// fault reports a cell. The message follows the cell's value.
func (t *inputTable) fault(row int, name string, problem error) {
	if !t.faults.admit(t.Path, name) {
		return
	}
	fault := Fault{Column: name, Problem: problem.Error()}
	fault.File, fault.Row = t.Locate(row)
	if column := t.Columns[name]; column != nil {
		fault.Column, fault.Value = column.Header, strings.Clone(column.Text(row))
	}
	t.faults.found.Faults = append(t.faults.found.Faults, fault)
}

// place words where a row is.
func (t *inputTable) place(row int) string {
	path, number := t.Locate(row)
	return fmt.Sprintf("row %d of %s", number, model.Printable(path))
}

func (t *inputTable) has(name string) bool { return t.Columns[name] != nil }

// require reports a missing column, with any remedy besides renaming another.
func (t *inputTable) require(name, orElse string) {
	if !t.has(name) {
		t.faults.addf(t.Path, "has no column %[1]s, only %.40[2]q; add it, or name it with --rename OLD=%[1]s%[3]s",
			model.Printable(name), t.Headers[:min(len(t.Headers), 20)], orElse)
	}
}

// resources lists the resources that have a column with a prefix.
func (t *inputTable) resources(prefix string) []string {
	var names []string
	for _, column := range slices.Sorted(maps.Keys(t.Columns)) {
		if name, found := strings.CutPrefix(column, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

// cells yields the rows of a column with their text, or nothing if the table lacks it.
func (t *inputTable) cells(name string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		column := t.Columns[name]
		for row := 0; column != nil && row < t.Rows; row++ {
			if !yield(row, column.Text(row)) {
				return
			}
		}
	}
}

// each passes every cell that is not empty and parses to use, and reports the errors of both.
func each[T any](t *inputTable, name string, parse func(*table.Column, int) (T, error), use func(row int, value T) error) {
	column := t.Columns[name]
	for row, text := range t.cells(name) {
		if text == "" {
			continue
		}
		value, err := parse(column, row)
		if err == nil {
			err = use(row, value)
		}
		if err != nil {
			t.fault(row, name, err)
		}
	}
}

// ids returns a column of shards or machines, or nil if the table lacks it.
func (t *inputTable) ids(name string) []string { return t.texts(name, (*table.Column).ID) }

// names returns a column of groups, indexes, zones or pools, or nil if the table lacks it.
func (t *inputTable) names(name string) []string { return t.texts(name, (*table.Column).Name) }

func (t *inputTable) texts(name string, parse func(*table.Column, int) (string, error)) []string {
	if !t.has(name) {
		return nil
	}
	texts := make([]string, t.Rows)
	each(t, name, parse, func(row int, text string) error { texts[row] = text; return nil })
	return texts
}

// requireFilled reports the empty cells of some columns.
func (t *inputTable) requireFilled(problem error, names ...string) {
	for _, name := range names {
		for row, text := range t.cells(name) {
			if text == "" {
				t.fault(row, name, problem)
			}
		}
	}
}

var errTotalRow = errors.New("looks like a spreadsheet's row of totals; remove the row")

// keys returns a column in which every row has a name.
func (t *inputTable) keys(name string) []string {
	keys := make([]string, t.Rows)
	t.requireFilled(errEmptyID, name)
	each(t, name, (*table.Column).ID, func(row int, id string) error {
		keys[row] = id
		if id == "" {
			return errEmptyID
		}
		if row == t.Rows-1 && t.endsWithTotals(id) {
			return errTotalRow
		}
		return nil
	})
	return keys
}

// endsWithTotals reports whether the last row, which has this id, is named and summed like totals.
func (t *inputTable) endsWithTotals(id string) bool {
	if !slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, squash(strings.TrimSuffix(id, ":"))) {
		return false
	}
	for name, column := range t.Columns {
		if _, role := t.schema.column(name); role != table.Numeric {
			continue
		}
		above, last := 0.0, 0.0
		for row := range t.Rows {
			n, _ := column.Number(row) // a bad cell is reported where it is read
			above, last = above+last, n.Float()
		}
		if last > 0 && math.Abs(last-above) <= last/100 { // a spreadsheet saves what it shows, rounded
			return true
		}
	}
	return false
}

func (t *inputTable) bools(name string, use func(row int, value bool)) {
	each(t, name, (*table.Column).Bool, func(row int, value bool) error { use(row, value); return nil })
}

// counts passes on whole numbers of at least least.
func (t *inputTable) counts(name string, least int64, use func(row int, count int32) error) {
	errRange := fmt.Errorf("is not a whole number from %d to %d; give one, or leave it empty for no limit", least, math.MaxInt32)
	each(t, name, (*table.Column).Number, func(row int, n table.Number) error {
		if n.Decimals > 0 || n.Bytes || n.Digits < least || n.Digits > math.MaxInt32 {
			return errRange
		}
		return use(row, int32(n.Digits))
	})
}

// labelSets passes on each cell's labels, sorted and each once. Equal cells share one slice.
func (t *inputTable) labelSets(name string, use func(row int, labels []string)) {
	known := map[string][]string{}
	parse := func(column *table.Column, row int) ([]string, error) {
		if labels, found := known[column.Text(row)]; found {
			return labels, nil
		}
		labels, err := column.List(row)
		if err == nil {
			labels = sortedSet(labels)
			known[column.Text(row)] = labels
		}
		return labels, err
	}
	each(t, name, parse, func(row int, labels []string) error { use(row, labels); return nil })
}

// isUsed reports whether a column has any value.
func (t *inputTable) isUsed(name string) bool {
	for _, text := range t.cells(name) {
		if text != "" {
			return true
		}
	}
	return false
}
