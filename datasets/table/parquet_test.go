package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

func parquetOf[T any](t testing.TB, rows []T, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func sectionOf(file []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
}

func TestParquetTypesBecomeTheirValues(t *testing.T) {
	type pair struct {
		Disk int64 `parquet:"disk"`
	}
	type row struct {
		Decimal  int64     `parquet:"decimal,decimal(2:18)"`
		Wide     [9]byte   `parquet:"wide,decimal(3:20)"`
		Unsigned uint64    `parquet:"unsigned"`
		Small    uint32    `parquet:"small"`
		Single   float32   `parquet:"single"`
		Double   float64   `parquet:"double"`
		Optional *int32    `parquet:"optional"`
		UUID     [16]byte  `parquet:"uuid,uuid"`
		Day      int32     `parquet:"day,date"`
		Labels   []string  `parquet:"labels,list"`
		Demand   pair      `parquet:"demand"`
		Ignored  time.Time `parquet:"When,timestamp"`
	}
	minusOne := [9]byte{255, 255, 255, 255, 255, 255, 255, 255, 255}
	file := parquetOf(t, []row{
		{1250, [9]byte{8: 5}, math.MaxUint64, math.MaxUint32, 0.1, 12345678, new(int32(-7)), [16]byte{15: 1}, 1, []string{"a,b", "c"}, pair{3}, time.Now()},
		{Decimal: 300, Wide: minusOne, Double: math.Inf(1)},
	})
	table, err := readBytes(t, "t.parquet", file)
	expectCells(t, table, err, cells{
		"decimal": {"12.5", "3"}, "wide": {"0.005", "-0.001"}, "unsigned": {"18446744073709551615", "0"}, "small": {"4294967295", "0"},
		"single": {"0.1", "0"}, "double": {"12345678", "+Inf"}, "optional": {"-7", ""}, "day": {"1970-01-02", "1970-01-01"},
		"uuid":   {"00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000000"},
		"labels": {`["a,b","c"]`, ""}, "demand_disk": {"3", "0"},
	})
}

func TestParquetTimeIsNoAmount(t *testing.T) {
	_, err := readBytes(t, "t.parquet", parquetOf(t, []struct {
		N time.Time `parquet:"n,timestamp"`
	}{{time.Now()}}))
	expectError(t, err, "column n: has the type TIMESTAMP")
}

func TestDataFrameIDs(t *testing.T) {
	index := parquet.KeyValueMetadata("pandas", `{"index_columns":[{"kind":"range","name":"id","start":5,"stop":11,"step":2}]}`)
	table, err := readBytes(t, "t.parquet", parquetOf(t, []struct {
		Home float64 `parquet:"home"`
	}{{12300011}, {math.NaN()}, {1 << 53}}, index))
	expectCells(t, table, err, cells{"id": {"5", "7", "9"}, "home": {"12300011", "NaN", "9007199254740992"}})
	if id, err := table.Columns["home"].ID(1); id != "" || err != nil {
		t.Errorf("NaN is the id %q, %v; want none", id, err)
	}
	if _, err := table.Columns["home"].ID(2); !errors.Is(err, errRoundedID) {
		t.Errorf("a float that may have been rounded gives %v", err)
	}
}

type sampleRow struct {
	ID     string   `parquet:"id,delta"`
	Zone   string   `parquet:"zone,dict,optional"`
	N      int64    `parquet:"n,delta"`
	Pinned bool     `parquet:"pinned"`
	Labels []string `parquet:"labels,list"`
}

func sample(rows int) ([]sampleRow, cells) {
	all, want := make([]sampleRow, rows), cells{}
	for i := range all {
		all[i] = sampleRow{"shard-" + strconv.Itoa(i), []string{"", "east", "west"}[i%3], int64(i * i), i%5 == 0, []string{"a", "b"}[:i%3]}
		want["id"], want["zone"] = append(want["id"], all[i].ID), append(want["zone"], all[i].Zone)
		want["n"], want["pinned"] = append(want["n"], strconv.Itoa(i*i)), append(want["pinned"], strconv.FormatBool(i%5 == 0))
		want["labels"] = append(want["labels"], []string{"", `["a"]`, `["a","b"]`}[i%3])
	}
	return all, want
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw}

func TestParquetCodecsAndPageVersions(t *testing.T) {
	rows, want := sample(1000)
	for _, codec := range codecs {
		for version := 1; version <= 2; version++ {
			table, err := readBytes(t, "part-0", parquetOf(t, rows, parquet.Compression(codec), parquet.DataPageVersion(version),
				parquet.MaxRowsPerRowGroup(600), parquet.PageBufferSize(2048)))
			expectCells(t, table, err, want)
		}
	}
}

func TestHadoopLZ4(t *testing.T) {
	plain := bytes.Repeat([]byte("shard"), 100)
	block := make([]byte, lz4.CompressBlockBound(len(plain)))
	size, err := lz4.CompressBlock(plain, block, nil)
	if err != nil {
		t.Fatal(err)
	}
	framed := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(plain))), uint32(size)), block[:size]...)
	for repeats, packed := range map[int][]byte{1: block[:size], 2: slices.Concat(framed, framed)} {
		if got, err := decompress(format.Lz4, packed, repeats*len(plain)); err != nil || !bytes.Equal(got, bytes.Repeat(plain, repeats)) {
			t.Errorf("%d blocks give %d bytes, %v", repeats, len(got), err)
		}
	}
}

func TestWrittenTablesReadBack(t *testing.T) {
	columns := []Output{
		{Name: "zone", Text: func(row int) string { return []string{"=a", ""}[row] }},
		{Name: "nb", Int: func(row int) int64 { return []int64{0, NullInt}[row] }},
		{Name: "na", Float: func(row int) float64 { return []float64{math.NaN(), 1.234}[row] }},
		{Name: "pinned", Bool: func(row int) bool { return row == 0 }},
		{Name: "labels", List: func(row int) []string { return [][]string{{"a,b", "c"}, nil}[row] }},
	}
	for _, format := range []Format{Parquet, CSV} {
		for rows, want := range map[int]cells{
			0: {"zone": {}, "nb": {}, "na": {}, "pinned": {}, "labels": {}},
			2: {"zone": {"=a", ""}, "nb": {"0", ""}, "na": {"", "1.234"}, "pinned": {"true", "false"}, "labels": {`["a,b","c"]`, ""}},
		} {
			path := filepath.Join(t.TempDir(), "t."+format.String())
			if err := Write(path, format, rows, columns); err != nil {
				t.Fatal(err)
			}
			table, err := Read(path, wanted)
			expectCells(t, table, err, want)
			if want := []string{"zone", "nb", "na", "pinned", "labels"}; !reflect.DeepEqual(table.Headers, want) {
				t.Errorf("%v has the columns %q, want %q", format, table.Headers, want)
			}
		}
	}
}

func TestFolderOfParts(t *testing.T) {
	type row struct {
		ID string `parquet:"id"`
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "zone=a%2Fb", "000000_0"), parquetOf(t, []row{{"x"}, {"y"}}))
	last := writeFile(t, filepath.Join(dir, "zone="+hiveNull, "part-1.csv"), []byte("id,n\nz,1\n"))
	for _, name := range []string{"_SUCCESS", ".part-1.crc", "part-0.csv"} {
		writeFile(t, filepath.Join(dir, name), nil)
	}
	table, err := Read(dir, wanted)
	expectCells(t, table, err, cells{"id": {"z", "x", "y"}, "zone": {"", "a/b", "a/b"}, "n": {"1", "", ""}})
	if path, number := table.Locate(0); path != last || number != 2 {
		t.Errorf("row 0 is located at line %d of %s", number, path)
	}
	if path, number := table.Locate(2); filepath.Base(path) != "000000_0" || number != 2 {
		t.Errorf("row 2 is located at record %d of %s", number, path)
	}
	writeFile(t, filepath.Join(dir, "_temporary", "0"), nil)
	_, err = Read(dir, wanted)
	expectError(t, err, "has not finished")
}

func TestCutFileIsRefused(t *testing.T) {
	rows, _ := sample(20)
	file := parquetOf(t, rows)
	for size := range file {
		expectError(t, newTable().decodeParquet(sectionOf(file[:size])), "damaged, cut short or not Parquet")
	}
}

// Our files have checksums, so a changed byte in a page can never become a wrong value.
func TestDamagedPageIsRefused(t *testing.T) {
	var file bytes.Buffer
	if err := Encode(&file, Parquet, 1, []Output{{Name: "id", Text: func(int) string { return "a-shard-id" }}}); err != nil {
		t.Fatal(err)
	}
	opened, err := openParquet(sectionOf(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	chunk := opened.RowGroups[0].Columns[0].Chunk
	file.Bytes()[chunk.DataOffset+chunk.Size-2] ^= 1
	expectError(t, newTable().decodeParquet(sectionOf(file.Bytes())), "fails its checksum")
}

// withFooter returns a file whose footer has been edited.
func withFooter(t testing.TB, file []byte, edit func(*format.FileMetaData)) []byte {
	t.Helper()
	opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	footer := opened.Metadata()
	edit(footer)
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), footer)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(file, encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte(parquetMagic))
}

// The format lets a key go without a value, and Arrow writes it so.
func TestKeyWithoutValue(t *testing.T) {
	rows, want := sample(3)
	plain := parquetOf(t, rows)
	file := withFooter(t, plain, func(m *format.FileMetaData) {
		m.KeyValueMetadata = []format.KeyValue{{Key: "key", Value: "gone"}}
		m.RowGroups[0].Columns[0].MetaData.KeyValueMetadata = m.KeyValueMetadata
	})
	stripped := bytes.ReplaceAll(file[len(plain):len(file)-8], []byte("\x18\x04gone"), nil)
	if len(stripped) != len(file)-len(plain)-8-12 {
		t.Fatal("the footer does not hold the two values")
	}
	table, err := readBytes(t, "t.parquet", slices.Concat(plain, stripped, binary.LittleEndian.AppendUint32(nil, uint32(len(stripped))), []byte(parquetMagic)))
	expectCells(t, table, err, want)
}

// allocatedBy returns the bytes that reading a file allocates.
func allocatedBy(file []byte) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := newTable().decodeParquet(sectionOf(file))
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, err
}

func TestHugeClaimsCostLittle(t *testing.T) {
	rows, _ := sample(20)
	file := parquetOf(t, rows)
	for want, damagedFile := range map[string][]byte{
		"the limit for this table": withFooter(t, file, func(m *format.FileMetaData) { m.NumRows, m.RowGroups[0].NumRows = 1<<50, 1<<50 }),
		"20 values for 9000 rows":  withFooter(t, file, func(m *format.FileMetaData) { m.NumRows, m.RowGroups[0].NumRows = 9000, 9000 }),
		"bytes at offset":          withFooter(t, file, func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.TotalCompressedSize = 1 << 40 }),
		"a list declares":          []byte("PAR1\x29\xfc\xff\xff\xff\xff\x07\x07\x00\x00\x00PAR1"),
	} {
		allocated, err := allocatedBy(damagedFile)
		expectError(t, err, want)
		if allocated > 8<<20 {
			t.Errorf("%s: %d bytes allocated", want, allocated)
		}
	}
}

func TestRepeatedLongValueIsRefused(t *testing.T) {
	var column Column
	var err error
	for cell := make([]byte, MaxCellBytes); err == nil && column.Len() < 3000; {
		err = add(&column, cell)
	}
	expectError(t, err, "the limit is 128 MiB plus")
}

func TestCountValues(t *testing.T) {
	huge := binary.AppendUvarint(nil, 1<<31)
	for encoding, body := range map[format.Encoding][]byte{
		format.RLEDictionary:     slices.Concat([]byte{1}, huge, []byte{0}, huge, []byte{0}),
		format.DeltaBinaryPacked: slices.Concat([]byte{0x80, 1, 4}, huge, []byte{0}),
		format.DeltaByteArray:    slices.Concat([]byte{0x80, 1, 4, 2, 0, 0, 1, 9, 9, 9, 0, 0, 0, 0}, []byte{0x80, 1, 4}, huge, []byte{0}),
	} {
		if got := countValues(encoding, body); got != 1<<31 {
			t.Errorf("%v declares %d values, want 2^31", encoding, got)
		}
	}
}

func TestHugePrefixIsRefused(t *testing.T) {
	lengths, err := parquet.DeltaBinaryPacked.EncodeInt32(nil, []int32{0, 1 << 30})
	if err != nil {
		t.Fatal(err)
	}
	expectError(t, checkDeltaText(slices.Concat(lengths, lengths)), "a value of 1073741824 bytes")
}

// withoutChecksums lets a fuzzer's changes reach the decoders.
func withoutChecksums(t testing.TB, file []byte) []byte {
	t.Helper()
	plain := []byte(parquetMagic)
	footer := withFooter(t, file, func(m *format.FileMetaData) {
		for c := range m.RowGroups[0].Columns {
			meta := &m.RowGroups[0].Columns[c].MetaData
			rest, start := file[cmp.Or(meta.DictionaryPageOffset, meta.DataPageOffset):][:meta.TotalCompressedSize], len(plain)
			for len(rest) > 0 {
				var header format.PageHeader
				rest, _ = decodeThrift(rest, &header)
				header.CRC = 0
				encoded, _ := thrift.Marshal(new(thrift.CompactProtocol), &header)
				plain, rest = slices.Concat(plain, encoded, rest[:header.CompressedPageSize]), rest[header.CompressedPageSize:]
			}
			meta.DictionaryPageOffset, meta.DataPageOffset, meta.TotalCompressedSize = 0, int64(start), int64(len(plain)-start)
		}
	})[len(file):]
	return append(plain, footer...)
}

func FuzzReadParquet(f *testing.F) {
	rows, _ := sample(20)
	for i, codec := range codecs {
		file := withoutChecksums(f, parquetOf(f, rows, parquet.Compression(codec), parquet.DataPageVersion(1+i%2)))
		if _, err := allocatedBy(file); err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if allocated, _ := allocatedBy(file); allocated > 3*maxPageBytes {
			t.Fatalf("%d bytes allocated for a file of %d", allocated, len(file))
		}
	})
}
