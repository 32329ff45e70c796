package planner

import (
	"context"
	"fmt"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Job is a run from a snapshot on disk to a result folder.
type Job struct {
	Source     datasets.Source
	Algorithm  Algorithm
	Options    model.Options // the time limit counts from the call of Run
	Out        string
	Format     datasets.Format
	Checkpoint string   // a file to save the search in and resume it from, or ""
	From       string   // a result to start from, or ""; the job is then short, and needs no checkpoint
	Command    []string // recorded in the metrics
	// Notify, if set, is told of what the user should know before the run ends.
	Notify func(message string)
	// Accept, if set, sees the verified plan, and keeps it from being written by returning false.
	Accept func(*Result) bool
}

// Run reads, solves and writes. All that can be refused is refused before the search, and the
// folder appears whole or not at all. A cancelled ctx writes the best plan so far.
func (j *Job) Run(ctx context.Context) (*Result, error) {
	request := Request{Algorithm: j.Algorithm, Options: j.Options, Started: time.Now()}
	announce(&j.Options, PhaseRead)
	snapshot, err := datasets.Read(j.Source)
	if err != nil {
		return nil, err
	}
	request.Problem = snapshot.Problem
	if err := request.prepare(); err != nil {
		return nil, err
	}
	from, err := j.startFrom(&request)
	if err != nil {
		return nil, err
	}
	stage, err := datasets.BeginResult(j.Out, append(j.Source.Paths(), j.Checkpoint)...)
	if err != nil {
		return nil, err
	}
	defer stage.Discard()
	fingerprint := datasets.Fingerprint(snapshot.Problem)
	saver, err := j.attachCheckpoint(&request, fingerprint)
	if err != nil {
		return nil, err
	}

	outcome, err := request.plan(ctx)
	if err != nil {
		return nil, err
	}
	saver.save(outcome.Checkpoint) // so that a failure to write the result loses no work
	outcome.Metrics.From = from.compare(snapshot.Problem, &outcome.Plan)
	if j.Accept != nil && !j.Accept(outcome) {
		return outcome, nil
	}

	announce(&j.Options, PhaseWrite)
	m := &outcome.Metrics
	m.Command, m.Source, m.Fingerprint, m.IgnoredColumns = j.Command, snapshot.Source, fingerprint, snapshot.IgnoredColumns
	m.Assumptions, m.Load = append(m.Assumptions, snapshot.Assumptions...), snapshot.Load
	if err := writeFiles(ctx, stage.Dir, snapshot, outcome, j.Format); err != nil {
		return nil, fmt.Errorf("cannot write the result, so %q is as it was: %w", j.Out, err)
	}
	if err := stage.Commit(); err != nil {
		return nil, err
	}
	saver.resultWritten(outcome.Stopped)
	return outcome, nil
}

func (j *Job) notifyf(format string, args ...any) {
	if j.Notify != nil {
		j.Notify(fmt.Sprintf(format, args...))
	}
}
