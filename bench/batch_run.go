package bench

import (
	"context"
	"fmt"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Run carries out a part of the batch. The results of a part are incomplete.
func (b *Batch) Run(ctx context.Context, runner *Runner, part Part) (*Results, error) {
	runner.Part = part.String()
	jobs := b.jobs()
	results := &Results{outcomes: map[Setting][]*Outcome{}}
	// Two settings can be the same run, as when 1% and 3% of a small cluster are one machine.
	// Parts are dealt distinct keys, so that no two make it.
	dealt := map[string]*Outcome{}
	var current loaded
	for i, job := range jobs {
		if err := current.load(job.Setting); err != nil {
			return nil, err
		}
		request, err := runner.Identify(current.problem, current.fingerprint, job.Solver, job.options)
		if err != nil {
			return nil, err
		}
		outcome, repeat := dealt[request.Key]
		if !repeat && part.owns(len(dealt)) {
			outcome, err = runner.Obtain(ctx, request, Step{Number: i + 1, Of: len(jobs), Name: job.String()})
			if err != nil {
				return nil, err
			}
		}
		dealt[request.Key] = outcome
		if outcome != nil {
			results.add(job.Setting, outcome)
		}
	}
	return results, nil
}

func (j job) String() string {
	if j.Solver == LowerBound {
		return j.Setting.String()
	}
	return fmt.Sprintf("%s, seed %d", j.Setting, j.options.Seed)
}

// loaded is the problem of the current run, which the next run often shares.
type loaded struct {
	subject       *Subject
	borrow        int
	base, problem *model.Problem
	fingerprint   string
}

func (l *loaded) load(setting Setting) (err error) {
	if l.subject == setting.Subject && l.borrow == setting.Borrow {
		return nil
	}
	if l.subject != setting.Subject {
		*l = loaded{subject: setting.Subject}
		l.base, err = setting.Subject.Load()
		if err != nil {
			return err
		}
	}
	l.borrow, l.problem = setting.Borrow, l.base
	if setting.Borrow != AsListed {
		l.problem = datasets.Borrow(l.base, datasets.MachinesFor(l.base, setting.Borrow))
	}
	l.fingerprint = datasets.Fingerprint(l.problem)
	return nil
}
