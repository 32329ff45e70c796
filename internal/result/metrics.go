package result

import (
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/model"
)

// FormatVersion is the format_version of MetricsFile.
const FormatVersion = 2

// The files of a result that are not tables.
const (
	MetricsFile    = "metrics.json"
	PrometheusFile = "metrics.prom"
	ReportFile     = "report.html"
)

// Metrics is the content of metrics.json. Amounts are in the snapshot's own units. A list is never
// null, though some are left out when empty.
type Metrics struct {
	FormatVersion   int             `json:"format_version"`
	ImbalanceBefore float64         `json:"imbalance_before"`
	ImbalanceAfter  float64         `json:"imbalance_after"`
	LowerBound      *float64        `json:"lower_bound"` // nil while violations remain
	Gap             *float64        `json:"gap"`         // the share of ImbalanceAfter that is above LowerBound
	Cost            float64         `json:"cost"`        // what the search minimised
	CostBound       *float64        `json:"cost_bound"`  // nil while violations remain
	Moves           int             `json:"moves"`
	Waves           int             `json:"waves"`
	Promotions      int             `json:"promotions"`
	Primaries       []PrimaryCounts `json:"primaries,omitempty"` // by pool, if any are marked
	// These are set if a bandwidth is known; the bottleneck only if anything is copied.
	DurationSeconds *float64    `json:"duration_seconds,omitempty"`
	Bottleneck      *Bottleneck `json:"bottleneck,omitempty"`

	Stopped         model.StopReason `json:"stopped"`
	DroppedForChurn bool             `json:"dropped_for_churn"`
	Notes           []string         `json:"notes"`       // causes and advice, for people
	Assumptions     []string         `json:"assumptions"` // what the snapshot's import could not check

	// WithinLimits is the verdict: no violation remains, the margin holds, and OverFillLimit is empty.
	WithinLimits bool `json:"within_limits"`
	// MarginHolds says that no arrival fills a machine past the default fill limit.
	MarginHolds bool `json:"margin_holds"`
	// OverFillLimit lists the machines that end above their fill limit or the margin, fullest first.
	// That breaks no rule, as a fill limit binds only arrivals.
	OverFillLimit   []constraints.Violation `json:"over_fill_limit"`
	Hottest         []Hottest               `json:"hottest"`                    // by pool, then resource
	Forecast        []Forecast              `json:"forecast,omitempty"`         // in the same order, if the plan looks ahead
	ForecastIgnored bool                    `json:"forecast_ignored,omitempty"` // the snapshot has one, and the plan does not look ahead
	LargestChanges  []MachineChange         `json:"largest_changes"`
	MachinesChanged int                     `json:"machines_changed"`   // listed or not
	Failures        []failure.Comparison    `json:"failures,omitempty"` // the worst loss of a machine, and of a zone

	Resources        []ResourceMetrics       `json:"resources"`
	BorrowedMachines []string                `json:"borrowed_machines"`
	ReturnedMachines []string                `json:"returned_machines"`
	Violations       []constraints.Violation `json:"violations"`
	ViolationsBefore []constraints.Violation `json:"violations_before"`
	Curve            []CurvePoint            `json:"curve"`

	// A Job fills these in. A run in memory has none of them.
	Command        []string             `json:"command,omitempty"`
	Source         datasets.Source      `json:"source,omitzero"`
	Fingerprint    string               `json:"fingerprint,omitempty"`
	IgnoredColumns []string             `json:"ignored_columns,omitempty"`
	Load           *datasets.LoadMatch  `json:"load,omitempty"`
	From           *Adjustment          `json:"from,omitempty"`
	MainCause      *diagnose.Cause      `json:"main_cause,omitempty"`
	Shortfalls     []diagnose.Shortfall `json:"shortfalls,omitempty"`

	Machines    int           `json:"machines"` // not borrowed
	Shards      int           `json:"shards"`
	Algorithm   string        `json:"algorithm"`
	Options     model.Options `json:"options"`
	Seed        uint64        `json:"seed"`
	Version     string        `json:"version"`
	Resumed     bool          `json:"resumed"` // from a checkpoint, so a repeat may give another plan
	Evaluations int64         `json:"evaluations"`
	Finished    time.Time     `json:"finished"`
	Seconds     Seconds       `json:"seconds"`
}

// ResourceMetrics describes one resource. Means and peaks are utilizations in percent: the means
// over the kept machines, the peaks over all.
type ResourceMetrics struct {
	Name             string   `json:"name"`
	Unit             string   `json:"unit,omitempty"`
	Relative         bool     `json:"relative,omitempty"` // its percentages have the base of that name
	MeanBefore       float64  `json:"mean_before"`
	MeanAfter        float64  `json:"mean_after"`
	PeakBefore       float64  `json:"peak_before"`
	PeakDuring       float64  `json:"peak_during"`
	PeakAfter        float64  `json:"peak_after"`
	PeakBound        *float64 `json:"peak_bound"` // nil while a shard is left where it may not be
	Demand           float64  `json:"demand"`     // of all shards
	Moved            float64  `json:"moved"`
	CapacityBorrowed float64  `json:"capacity_borrowed"` // usable
	CapacityReturned float64  `json:"capacity_returned"`
}

// Format writes an amount of the resource for people.
func (r *ResourceMetrics) Format(value float64) string {
	return (&model.Resource{Unit: r.Unit}).FormatValue(value)
}

// Share returns an amount of the resource in percent of what all shards demand.
func (r *ResourceMetrics) Share(value float64) float64 { return 100 * value / cmp.Or(r.Demand, 1) }

// PrimaryCounts is the fewest and the most primaries on a kept machine of a pool.
type PrimaryCounts struct {
	Pool   string `json:"pool"`
	Before [2]int `json:"before"`
	After  [2]int `json:"after"`
}

// Bottleneck is the machine whose own traffic takes longest. Amounts are of Resource.
type Bottleneck struct {
	Machine   string  `json:"machine"`
	Resource  string  `json:"resource"`
	Sent      float64 `json:"sent"`
	Received  float64 `json:"received"`
	Bandwidth float64 `json:"bandwidth"` // a second
	Seconds   float64 `json:"seconds"`
}

// CurvePoint is one plan on the curve of imbalance against moves.
type CurvePoint struct {
	Moves     int                `json:"moves"`
	Moved     map[string]float64 `json:"moved"` // by resource
	Imbalance float64            `json:"imbalance"`
}

// Seconds is the wall-clock time of a run, up to the writing of its files.
type Seconds struct {
	Bound  float64 `json:"bound"`
	Search float64 `json:"search"`
	Total  float64 `json:"total"`
}

// WriteJSON writes the content of MetricsFile.
func (m *Metrics) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(m)
}
