package datasets

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// sheet is a table being checked. Its methods report bad cells and carry on, and pass over a column
// that the table lacks.
type sheet struct {
	*table.Table
	schema    *schema
	faults    *faults
	ignored   []string // the headers of the columns that mean nothing to us
	asWritten []string // the columns that are spared the checks for slips
	own       *bool    // whether sra wrote the table, once isOwn has looked
}

var (
	errEmptyAmount = errors.New("is empty; give an amount, or 0")
	errEmptyID     = errors.New("is empty; every row needs one")
)

// fault reports a cell. The message follows the cell's value.
func (s *sheet) fault(row int, name string, problem error) {
	if !s.faults.admit(s.Path, name) {
		return
	}
	fault := Fault{Column: name, Problem: problem.Error()}
	fault.File, fault.Row = s.Locate(row)
	if column := s.Columns[name]; column != nil {
		fault.Column, fault.Value = column.Header, strings.Clone(column.Text(row))
	}
	s.faults.found.Faults = append(s.faults.found.Faults, fault)
}

// place words where a row is.
func (s *sheet) place(row int) string {
	path, number := s.Locate(row)
	return fmt.Sprintf("row %d of %s", number, model.Printable(path))
}

func (s *sheet) has(name string) bool { return s.Columns[name] != nil }

// require reports a missing column, with any remedy besides renaming another.
func (s *sheet) require(name, orElse string) bool {
	if !s.has(name) {
		s.faults.addf(s.Path, "has no column %[1]s, only %.40[2]q; add it, or name it with --rename OLD=%[1]s%[3]s",
			model.Printable(name), s.Headers[:min(len(s.Headers), 20)], orElse)
	}
	return s.has(name)
}

// resources lists the resources that have a column with a prefix.
func (s *sheet) resources(prefix string) []string {
	var names []string
	for _, column := range slices.Sorted(maps.Keys(s.Columns)) {
		if name, found := strings.CutPrefix(column, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

// each passes every cell that is not empty and parses to use, and reports the errors of both.
func each[T any](s *sheet, name string, parse func(*table.Column, int) (T, error), use func(row int, value T) error) {
	column := s.Columns[name]
	for row := 0; column != nil && row < s.Rows; row++ {
		if column.Text(row) == "" {
			continue
		}
		value, err := parse(column, row)
		if err == nil {
			err = use(row, value)
		}
		if err != nil {
			s.fault(row, name, err)
		}
	}
}

// ids returns a column of shards or machines, or nil if the table lacks it.
func (s *sheet) ids(name string) []string { return s.texts(name, (*table.Column).ID) }

// names returns a column of groups, indexes, zones or pools, or nil if the table lacks it.
func (s *sheet) names(name string) []string { return s.texts(name, (*table.Column).Name) }

func (s *sheet) texts(name string, parse func(*table.Column, int) (string, error)) []string {
	if !s.has(name) {
		return nil
	}
	texts := make([]string, s.Rows)
	each(s, name, parse, func(row int, text string) error { texts[row] = text; return nil })
	return texts
}

// requireFilled reports the empty cells of a column.
func (s *sheet) requireFilled(name string, problem error) {
	column := s.Columns[name]
	for row := 0; column != nil && row < s.Rows; row++ {
		if column.Text(row) == "" {
			s.fault(row, name, problem)
		}
	}
}

var errTotalRow = errors.New("looks like a spreadsheet's row of totals; remove the row")

// keys returns a column in which every row has a name.
func (s *sheet) keys(name string) []string {
	keys := make([]string, s.Rows)
	if !s.require(name, "") {
		return keys
	}
	s.requireFilled(name, errEmptyID)
	each(s, name, (*table.Column).ID, func(row int, id string) error {
		keys[row] = id
		if id == "" {
			return errEmptyID
		}
		if row == s.Rows-1 && s.endsWithTotals(id) {
			return errTotalRow
		}
		return nil
	})
	return keys
}

// endsWithTotals reports whether the last row, which has this id, is named and summed like totals.
func (s *sheet) endsWithTotals(id string) bool {
	if !slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, squash(strings.TrimSuffix(id, ":"))) {
		return false
	}
	for name, column := range s.Columns {
		if _, role := s.schema.column(name); role != table.Numeric {
			continue
		}
		above, last := 0.0, 0.0
		for row := range s.Rows {
			n, _ := column.Number(row) // a bad cell is reported where it is read
			above, last = above+last, n.Float()
		}
		if last > 0 && math.Abs(last-above) <= last/100 { // a spreadsheet saves what it shows, rounded
			return true
		}
	}
	return false
}

func (s *sheet) bools(name string, use func(row int, value bool)) {
	each(s, name, (*table.Column).Bool, func(row int, value bool) error { use(row, value); return nil })
}

// counts passes on whole numbers of at least least.
func (s *sheet) counts(name string, least int64, use func(row int, count int32) error) {
	errRange := fmt.Errorf("is not a whole number from %d to %d; give one, or leave it empty for no limit", least, math.MaxInt32)
	each(s, name, (*table.Column).Number, func(row int, n table.Number) error {
		if n.Decimals > 0 || n.Bytes || n.Digits < least || n.Digits > math.MaxInt32 {
			return errRange
		}
		return use(row, int32(n.Digits))
	})
}

// labelSets passes on each cell's labels, sorted and each once. Equal cells share one slice.
func (s *sheet) labelSets(name string, use func(row int, labels []string)) {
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
	each(s, name, parse, func(row int, labels []string) error { use(row, labels); return nil })
}

// isUsed reports whether a column has any value.
func (s *sheet) isUsed(name string) bool {
	column := s.Columns[name]
	for row := 0; column != nil && row < s.Rows; row++ {
		if column.Text(row) != "" {
			return true
		}
	}
	return false
}
