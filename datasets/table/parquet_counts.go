package table

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The library allocates for the counts that it meets in a footer or a page, where one damaged
// byte can ask for gigabytes. This file checks those counts first.

// decodeThrift decodes the start of data, and returns the rest.
func decodeThrift(data []byte, into any) ([]byte, error) {
	reader := boundedLists{new(thrift.CompactProtocol).NewReaderFromBytes(data).(thriftReader), len(data)}
	if err := thrift.NewDecoder(reader).Decode(into); err != nil {
		return nil, err
	}
	return data[reader.BytesRead():], nil
}

// thriftReader includes Discard, without which the library loses its place at a field that it skips.
type thriftReader interface {
	thrift.Reader
	Discard(n int) (int, error)
}

// boundedLists refuses a list with more items than there are bytes left.
type boundedLists struct {
	thriftReader
	size int
}

func (r boundedLists) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if left := r.size - r.BytesRead(); err == nil && (list.Size < 0 || int(list.Size) > left) {
		return thrift.List{}, fmt.Errorf("a list declares %d items in %d bytes", list.Size, left)
	}
	return list, err
}

// runPadding is more than any writer adds to fill its last run.
const runPadding = 1 << 12

// checkCounts checks the runs of a decompressed page against the number of values in its header.
// Like the library, it may panic on a page that is cut short.
func checkCounts(header *format.PageHeader, leaf *parquet.Column, page []byte) error {
	v1, v2 := &header.DataPageHeader.V, &header.DataPageHeaderV2.V
	values, encoding := uint64(v1.NumValues), v1.Encoding
	if header.Type == format.DataPageV2 {
		values, encoding = uint64(v2.NumValues), v2.Encoding
	} else if header.Type != format.DataPage {
		return nil
	}
	for _, levels := range []struct {
		most     int
		encoding format.Encoding
		size     int
	}{
		{leaf.MaxRepetitionLevel(), v1.RepetitionLevelEncoding, int(v2.RepetitionLevelsByteLength)},
		{leaf.MaxDefinitionLevel(), v1.DefinitionLevelEncoding, int(v2.DefinitionLevelsByteLength)},
	} {
		if header.Type == format.DataPage && levels.most > 0 {
			if levels.encoding != format.RLE {
				return fmt.Errorf("the %v encoding of levels is not supported", levels.encoding)
			}
			levels.size, page = int(binary.LittleEndian.Uint32(page)), page[4:]
		}
		if levels.most > 0 && countRuns(page[:levels.size], bits.Len(uint(levels.most))) > values+runPadding {
			return fmt.Errorf("a page of %d values declares more levels", values)
		}
		page = page[levels.size:]
	}
	if len(page) > 0 && countValues(encoding, page) > values+runPadding {
		return fmt.Errorf("a page of %d values declares more in its body", values)
	}
	if len(page) > 0 && encoding == format.DeltaByteArray {
		return checkDeltaText(page)
	}
	return nil
}

// checkDeltaText checks the lengths of the prefixes and suffixes of delta-encoded text.
func checkDeltaText(body []byte) error {
	_, suffixes := countDeltas(body, true)
	total := 0
	for _, encoded := range [][]byte{body, suffixes} {
		lengths, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, encoded)
		if err != nil {
			return err
		}
		for _, length := range lengths {
			total += int(length)
			if length < 0 || length > MaxCellBytes || total > maxPageBytes {
				return fmt.Errorf("a page declares a value of %d bytes, and %d in all", length, total)
			}
		}
	}
	return nil
}

// countValues returns how many values an encoded body declares, or 0 if its size alone bounds them.
func countValues(encoding format.Encoding, body []byte) uint64 {
	switch encoding {
	case format.PlainDictionary, format.RLEDictionary: //nolint:staticcheck // older writers use the first
		return countRuns(body[1:], int(body[0]))
	case format.RLE:
		return countRuns(body[4:], 1)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		count, _ := countDeltas(body, false)
		return count
	case format.DeltaByteArray: // the lengths of the prefixes, then those of the suffixes
		prefixes, rest := countDeltas(body, true)
		suffixes, _ := countDeltas(rest, false)
		return max(prefixes, suffixes)
	default:
		return 0
	}
}

// countRuns adds up the runs of the hybrid of run-length encoding and bit packing.
func countRuns(runs []byte, bitWidth int) (count uint64) {
	for len(runs) > 0 {
		header := takeUvarint(&runs)
		length, size := min(header>>1, 1<<32), uint64(bitWidth+7)/8
		if header&1 == 1 { // packed, in groups of eight
			length, size = 8*length, length*uint64(bitWidth)
		}
		if length > 0 {
			count, runs = count+length, runs[min(size, uint64(len(runs))):]
		}
	}
	return count
}

// countDeltas returns the count of a delta-encoded sequence and, if asked to skip it, what follows.
func countDeltas(data []byte, skip bool) (count uint64, rest []byte) {
	blockSize, miniBlocks := takeUvarint(&data), takeUvarint(&data)
	count = takeUvarint(&data)
	takeUvarint(&data) // the first value
	for done := uint64(1); skip && done < count && len(data) > 0; {
		takeUvarint(&data) // the least delta
		widths := data[:miniBlocks]
		data = data[miniBlocks:]
		for i := 0; i < len(widths) && done < count; i++ {
			done += blockSize / miniBlocks
			data = data[min(uint64(len(data)), blockSize/miniBlocks*uint64(widths[i])/8):]
		}
	}
	return count, data
}

// takeUvarint uses up data if that holds no varint; the library then reports it.
func takeUvarint(data *[]byte) uint64 {
	value, size := binary.Uvarint(*data)
	if size <= 0 {
		size = len(*data)
	}
	*data = (*data)[size:]
	return value
}
