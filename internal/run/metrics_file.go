package run

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

func writeMetrics(w io.Writer, m *Metrics) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(m)
}

// ReadMetrics reads the metrics of the result in dir. An option that the file lacks has its default.
// Its error is a *datasets.InputError.
func ReadMetrics(dir string) (*Metrics, error) {
	path := filepath.Join(dir, datasets.MetricsFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, datasets.InputErrorf("%v; name the folder that sra solve wrote", err)
	}
	m := &Metrics{Options: model.DefaultOptions()}
	err = json.Unmarshal(text, m)
	if m.FormatVersion > datasets.ResultVersion {
		return nil, datasets.InputErrorf("%s has format version %d, and this sra reads up to %d; use a newer sra", path, m.FormatVersion, datasets.ResultVersion)
	}
	if err != nil {
		return nil, datasets.InputErrorf("%s is damaged (%v); solve again", path, err)
	}
	return m, nil
}
