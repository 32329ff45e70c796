package table

import (
	"bytes"
	"io"
)

// countedBytes is the size from which a table's rows are counted before any is kept. A smaller one
// meets its limit while it is read, and there an empty line or a title does not count as a row.
const countedBytes = 32 << 20

// checkSize refuses a large table with too many rows before they have filled the memory.
func (t *Table) checkSize(files []partFile) error {
	var size int64
	for _, file := range files {
		size += file.size
	}
	if size < countedBytes {
		return nil
	}
	var rows rowCount
	for _, file := range files {
		_ = decodeFile(file.path, rows.addParquet, rows.addCSV) // a fault is reported when the file is read
		if err := t.checkRoom(int64(rows)); err != nil {
			return err
		}
	}
	return nil
}

type rowCount int64

func (c *rowCount) addParquet(data *io.SectionReader) (err error) {
	defer recoverDamage(&err)
	file, err := openParquet(data)
	if err == nil {
		*c += rowCount(file.Rows)
	}
	return err
}

// addCSV takes each line but the first for a row.
func (c *rowCount) addCSV(text io.Reader) error {
	*c--
	_, err := io.Copy(c, text)
	return err
}

func (c *rowCount) Write(text []byte) (int, error) {
	*c += rowCount(bytes.Count(text, []byte{'\n'}))
	return len(text), nil
}
