package bench

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// The files that a study or a comparison leaves.
const (
	RowsFile   = "runs.parquet"
	ReportFile = "bench.html"
	TablesFile = "bench.md"
)

// Write writes the raw rows, and the document as HTML and as Markdown.
func Write(folder Folder, rows []Row, document *page.Document) error {
	return errors.Join(
		folder.Write(RowsFile, func(w io.Writer) error { return parquet.Write(w, rows, parquet.Compression(&parquet.Zstd)) }),
		folder.Write(ReportFile, document.WriteHTML),
		folder.Write(TablesFile, document.WriteMarkdown),
	)
}

// Row is one run of a solver, as runs.parquet holds it.
type Row struct {
	Snapshot    string  `json:"snapshot" parquet:"snapshot"`
	Leaves      int64   `json:"leaves" parquet:"leaves"`
	Borrowed    int64   `json:"borrowed" parquet:"borrowed"`
	Shards      int64   `json:"shards" parquet:"shards"`
	Solver      string  `json:"solver" parquet:"solver"`
	TimeLimit   float64 `json:"time_limit_seconds" parquet:"time_limit_seconds"`
	Seed        uint64  `json:"seed" parquet:"seed"`
	Threads     int64   `json:"threads" parquet:"threads"`
	Options     string  `json:"options" parquet:"options"` // all of them, as JSON
	Fingerprint string  `json:"fingerprint" parquet:"fingerprint"`

	Before         float64               `json:"imbalance_before" parquet:"imbalance_before"`
	After          float64               `json:"imbalance_after" parquet:"imbalance_after"`
	LowerBound     *float64              `json:"lower_bound" parquet:"lower_bound"`
	Gap            *float64              `json:"gap_percent" parquet:"gap_percent"`
	Violations     bool                  `json:"violations_remain" parquet:"violations_remain"`
	Moves          int64                 `json:"moves" parquet:"moves"`
	Waves          int64                 `json:"waves" parquet:"waves"`
	Stopped        string                `json:"stopped" parquet:"stopped"`
	Seconds        float64               `json:"seconds" parquet:"seconds"`
	Reach          float64               `json:"reach" parquet:"reach"`
	SecondsToReach *float64              `json:"seconds_to_reach" parquet:"seconds_to_reach"`
	Evaluations    int64                 `json:"evaluations" parquet:"evaluations"`
	Speed          float64               `json:"evaluations_per_second" parquet:"evaluations_per_second"`
	PeakMemory     int64                 `json:"peak_memory_bytes" parquet:"peak_memory_bytes"`
	Operators      []model.OperatorCount `json:"operators" parquet:"-"`

	Host string `json:"host" parquet:"host"`
	Part string `json:"part" parquet:"part"`
	Key  string `json:"cache_key" parquet:"cache_key"`
}

// Rows lists each distinct run of a solver on a snapshot, with the time that it took to reach a level.
func (r *Results) Rows(reach Level) ([]Row, error) {
	var rows []Row
	listed := map[[2]string]bool{}
	for _, setting := range r.settings {
		for _, outcome := range r.outcomes[setting] {
			identity := [2]string{setting.Subject.Name, outcome.Key}
			if setting.Solver == LowerBound || listed[identity] {
				continue
			}
			listed[identity] = true
			row, err := r.row(setting, outcome, r.level(setting.Subject, reach))
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (r *Results) row(setting Setting, o *Outcome, level float64) (Row, error) {
	options, err := json.Marshal(o.Options)
	row := Row{
		Snapshot: setting.Subject.Name, Leaves: int64(o.Leaves), Borrowed: int64(o.Borrowed), Shards: int64(o.Shards),
		Solver: string(o.Solver), TimeLimit: o.Options.TimeLimit.Seconds(), Seed: o.Options.Seed, Threads: int64(o.Options.Threads),
		Options: string(options), Fingerprint: o.Fingerprint,
		Before: o.Before, After: o.Imbalance, LowerBound: r.bound(setting, o), Violations: !o.Severity.None(),
		Moves: int64(o.Moves), Waves: int64(o.Waves), Stopped: string(o.Stopped), Seconds: o.Seconds, Reach: level,
		Evaluations: o.Evaluations, Speed: o.Speed(), PeakMemory: int64(o.PeakMemory),
		Operators: o.Operators, Host: o.Host, Part: o.Part, Key: o.Key,
	}
	if row.LowerBound != nil {
		row.Gap = new(below(*row.LowerBound, o.Imbalance))
	}
	if seconds, reached := o.Trace.Reached(level); reached {
		row.SecondsToReach = &seconds
	}
	return row, err
}

// level returns the imbalance to which the runs on a subject are timed. Unless one is given, it is
// the worst that any of them ended with, so that each has a time.
func (r *Results) level(subject *Subject, reach Level) float64 {
	worst := 0.0
	for setting, outcomes := range r.outcomes {
		if setting.Subject != subject || setting.Solver == LowerBound {
			continue
		}
		for _, outcome := range outcomes {
			if reach.Given {
				return reach.Points(outcome.Before)
			}
			worst = max(worst, outcome.Imbalance)
		}
	}
	return worst
}
