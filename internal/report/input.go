package report

import (
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/model"
)

// Input is a solved problem, with the replay and the diagnosis of its plan.
type Input struct {
	Snapshot  string // what the user calls it, such as its folder
	Problem   *model.Problem
	Algorithm string
	Options   model.Options
	Solution  *model.Solution
	Replay    *constraints.Replay
	Diagnosis *diagnose.Diagnosis
	// LowerBound is an imbalance that no plan can beat, or nil where violations remain.
	LowerBound *float64
	// Notes are sentences to show under the verdict: the main cause of the imbalance that is
	// left, advice, ignored columns.
	Notes       []string
	Elapsed     time.Duration
	Version     string
	Fingerprint string
}
