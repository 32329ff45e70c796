package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
)

// Format is a way to store a table, and the extension of its file.
type Format string

// The formats. The empty one is Parquet.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
)

// String returns the name of the format.
func (f Format) String() string {
	if f == "" {
		return string(Parquet)
	}
	return string(f)
}

// NullInt is the integer that is written as a null. So are NaN and the empty text.
const NullInt = math.MaxInt64

// Output is a column to write. Exactly one of its functions is set, and gives the cell of a row.
type Output struct {
	Name  string
	Text  func(row int) string
	Int   func(row int) int64
	Float func(row int) float64
	Bool  func(row int) bool
	List  func(row int) []string
	Ints  func(row int) []int64
}

// Write writes a table to the file at path.
func Write(path string, format Format, rows int, columns []Output) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(Encode(file, format, rows, columns), file.Close())
}

// Encode writes a table to w. The same table always gives the same bytes.
func Encode(w io.Writer, format Format, rows int, columns []Output) error {
	switch format {
	case Parquet, "":
		return encodeParquet(w, rows, columns)
	case CSV:
		return encodeCSV(w, rows, columns)
	}
	return fmt.Errorf("the format is %q; give %s or %s", string(format), Parquet, CSV)
}

func encodeCSV(w io.Writer, rows int, columns []Output) error {
	writer := csv.NewWriter(bufio.NewWriterSize(w, 1<<16))
	record := make([]string, len(columns))
	for i := range columns {
		record[i] = encodeCell(columns[i].Name)
	}
	if err := writer.Write(record); err != nil {
		return err
	}
	for row := range rows {
		for i := range columns {
			record[i] = columns[i].cell(row)
			if strings.ContainsAny(record[i], "\r\x00") {
				return fmt.Errorf("%s %q has a character that CSV cannot keep; write Parquet", columns[i].Name, record[i])
			}
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

func (c *Output) cell(row int) string {
	switch {
	case c.Text != nil:
		return encodeCell(c.Text(row))
	case c.Bool != nil:
		return strconv.FormatBool(c.Bool(row))
	case c.List != nil:
		return encodeCell(joinList(c.List(row)))
	case c.Ints != nil:
		var text []byte
		for _, value := range c.Ints(row) {
			text = append(strconv.AppendInt(text, value, 10), ',')
		}
		return strings.TrimSuffix(string(text), ",")
	case c.Int != nil:
		if value := c.Int(row); value != NullInt {
			return strconv.FormatInt(value, 10)
		}
	default:
		if value := c.Float(row); !math.IsNaN(value) {
			return string(appendFloat(nil, value, 64))
		}
	}
	return ""
}

// joinList returns comma-separated names, or JSON if Column.List would not give those back.
func joinList(names []string) string {
	for _, name := range names {
		if name == "" || strings.ContainsAny(name, `,[{'"`) || strings.TrimSpace(name) != name {
			return jsonList(names)
		}
	}
	return strings.Join(names, ",")
}
