package table

import (
	"bytes"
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

// parquetFile splits the work with the library. That decodes values, but it trusts the sizes that
// a file declares, grows a buffer without end on damaged LZ4, and lacks Hadoop's LZ4. So it is
// shown a footer in which nothing is compressed, and fed pages that pageStream has checked.
type parquetFile struct {
	data    *io.SectionReader
	rows    int64
	chunks  [][]chunk              // by row group and leaf
	leaves  []format.SchemaElement // by leaf
	decoder *parquet.File
}

// chunk is where the pages of one leaf in one row group lie.
type chunk struct {
	offset, size, values int64
	codec                format.CompressionCodec
}

func openParquet(data *io.SectionReader) (*parquetFile, error) {
	footer, err := readFooter(data)
	if err != nil {
		return nil, err
	}
	f := &parquetFile{data: data}
	for _, element := range footer.Schema {
		if element.Type.Valid && element.NumChildren.V == 0 {
			f.leaves = append(f.leaves, element)
		}
	}
	for _, rowGroup := range footer.RowGroups {
		if rowGroup.NumRows < 0 || f.rows+rowGroup.NumRows < 0 {
			return nil, fmt.Errorf("a row group declares %d rows", rowGroup.NumRows)
		}
		f.rows += rowGroup.NumRows
		chunks := make([]chunk, len(rowGroup.Columns))
		for i := range chunks {
			meta := &rowGroup.Columns[i].MetaData
			chunks[i] = chunk{meta.DataPageOffset, meta.TotalCompressedSize, meta.NumValues, meta.Codec}
			if meta.DictionaryPageOffset > 0 {
				chunks[i].offset = meta.DictionaryPageOffset
			}
			meta.Codec, meta.TotalCompressedSize = format.Uncompressed, math.MaxInt64
			meta.DataPageOffset, meta.DictionaryPageOffset = 0, 0
		}
		f.chunks = append(f.chunks, chunks)
	}
	if f.rows != footer.NumRows {
		return nil, fmt.Errorf("it declares %d rows, and its row groups %d", footer.NumRows, f.rows)
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), footer)
	if err != nil {
		return nil, err
	}
	shown := slices.Concat([]byte(parquetMagic), encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte(parquetMagic))
	f.decoder, err = parquet.OpenFile(bytes.NewReader(shown), int64(len(shown)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	return f, err
}

func readFooter(data *io.SectionReader) (*format.FileMetaData, error) {
	var trailer [8]byte
	end := data.Size() - int64(len(trailer))
	if _, err := data.ReadAt(trailer[:], end); err != nil || string(trailer[4:]) != parquetMagic {
		return nil, errors.New("it does not end with an unencrypted Parquet footer")
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:4]))
	encoded, err := readSection(data, end-size, size)
	if err != nil {
		return nil, err
	}
	footer := new(format.FileMetaData)
	_, err = decodeThrift(encoded, footer)
	return footer, err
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

// readChunk passes the values of a leaf in row group g to use, in batches that it must not keep.
func (f *parquetFile) readChunk(g int, leaf *parquet.Column, use func([]parquet.Value) error) error {
	rowGroup, chunk := f.decoder.RowGroups()[g], f.chunks[g][leaf.Index()]
	most := rowGroup.NumRows()
	if leaf.MaxRepetitionLevel() > 0 {
		most *= maxListItems
	}
	if chunk.values > most {
		return damaged(fmt.Sprintf("%d values for %d rows", chunk.values, rowGroup.NumRows()))
	}
	encoded, err := readSection(f.data, chunk.offset, chunk.size)
	if err != nil {
		return damaged(err)
	}
	stream := &pageStream{leaf: leaf, rest: encoded, codec: chunk.codec, values: chunk.values}
	pages := rowGroup.ColumnChunks()[leaf.Index()].(*parquet.FileColumnChunk).PagesFrom(stream)
	defer func() { _ = pages.Close() }()
	batch := make([]parquet.Value, min(1024, max(1, chunk.values)))
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		err = readPage(page.Values(), batch, use)
		parquet.Release(page)
		if err != nil {
			return err
		}
	}
}

func readPage(values parquet.ValueReader, batch []parquet.Value, use func([]parquet.Value) error) error {
	for {
		n, readErr := values.ReadValues(batch)
		if err := use(batch[:n]); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) || readErr == nil && n == 0 {
			return nil
		} else if readErr != nil {
			return damaged(readErr)
		}
	}
}
