package datasets

import (
	"io"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// EncodeBorrowed writes the exchangeable table of p alone, for Source.Exchangeable to name.
func EncodeBorrowed(w io.Writer, p *model.Problem, format Format) error {
	borrowed := p.Borrowed()
	return table.Encode(w, format, len(borrowed), machineColumns(p, borrowed))
}
