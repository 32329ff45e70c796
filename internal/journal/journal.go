package journal

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/sra/sra/internal/result"
)

// AuditFile has one JSON record a line. It is only ever appended to.
const AuditFile = "audit.jsonl"

// Journal is a folder that this process has to itself. With no folder it writes nothing.
type Journal struct {
	Audit *slog.Logger
	// Plan holds the gauges of the last plan, which are written together with the job's own.
	Plan result.Gauges

	dir   string
	file  *os.File
	lock  *flock.Flock
	state state
}

// Open takes the folder dir, which may be "". Audit records go to log too.
func Open(dir string, log *slog.Logger) (*Journal, error) {
	j := &Journal{Audit: log, dir: dir, state: state{outcome: Running}}
	if dir == "" {
		return j, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	j.lock = flock.New(filepath.Join(dir, ".lock"))
	if locked, err := j.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another run is using %q", dir))
	}
	j.state.pausedSince = lastPause(dir)
	var err error
	j.file, err = os.OpenFile(filepath.Join(dir, AuditFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND|os.O_SYNC, 0o666)
	if err != nil {
		return nil, errors.Join(err, j.lock.Close())
	}
	j.Audit = slog.New(slog.NewMultiHandler(slog.NewJSONHandler(j.file, nil), log.Handler()))
	return j, nil
}

// Close records how the job has ended, which is Failed if cause is an error, and frees the folder.
func (j *Journal) Close(cause error) error {
	if j.dir == "" {
		return nil
	}
	s := &j.state
	switch {
	case cause != nil:
		s.outcome = Failed
	case s.total.Finished:
		s.outcome = Finished
	default:
		s.outcome = Unfinished
	}
	fields := []any{"outcome", s.outcome, "moves", s.total.Moves, "bytes", s.total.Bytes, "moves_left", s.total.MovesLeft, "balancer_paused", s.pausedSince != 0}
	if cause != nil {
		fields = append(fields, "error", cause.Error())
	}
	j.Audit.Info("run ended", fields...)
	return errors.Join(j.writeMetrics(), j.Release())
}

// Release frees the folder, and records nothing.
func (j *Journal) Release() error {
	if j.dir == "" {
		return nil
	}
	return errors.Join(j.file.Close(), j.lock.Close())
}
