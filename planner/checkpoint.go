package planner

import (
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

const (
	saveEvery = 2 * time.Second
	// searchPerSave spaces slow saves out: the search gets this many times what the last one took.
	searchPerSave = 30
)

// saver keeps the checkpoint of a job. A nil one does nothing.
type saver struct {
	job     *Job
	file    result.CheckpointFile
	due     time.Time
	failing bool
}

// attachCheckpoint makes the request resume from the job's checkpoint, if there is one, and save to it.
func (j *Job) attachCheckpoint(request *Request, fingerprint string) (*saver, error) {
	if j.Checkpoint == "" || j.From != "" {
		return nil, nil
	}
	s := &saver{job: j, file: result.CheckpointFile{
		Path: j.Checkpoint, Fingerprint: fingerprint, Algorithm: string(request.Algorithm), Options: request.Options,
	}}
	saved, err := s.file.Read()
	if err != nil {
		return nil, err
	}
	if saved != nil {
		if _, err := constraints.VerifyWaiving(request.Problem, request.Options.Rules, &saved.Plan, lacksRoom); err != nil {
			return nil, datasets.InputErrorf("the checkpoint %q is damaged; remove it to start afresh: %v", j.Checkpoint, err)
		}
		request.Options.Resume = saved
		j.notifyf("Resuming from %s, with %.0f%% of the search done.", model.Printable(j.Checkpoint), 100*saved.Done)
	}
	request.Options.Observe = func(progress model.Progress) {
		if progress.Checkpoint != nil {
			s.observe(progress)
		}
		if j.Options.Observe != nil {
			j.Options.Observe(progress)
		}
	}
	return s, nil
}

// lacksRoom reports whether a fault is one of room. The checkpoint of an earlier release may have those,
// since it has no promotions, and its percentages had another base.
func lacksRoom(fault constraints.Fault) bool { return fault.Resource != "" }

func (s *saver) observe(progress model.Progress) {
	if now := time.Now(); now.After(s.due) {
		s.save(progress.Checkpoint())
		s.due = time.Now().Add(max(saveEvery, searchPerSave*time.Since(now)))
	}
}

// save does not end a search that can still give a result.
func (s *saver) save(checkpoint model.Checkpoint) {
	if s == nil {
		return
	}
	err := s.file.Write(&checkpoint)
	if err != nil && !s.failing {
		s.job.notifyf("Cannot save the checkpoint, and going on without: %v", err)
	}
	s.failing = err != nil
}

// resultWritten removes the checkpoint of a finished search, which the next snapshot would refuse.
func (s *saver) resultWritten(stopped model.StopReason) {
	switch {
	case s == nil:
	case stopped == model.StopInterrupted:
		if !s.failing {
			s.job.notifyf("Run the same command again to resume from %s.", model.Printable(s.file.Path))
		}
	default:
		if err := s.file.Remove(); err != nil {
			s.job.notifyf("Cannot remove the finished checkpoint: %v", err)
		}
	}
}
