package bench

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/parquet-go/parquet-go"

	"github.com/sra/sra/internal/page"
)

// The files that a study, a comparison or advice leaves. None shares a name with a file of a
// snapshot or of a solve's result, so none replaces one.
const (
	RowsFile     = "runs.parquet"
	ReportFile   = "bench.html"
	TablesFile   = "bench.md"
	AdviceFile   = "advice.html"
	BorrowedFile = "borrowed.csv"
)

// Folder is where findings go. Each file in it is replaced whole, and other files are left alone.
type Folder string

// Prepare makes the folder, and fails if it is not writable. Call it before the runs.
func (f Folder) Prepare() error { return prepareFolder(string(f)) }

func prepareFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Path returns where a file of that name lies.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Holds reports whether path is the folder's file of that name.
func (f Folder) Holds(name, path string) bool {
	ours, ourErr := os.Stat(f.Path(name))
	theirs, theirErr := os.Stat(path)
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// WriteFindings writes the raw rows, and the document as HTML and as Markdown.
func (f Folder) WriteFindings(rows []Row, document *page.Document) error {
	return errors.Join(
		f.write(RowsFile, func(w io.Writer) error { return parquet.Write(w, rows, parquet.Compression(&parquet.Zstd)) }),
		f.write(ReportFile, document.WriteHTML),
		f.write(TablesFile, document.WriteMarkdown),
	)
}

func (f Folder) write(name string, content func(io.Writer) error) error {
	var data bytes.Buffer
	if err := content(&data); err != nil {
		return err
	}
	return renameio.WriteFile(f.Path(name), data.Bytes(), 0o666)
}
