package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	parquetMagic = "PAR1"
	// maxListItems bounds the mean length of a column's lists.
	maxListItems = 1024
)

// footer is the part of a file's metadata that is needed. The library's own type would refuse a file
// for the sake of a field that nobody reads, such as a key without a value.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	RowGroups []rowGroup             `thrift:"4,required"`
	Metadata  []keyValue             `thrift:"5,optional"`
	CreatedBy string                 `thrift:"6,optional"`
}

type rowGroup struct {
	Columns []struct {
		Chunk chunk `thrift:"3,optional"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
}

// chunk is where the pages of one leaf in one row group lie.
type chunk struct {
	Codec            format.CompressionCodec `thrift:"4,required"`
	Values           int64                   `thrift:"5,required"`
	Size             int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
}

type keyValue struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional"`
}

// parquetFile splits the work with the library. That decodes values, but it trusts the sizes that
// a file declares, grows a buffer without end on damaged LZ4, and lacks Hadoop's LZ4. So it is
// shown only the schema, and fed uncompressed pages that pageStream has checked.
type parquetFile struct {
	footer
	data    *io.SectionReader
	leaves  []format.SchemaElement
	decoder *parquet.File
}

func openParquet(data *io.SectionReader) (*parquetFile, error) {
	var trailer [8]byte
	end := data.Size() - int64(len(trailer))
	if _, err := data.ReadAt(trailer[:], end); err != nil || string(trailer[4:]) != parquetMagic {
		return nil, errors.New("it does not end with an unencrypted Parquet footer")
	}
	f, size := &parquetFile{data: data}, int64(binary.LittleEndian.Uint32(trailer[:4]))
	encoded, err := readSection(data, end-size, size)
	if err == nil {
		_, err = decodeThrift(encoded, &f.footer)
	}
	if err != nil {
		return nil, err
	}
	left := f.Rows
	for i := 0; i < len(f.RowGroups) && left >= 0; i++ {
		left -= f.RowGroups[i].Rows & math.MaxInt64 // so that a negative count cannot cancel another
	}
	if left != 0 {
		return nil, fmt.Errorf("it declares %d rows, which its row groups do not add up to", f.Rows)
	}
	f.leaves = slices.DeleteFunc(slices.Clone(f.Schema), func(e format.SchemaElement) bool { return !e.Type.Valid || e.NumChildren.V > 0 })
	endless := slices.Repeat([]format.ColumnChunk{{MetaData: format.ColumnMetaData{TotalCompressedSize: math.MaxInt64}}}, len(f.leaves))
	encoded, err = thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{Schema: f.Schema, RowGroups: []format.RowGroup{{Columns: endless}}})
	if err != nil {
		return nil, err
	}
	shown := slices.Concat([]byte(parquetMagic), encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte(parquetMagic))
	f.decoder, err = parquet.OpenFile(bytes.NewReader(shown), int64(len(shown)), parquet.SkipPageIndex(true))
	return f, err
}

func readSection(data *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > data.Size()-offset {
		return nil, fmt.Errorf("it declares %d bytes at offset %d, but has %d in all", size, offset, data.Size())
	}
	section := make([]byte, size)
	_, err := data.ReadAt(section, offset)
	return section, err
}

// field is a column as a user sees it. The members of a struct are fields, named outer_inner.
type field struct {
	header string
	leaf   *parquet.Column // nil for a map or a nested list
}

func (f *parquetFile) fields() []field { return appendFields(nil, "", f.decoder.Root()) }

func appendFields(fields []field, prefix string, parent *parquet.Column) []field {
	for _, column := range parent.Columns() {
		header, children := prefix+column.Name(), column.Columns()
		if !column.Leaf() && !column.Repeated() && (len(children) != 1 || !children[0].Repeated()) {
			fields = appendFields(fields, header+"_", column)
			continue
		}
		for len(column.Columns()) == 1 {
			column = column.Columns()[0]
		}
		if !column.Leaf() || column.MaxRepetitionLevel() > 1 {
			column = nil
		}
		fields = append(fields, field{header, column})
	}
	return fields
}

// readChunk passes the values of a leaf in a row group to use, in batches that it must not keep.
func (f *parquetFile) readChunk(group rowGroup, leaf *parquet.Column, use func([]parquet.Value) error) error {
	chunk, most := group.Columns[leaf.Index()].Chunk, group.Rows
	if leaf.MaxRepetitionLevel() > 0 {
		most *= maxListItems
	}
	if chunk.Values > most {
		return damaged(fmt.Sprintf("%d values for %d rows", chunk.Values, group.Rows))
	}
	encoded, err := readSection(f.data, cmp.Or(max(0, chunk.DictionaryOffset), chunk.DataOffset), chunk.Size)
	if err != nil {
		return damaged(err)
	}
	pages := leaf.PagesFrom(&pageStream{leaf: leaf, rest: encoded, codec: chunk.Codec, values: chunk.Values})
	defer func() { _ = pages.Close() }()
	batch := make([]parquet.Value, min(1024, max(1, chunk.Values)))
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		// A page that ends early leaves its column short, which the caller notices.
		for values, n := page.Values(), 1; n > 0 && err == nil; {
			n, _ = values.ReadValues(batch)
			err = use(batch[:n])
		}
		parquet.Release(page)
		if err != nil {
			return err
		}
	}
}
