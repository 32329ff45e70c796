package planner

import (
	"context"
	"maps"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/primary"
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
	done    float64 // share of the search, as last seen before any interrupt
	due     time.Time
	failing bool
}

// attachCheckpoint makes the request resume from the job's checkpoint, if there is one, and save to it.
func (j *Job) attachCheckpoint(ctx context.Context, request *Request, fingerprint string) (*saver, error) {
	if j.Checkpoint == "" {
		return nil, nil
	}
	s := &saver{job: j, file: result.CheckpointFile{
		Path: j.Checkpoint, Fingerprint: fingerprint, Algorithm: string(j.Algorithm), Options: j.Options,
	}}
	saved, err := s.file.Read()
	if err != nil {
		return nil, err
	}
	if saved != nil {
		searched := request.Problem.Promoted(primary.Opening(ctx, request.Problem, &j.Options))
		if _, err := constraints.Verify(searched, j.Options.Rules, &saved.Plan); err != nil {
			return nil, datasets.InputErrorf("the checkpoint %q is damaged; remove it to start afresh: %v", j.Checkpoint, err)
		}
		request.Options.Resume, s.done = saved, saved.Done
		j.notifyf("Resuming from %s, with %.0f%% of the search done.", model.Printable(j.Checkpoint), 100*saved.Done)
		// Only a search begun by a release without the margin can have passed it.
		if _, err := constraints.Verify(searched, j.Options.PlanningRules(), &saved.Plan); err != nil {
			request.noMargin = true
			j.notifyf("Its plan passes the margin, so the search goes on without one. For a plan within the margin, remove the file.")
		}
	}
	request.Options.Observe = func(progress model.Progress) {
		// An interrupted search reports that it is all done, which would leave nothing to resume.
		if progress.Checkpoint != nil && ctx.Err() == nil {
			s.observe(progress)
		}
		if j.Options.Observe != nil {
			j.Options.Observe(progress)
		}
	}
	return s, nil
}

func (s *saver) observe(progress model.Progress) {
	s.done = progress.Done
	if now := time.Now(); now.After(s.due) {
		s.save(progress.Checkpoint())
		s.due = time.Now().Add(max(saveEvery, searchPerSave*time.Since(now)))
	}
}

// save does not end a search that can still give a result.
func (s *saver) save(checkpoint model.Checkpoint) {
	err := s.file.Write(&checkpoint)
	if err != nil && !s.failing {
		s.job.notifyf("Cannot save the checkpoint, and going on without: %v", err)
	}
	s.failing = err != nil
}

// searchEnded saves the last plan, so that a failure to write the result loses no work.
func (s *saver) searchEnded(solution *model.Solution) {
	if s != nil && !solution.Dropped {
		s.save(model.Checkpoint{Plan: solution.Plan, Done: s.done})
	}
}

// resultWritten removes the checkpoint of a finished search, which the next snapshot would refuse.
func (s *saver) resultWritten(solution *model.Solution) {
	switch {
	case s == nil:
	case solution.Stopped == model.StopInterrupted:
		if !s.failing {
			s.job.notifyf("Run the same command again to resume from %s.", model.Printable(s.file.Path))
		}
	default:
		if err := s.file.Remove(); err != nil {
			s.job.notifyf("Cannot remove the finished checkpoint: %v", err)
		}
	}
}

// withoutMargin returns fill limits that turn the margin off, and keep those given.
func withoutMargin(p *model.Problem, given map[string]float64) map[string]float64 {
	limits := map[string]float64{}
	for _, resource := range p.Resources {
		limits[resource.Name] = 100
	}
	maps.Copy(limits, given)
	return limits
}
