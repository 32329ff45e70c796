package planner

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/result"
)

// writeFiles fills dir with the files of a result, and reviews its plan while the tables are written.
func writeFiles(ctx context.Context, dir string, snapshot *datasets.Snapshot, outcome *Result, format datasets.Format) error {
	var group errgroup.Group
	group.Go(func() error {
		return datasets.WriteResultTables(dir, snapshot, &outcome.Plan, outcome.Replay, format)
	})
	if s := outcome.Schedule; s != nil {
		group.Go(func() error {
			return datasets.WriteSchedule(dir, snapshot.Problem, &outcome.Plan, s.Start, s.End, s.Needs, format)
		})
	}

	m := &outcome.Metrics
	outcome.noteInterrupt(ctx)
	outcome.Review()

	file := func(name string, write func(io.Writer) error) {
		group.Go(func() error {
			var content bytes.Buffer
			if err := write(&content); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, name), content.Bytes(), 0o666)
		})
	}
	file(result.MetricsFile, m.WriteJSON)
	file(result.PrometheusFile, m.WritePrometheus)
	file(result.ReportFile, outcome.Report.WriteHTML)
	return group.Wait()
}
