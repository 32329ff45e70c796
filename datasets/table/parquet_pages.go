package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// maxPageBytes bounds a page once it is decompressed. Writers aim at 1 MiB, DuckDB at 100 MB.
const maxPageBytes = 256 << 20

// pageStream gives the pages of a column chunk, checked and decompressed, one after another.
type pageStream struct {
	leaf   *parquet.Column
	rest   []byte // the pages to come, as they are in the file
	codec  format.CompressionCodec
	values int64 // that those pages may hold
	page   bytes.Buffer
	offset int64
}

// ReadAt can only continue where it stopped, which is how the library reads a sound chunk.
func (s *pageStream) ReadAt(into []byte, offset int64) (int, error) {
	if offset != s.offset {
		return 0, errors.New("a page lacks its dictionary")
	}
	if s.page.Len() == 0 {
		if len(s.rest) == 0 || s.values == 0 {
			return 0, io.EOF
		}
		if err := s.next(); err != nil {
			return 0, errors.New(err.Error()) // a wrapped io.EOF would pass for the end of the chunk
		}
	}
	n, err := s.page.Read(into)
	s.offset += int64(n)
	return n, err
}

func (s *pageStream) next() (err error) {
	var header format.PageHeader
	s.rest, err = decodeThrift(s.rest, &header)
	if err != nil {
		return err
	}
	if err := s.check(&header); err != nil {
		return err
	}
	body := s.rest[:header.CompressedPageSize]
	s.rest = s.rest[len(body):]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
		return errors.New("a page fails its checksum")
	}
	header.CRC, header.CompressedPageSize = 0, header.UncompressedPageSize
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	s.page.Write(encoded)
	codec, size := s.codec, int(header.UncompressedPageSize)
	if v2 := header.DataPageHeaderV2.V; header.Type == format.DataPageV2 {
		levels := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		s.page.Write(slices.Clip(body)[:levels]) // these are never compressed
		body, size = body[levels:], size-levels
		if v2.IsCompressed.Valid && !v2.IsCompressed.V || len(body) == 0 {
			codec = format.Uncompressed
		}
	}
	body, err = decompress(codec, body, size)
	if err != nil {
		return err
	} else if len(body) != size {
		return fmt.Errorf("a page declares %d bytes but holds %d", size, len(body))
	}
	s.page.Write(body)
	return checkCounts(&header, s.leaf, slices.Clip(s.page.Bytes()[len(encoded):]))
}

// check refuses a header whose sizes the chunk cannot hold, before anything is allocated for them.
func (s *pageStream) check(header *format.PageHeader) error {
	if size := header.CompressedPageSize; size < 0 || int(size) > len(s.rest) {
		return fmt.Errorf("a page declares %d bytes where %d are left", size, len(s.rest))
	}
	if size := header.UncompressedPageSize; size < 0 || size > maxPageBytes {
		return fmt.Errorf("a page declares %d bytes; the limit is %d", size, maxPageBytes)
	}
	if entries := int64(header.DictionaryPageHeader.V.NumValues); entries > 8*int64(header.UncompressedPageSize) {
		return fmt.Errorf("a dictionary declares %d values in %d bytes", entries, header.UncompressedPageSize)
	}
	for _, values := range []int32{header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues} {
		if values < 0 || int64(values) > s.values {
			return fmt.Errorf("a page declares %d values where %d are left", values, s.values)
		}
		s.values -= int64(values)
	}
	return nil
}

// decompress returns a block that should have size bytes.
func decompress(codec format.CompressionCodec, block []byte, size int) ([]byte, error) {
	plain := make([]byte, size, size+1) // a stream needs room to find its end
	switch {
	case codec != format.Lz4 && codec != format.Lz4Raw:
		return parquet.LookupCompressionCodec(codec).Decode(plain, block)
	case codec == format.Lz4 && decodeHadoopLZ4(plain, block):
		return plain, nil
	}
	n, err := lz4.UncompressBlock(block, plain)
	return plain[:n], err
}

// decodeHadoopLZ4 reads blocks that each follow their two sizes. Spark writes those, and older
// Arrow wrote one bare block under the same codec number.
func decodeHadoopLZ4(plain, framed []byte) bool {
	for len(framed) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(framed)), int(binary.BigEndian.Uint32(framed[4:]))
		framed = framed[8:]
		if size > len(plain) || packed > len(framed) {
			return false
		}
		if n, err := lz4.UncompressBlock(framed[:packed], plain[:size]); err != nil || n != size {
			return false
		}
		plain, framed = plain[size:], framed[packed:]
	}
	return len(plain) == 0 && len(framed) == 0
}
