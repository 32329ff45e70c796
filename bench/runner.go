package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/run"
	"github.com/sra/sra/model"
)

// ErrInterrupted means that the context ended before the last run did.
var ErrInterrupted = errors.New("interrupted; the finished runs are cached, and the same command resumes")

// Runner makes runs one after another, so that none takes time or memory from another.
type Runner struct {
	Cache *Cache
	Part  Part
	Fresh bool // makes every run again, and replaces what the cache holds
	// Starting, if set, is called before each run that is made, and Observe after each run.
	Starting, Observe func(Step)

	Made, Reused int // runs so far
}

// Step tells of a run.
type Step struct {
	Number, Of int // in the whole batch, from 1
	Name       string
	Outcome    *Outcome // nil until it has ended
	Cached     bool
}

// Run carries out the runner's part of a batch. The results of a part are incomplete.
func (r *Runner) Run(ctx context.Context, batch *Batch) (*Results, error) {
	jobs := batch.jobs()
	results := &Results{outcomes: map[Setting][]*Outcome{}}
	// Two settings can be the same run, as when 1% and 3% of a small cluster are one machine.
	// Parts are dealt distinct keys, so that no two make it.
	dealt := map[string]*Outcome{}
	var current loaded
	for i, job := range jobs {
		if err := current.load(job.Setting); err != nil {
			return nil, err
		}
		request, err := r.identify(current.problem, current.fingerprint, job.Solver, job.options)
		if err != nil {
			return nil, err
		}
		outcome, repeat := dealt[request.key]
		if !repeat && r.Part.owns(len(dealt)) {
			if outcome, err = r.obtain(ctx, request, Step{Number: i + 1, Of: len(jobs), Name: job.String()}); err != nil {
				return nil, err
			}
		}
		dealt[request.key] = outcome
		if outcome != nil {
			results.add(job.Setting, outcome)
		}
	}
	return results, nil
}

func (j job) String() string {
	if j.Solver == lowerBound {
		return j.Setting.String()
	}
	return fmt.Sprintf("%s, seed %d", j.Setting, j.options.Seed)
}

// request is a run that has its place in the cache.
type request struct {
	problem          *model.Problem
	solver           Solver
	options          model.Options
	fingerprint, key string
}

func (r *Runner) identify(p *model.Problem, fingerprint string, solver Solver, options model.Options) (request, error) {
	if err := options.Validate(p); err != nil {
		return request{}, &run.RequestError{Err: err}
	}
	// The key holds the real number of threads, as that decides the speed.
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	key, err := r.Cache.key(fingerprint, solver, options)
	return request{problem: p, solver: solver, options: options, fingerprint: fingerprint, key: key}, err
}

// obtain takes a run from the cache, or makes it and keeps it.
func (r *Runner) obtain(ctx context.Context, q request, step Step) (outcome *Outcome, err error) {
	if ctx.Err() != nil {
		return nil, ErrInterrupted
	}
	if !r.Fresh {
		if outcome, err = r.Cache.get(q.key); err != nil {
			return nil, err
		}
	}
	if step.Cached = outcome != nil; step.Cached {
		r.Reused++
	} else {
		if r.Starting != nil {
			r.Starting(step)
		}
		if outcome, err = execute(ctx, q.problem, q.solver, q.options); err != nil {
			return nil, fmt.Errorf("%s: %w", step.Name, err)
		}
		outcome.Key, outcome.Fingerprint, outcome.Part = q.key, q.fingerprint, r.Part.String()
		if err := r.Cache.put(outcome); err != nil {
			return nil, err
		}
		r.Made++
	}
	if step.Outcome = outcome; r.Observe != nil {
		r.Observe(step)
	}
	return outcome, nil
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
		if l.base, err = setting.Subject.Load(); err != nil {
			return err
		}
	}
	l.borrow, l.problem = setting.Borrow, l.base
	if setting.Borrow != AsListed {
		l.problem = Borrow(l.base, machinesFor(l.base, setting.Borrow))
	}
	l.fingerprint = datasets.Fingerprint(l.problem)
	return nil
}
