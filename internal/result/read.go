package result

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Stored is a result folder, as it was read.
type Stored struct {
	Dir string
	datasets.StoredPlan
	// Metrics may be partial, as other programs write plans too. Rules that it does not record have
	// their defaults, the number of waves is then free, and ImbalanceAfter is then NaN.
	Metrics Metrics
}

// Read reads the plan and the metrics in dir. Its error is a *datasets.InputError.
func Read(dir string) (*Stored, error) {
	stored := &Stored{Dir: dir, Metrics: Metrics{Options: model.DefaultOptions(), ImbalanceAfter: math.NaN()}}
	stored.Metrics.Options.Waves, stored.Metrics.Options.Horizon = model.MaxWaves, 0
	path := filepath.Join(dir, MetricsFile)
	text, unreadable := os.ReadFile(path)
	damaged := json.Unmarshal(text, &stored.Metrics)
	// A newer format explains any other fault, and a wrong folder explains missing metrics.
	if version := stored.Metrics.FormatVersion; version > FormatVersion {
		return nil, newerFormat(path, version, FormatVersion)
	}
	plan, err := datasets.ReadPlan(dir)
	switch {
	case err != nil:
		return nil, err
	case unreadable != nil:
		return nil, datasets.InputErrorf("%v; name a folder that sra solve wrote", unreadable)
	case damaged != nil:
		return nil, refusef(path, "is damaged (%v); solve again", damaged)
	}
	stored.StoredPlan = *plan
	stored.Metrics.migrate()
	return stored, nil
}

func newerFormat(path string, version, known int) error {
	return refusef(path, "has format version %d, and this sra reads up to %d; use a newer release", version, known)
}

func refusef(path, format string, args ...any) error {
	return &datasets.InputError{Faults: []datasets.Fault{{File: path, Problem: fmt.Sprintf(format, args...)}}}
}
