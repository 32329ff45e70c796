package journal

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/result"
)

// The outcomes of a job.
const (
	Running    = "running" // or killed
	Finished   = "finished"
	Unfinished = "unfinished" // the window has ended
	Failed     = "failed"
)

// refreshEvery is how often the metrics are written while copies are made.
const refreshEvery = 30 * time.Second

// pausedGauge is also read back. A job that fails before it reaches the cluster must not end its alert.
const pausedGauge = "sra_balancer_paused_since_timestamp_seconds"

// state is what the metrics say of the job.
type state struct {
	outcome     string
	total       execute.Outcome // what all its runs have done, and what the last has left
	pausedSince int64           // in Unix time, or 0
	written     time.Time
}

// lastPause returns the pausedGauge that the last job has left in dir, or 0.
func lastPause(dir string) int64 {
	text, _ := os.ReadFile(filepath.Join(dir, result.PrometheusFile)) // there is none before the first job
	_, rest, _ := strings.Cut(string(text), "\n"+pausedGauge+" ")
	value, _, _ := strings.Cut(rest, "\n")
	since, _ := strconv.ParseFloat(value, 64)
	return int64(since)
}

// Found notes whether the balancer is paused now. since is zero if the cluster does not say.
func (j *Journal) Found(paused bool, since time.Time) {
	switch s := &j.state; {
	case !paused:
		s.pausedSince = 0
	case !since.IsZero():
		s.pausedSince = since.Unix()
	case s.pausedSince == 0:
		s.pausedSince = time.Now().Unix()
	}
}

// Observe keeps the metrics current during a run, so that a kill leaves the pause on record.
func (j *Journal) Observe(p execute.Progress) {
	s := &j.state
	s.total.MovesLeft, s.total.BytesLeft = p.Moves-p.Landed, p.Bytes-p.Copied
	if !p.PausedSince.IsZero() {
		j.Found(true, p.PausedSince)
	}
	if j.dir != "" && time.Since(s.written) > refreshEvery {
		_ = j.writeMetrics() // a fault that lasts is reported by Close
	}
}

// Ran adds the outcome of a run.
func (j *Journal) Ran(o *execute.Outcome) {
	before, total := j.state.total, &j.state.total
	*total = *o
	total.Moves += before.Moves
	total.Bytes += before.Bytes
	total.Seconds += before.Seconds
	total.Promotions += before.Promotions
	total.Retries += before.Retries
	total.TakenBack += before.TakenBack
	total.Dropped = append(append([]execute.Dropped{}, before.Dropped...), o.Dropped...)
	if o.Paused || o.Restored {
		j.Found(o.Paused, time.Time{})
	}
}

// Total returns what all runs have done, and what the last has left.
func (j *Journal) Total() execute.Outcome { return j.state.total }

func (s *state) gauges() (g result.Gauges) {
	flag := map[bool]float64{true: 1}
	outcome := g.Gauge("sra_apply_outcome", "1 for how the last job on the cluster has ended. One that was killed stays running.")
	for _, name := range []string{Running, Finished, Unfinished, Failed} {
		outcome(flag[name == s.outcome], "outcome", name)
	}
	g.Gauge("sra_apply_timestamp_seconds", "When these figures were written, in Unix time.")(float64(s.written.Unix()))
	g.Gauge("sra_apply_moves", "Moves that the job's runs have made.")(float64(s.total.Moves))
	g.Gauge("sra_apply_bytes", "Bytes that those moves have copied.")(float64(s.total.Bytes))
	g.Gauge("sra_apply_moves_dropped", "Moves that were dropped because the cluster had changed.")(float64(len(s.total.Dropped)))
	g.Gauge("sra_apply_moves_left", "Moves of the last plan that are still to be made.")(float64(s.total.MovesLeft))
	g.Gauge("sra_apply_bytes_left", "Bytes that those moves are to copy.")(float64(s.total.BytesLeft))
	g.Gauge(pausedGauge, "Since when sra has the cluster's balancer paused, in Unix time, or 0.")(float64(s.pausedSince))
	return g
}

// writeMetrics replaces the file in one step, as a collector may read it at any time.
func (j *Journal) writeMetrics() error {
	j.state.written = time.Now()
	var text bytes.Buffer
	if err := slices.Concat(j.Plan, j.state.gauges()).Write(&text); err != nil {
		return err
	}
	draft := filepath.Join(j.dir, ".metrics.draft")
	if err := os.WriteFile(draft, text.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(j.dir, result.PrometheusFile))
}
