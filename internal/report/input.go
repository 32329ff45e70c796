package report

import (
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/model"
)

// Input is a solved problem.
type Input struct {
	Snapshot  string // what the user calls it, such as its folder
	Problem   *model.Problem
	Algorithm string
	Options   model.Options
	Solution  *model.Solution
	// Replay is what constraints.Verify made of the plan. If it is nil, Write verifies the plan.
	Replay *constraints.Replay
	// Diagnosis explains what the plan leaves. If it is nil, Write makes one.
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
