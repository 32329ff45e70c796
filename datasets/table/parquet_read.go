package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/sra/sra/model"
)

// damaged words an error from the depths of a Parquet file.
func damaged(cause any) error {
	return fmt.Errorf("is damaged, cut short or not Parquet (%s); export or copy it again", model.Escape(fmt.Sprint(cause), ""))
}

// recoverDamage turns the panics that damaged files cause in the library into errors.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

func (t *Table) decodeParquet(data *io.SectionReader) (err error) {
	defer recoverDamage(&err)
	file, err := openParquet(data)
	if err != nil {
		return damaged(err)
	}
	if err := t.checkRoom(file.Rows); err != nil {
		return err
	}
	fields, ranges := file.fields(), file.pandasRanges()
	var headers []string
	for _, field := range fields {
		headers = append(headers, field.header)
	}
	ranges = slices.DeleteFunc(ranges, func(r pandasRange) bool { return slices.Contains(headers, r.Name) })
	for _, index := range ranges {
		headers = append(headers, index.Name)
	}
	columns, err := t.open(headers, t.Rows)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	faults := make([]error, len(fields)) // kept by column, so that the same one is reported each time
	for i, field := range fields {
		if columns[i] != nil {
			group.Go(func() error {
				faults[i] = file.readField(field, columns[i])
				return faults[i]
			})
		}
	}
	if group.Wait() != nil {
		i := slices.IndexFunc(faults, func(err error) bool { return err != nil })
		return &Fault{Column: headers[i], Problem: faults[i].Error()}
	}
	for i, index := range ranges {
		for row := int64(0); row < file.Rows && columns[len(fields)+i] != nil; row++ {
			if err := add(columns[len(fields)+i], strconv.FormatInt(index.Start+row*index.Step, 10)); err != nil {
				return err
			}
		}
	}
	t.Rows += int(file.Rows)
	t.Own = strings.HasPrefix(file.CreatedBy, application+" version")
	return nil
}

// pandasRange is an index of evenly spaced integers, which pandas keeps in the footer alone.
type pandasRange struct {
	Kind, Name  string
	Start, Step int64
}

func (f *parquetFile) pandasRanges() []pandasRange {
	var frame struct {
		Indexes []pandasRange `json:"index_columns"`
	}
	i := slices.IndexFunc(f.Metadata, func(pair keyValue) bool { return pair.Key == "pandas" })
	if i < 0 || json.Unmarshal([]byte(f.Metadata[i].Value), &frame) != nil {
		return nil // any other index is listed by name, and is an ordinary column
	}
	return slices.DeleteFunc(frame.Indexes, func(r pandasRange) bool { return r.Kind != "range" || r.Name == "" })
}

// readField appends every row of a field to column.
func (f *parquetFile) readField(field field, column *Column) (err error) {
	defer recoverDamage(&err)
	if field.leaf == nil {
		return errors.New("is a map or a nested list; export it as plain values, or as a list of text")
	}
	if f.isNullType(field.leaf) {
		return nil
	}
	render, err := f.renderer(field.leaf, column)
	if err != nil {
		return err
	}
	cells := cellWriter{column: column, render: render, list: field.leaf.MaxRepetitionLevel() > 0}
	for _, group := range f.RowGroups {
		if group.Rows == 0 {
			continue
		}
		before := column.Len()
		if err := f.readChunk(group, field.leaf, cells.write); err != nil {
			return err
		}
		if err := cells.endList(); err != nil {
			return err
		}
		if rows := int64(column.Len() - before); rows != group.Rows {
			return damaged(fmt.Sprintf("%d values for %d rows", rows, group.Rows))
		}
	}
	return nil
}

// cellWriter turns the values of a leaf into cells. A list becomes a JSON array.
type cellWriter struct {
	column    *Column
	render    renderer
	scratch   []byte
	list      bool
	open      bool // a list has begun
	items     []string
	listBytes int
}

func (w *cellWriter) write(values []parquet.Value) error {
	for i := range values {
		value := &values[i]
		w.scratch = w.scratch[:0]
		if !value.IsNull() {
			w.scratch = w.render(w.scratch, value)
		}
		if !w.list {
			if err := add(w.column, w.scratch); err != nil {
				return err
			}
			continue
		}
		if value.RepetitionLevel() == 0 {
			if err := w.endList(); err != nil {
				return err
			}
		}
		w.open = true
		if len(w.scratch) > 0 {
			w.items = append(w.items, string(w.scratch))
		}
		w.listBytes += len(w.scratch)
		if w.listBytes > MaxCellBytes {
			return fmt.Errorf("holds a list of over %d bytes, which is the limit", MaxCellBytes)
		}
	}
	return nil
}

func (w *cellWriter) endList() error {
	if !w.open {
		return nil
	}
	cell := ""
	if len(w.items) > 0 {
		cell = jsonList(w.items)
	}
	w.open, w.items, w.listBytes = false, w.items[:0], 0
	return add(w.column, cell)
}

func jsonList(items []string) string {
	text, _ := json.Marshal(items) // strings always marshal
	return string(text)
}
