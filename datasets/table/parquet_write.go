package table

import (
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
)

const (
	application = "sra"
	// rowGroupRows bounds what the writer holds in memory.
	rowGroupRows = 1 << 18
	batchRows    = 1 << 10
)

// orderedGroup keeps the columns in the order given; a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func encodeParquet(w io.Writer, rows int, columns []Output) error {
	root := orderedGroup{Group: parquet.Group{}}
	for i := range columns {
		name, node := columns[i].Name, columns[i].node()
		root.Group[name] = node
		root.fields = append(root.fields, parquet.Group{name: node}.Fields()...)
	}
	writer := parquet.NewWriter(w, parquet.NewSchema("table", root), parquet.Compression(&parquet.Zstd), parquet.CreatedBy(application, "1", "1"))
	var batch []parquet.Value
	for first := 0; first < rows; first += batchRows {
		end := min(rows, first+batchRows)
		for i, columnWriter := range writer.ColumnWriters() {
			batch = batch[:0]
			for row := first; row < end; row++ {
				batch = columns[i].appendValues(batch, row, i)
			}
			if _, err := columnWriter.WriteRowValues(batch); err != nil {
				return err
			}
		}
		if end%rowGroupRows == 0 {
			if err := writer.Flush(); err != nil {
				return err
			}
		}
	}
	return writer.Close()
}

// node returns the type of the column. In each, a value that is present has definition level 1.
func (c *Output) node() parquet.Node {
	switch {
	case c.Text != nil:
		return parquet.Optional(parquet.Encoded(parquet.String(), &parquet.Plain))
	case c.Bool != nil:
		return parquet.Optional(parquet.Leaf(parquet.BooleanType))
	case c.List != nil:
		return parquet.List(parquet.Encoded(parquet.String(), &parquet.Plain))
	case c.Ints != nil:
		return parquet.List(parquet.Int(64))
	case c.Int != nil:
		return parquet.Optional(parquet.Int(64))
	}
	return parquet.Optional(parquet.Leaf(parquet.DoubleType))
}

func (c *Output) appendValues(batch []parquet.Value, row, column int) []parquet.Value {
	first := len(batch)
	// Each value after the first repeats within its list.
	add := func(value parquet.Value) { batch = append(batch, value.Level(min(len(batch)-first, 1), 1, column)) }
	switch {
	case c.Text != nil:
		if text := c.Text(row); text != "" {
			add(parquet.ByteArrayValue([]byte(text)))
		}
	case c.Bool != nil:
		add(parquet.BooleanValue(c.Bool(row)))
	case c.List != nil:
		for _, name := range c.List(row) {
			add(parquet.ByteArrayValue([]byte(name)))
		}
	case c.Ints != nil:
		for _, number := range c.Ints(row) {
			add(parquet.Int64Value(number))
		}
	case c.Int != nil:
		if number := c.Int(row); number != NullInt {
			add(parquet.Int64Value(number))
		}
	default:
		if number := c.Float(row); !math.IsNaN(number) {
			add(parquet.DoubleValue(number))
		}
	}
	if len(batch) == first {
		return append(batch, parquet.NullValue().Level(0, 0, column))
	}
	return batch
}
