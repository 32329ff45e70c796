package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on the text of a table.
const (
	MaxCellBytes   = 64 << 10
	MaxColumnBytes = math.MaxUint32
	// Past freeColumnBytes, a column may hold meanCellBytes a row. A small file can repeat one long
	// value millions of times, and this refuses it early.
	freeColumnBytes = 128 << 20
	meanCellBytes   = 512
)

// Column holds the cells of one column, end to end in a single string.
type Column struct {
	Header string // as the file spells it
	text   strings.Builder
	ends   []uint32
	// exactBelow is set where a file held floating-point numbers: from here on they skip integers.
	exactBelow float64
	marks      *marks // of its table
}

// Len returns the number of cells.
func (c *Column) Len() int { return len(c.ends) }

// Text returns a cell. It shares memory with the whole column.
func (c *Column) Text(row int) string {
	start := uint32(0)
	if row > 0 {
		start = c.ends[row-1]
	}
	return c.text.String()[start:c.ends[row]]
}

// add appends a cell to a column.
func add[T string | []byte](c *Column, cell T) error {
	if len(cell) > MaxCellBytes {
		return fmt.Errorf("holds %d bytes; the limit for a value is %d", len(cell), MaxCellBytes)
	}
	if size := c.text.Len() + len(cell); size > min(MaxColumnBytes, freeColumnBytes+meanCellBytes*len(c.ends)) {
		return fmt.Errorf("holds %d bytes of text in %d rows; the limit is 128 MiB plus %d bytes a row, and 4 GiB in all", size, len(c.ends)+1, meanCellBytes)
	}
	// Both grow by doubling. The gentler growth of append would leave four times the size in garbage.
	c.text.Grow(len(cell))
	if len(c.ends) == cap(c.ends) {
		c.ends = slices.Grow(c.ends, len(c.ends))
	}
	switch cell := any(cell).(type) {
	case string:
		c.text.WriteString(cell)
	case []byte:
		c.text.Write(cell)
	}
	c.ends = append(c.ends, uint32(c.text.Len()))
	return nil
}

// pad appends empty cells until the column has that many rows.
func (c *Column) pad(rows int) {
	for len(c.ends) < rows {
		c.ends = append(c.ends, uint32(c.text.Len()))
	}
}

var (
	errRoundedID = errors.New("is a floating-point number too large to be exact; export ids as text or integers")
	errNotText   = errors.New("is not UTF-8 text; export the column as text, in hexadecimal if it is binary")
	errNotBool   = errors.New("is neither true nor false; give one of them")
	errNotList   = errors.New(`is not a list of names; write a,b or ["a","b"]`)
)

// ID returns a cell that names something. Data frames turn a column of integers with a gap into
// floats, and the gap into NaN.
func (c *Column) ID(row int) (string, error) {
	text := c.Text(row)
	if c.exactBelow > 0 {
		if value, err := strconv.ParseFloat(text, 64); math.IsNaN(value) {
			return "", nil
		} else if err == nil && math.Abs(value) >= c.exactBelow {
			return text, errRoundedID
		}
	}
	if !utf8.ValidString(text) {
		return text, errNotText
	}
	return text, nil
}

// Name is ID for a cell that sorts rows into sets. It composes accents, as the two ways to store
// one look the same.
func (c *Column) Name(row int) (string, error) {
	text, err := c.ID(row)
	return norm.NFC.String(text), err
}

// Number returns a cell that is not empty as an amount.
func (c *Column) Number(row int) (Number, error) { return parseNumber(c.Text(row), *c.marks) }

// Bool returns a cell that is not empty as a truth value.
func (c *Column) Bool(row int) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(c.Text(row))) {
	case "true", "t", "yes", "y", "1", "1.0":
		return true, nil
	case "false", "f", "no", "n", "0", "0.0":
		return false, nil
	}
	return false, errNotBool
}

// List returns the names in a cell: a Parquet list, a JSON array, a list as Python or SQL prints
// it, or comma-separated text.
func (c *Column) List(row int) ([]string, error) {
	text, err := c.Name(row)
	if err != nil {
		return nil, err
	}
	var names []string
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &names) == nil {
		return names, nil
	}
	if last := len(text) - 1; last > 0 && (text[0] == '[' && text[last] == ']' || text[0] == '{' && text[last] == '}') {
		text = strings.ReplaceAll(text[1:last], "' '", "','") // NumPy prints no commas
	} else if strings.HasPrefix(text, "[") {
		return nil, errNotList
	}
	names = nil
	for name := range strings.SplitSeq(text, ",") {
		name = strings.Trim(name, " \t'\"")
		if name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}
