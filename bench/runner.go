package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// ErrInterrupted means that the context ended before the last run did.
var ErrInterrupted = errors.New("interrupted; the finished runs are cached, and the same command resumes")

// Runner makes runs one after another, so that none takes time or memory from another.
type Runner struct {
	Cache *Cache
	Part  string // recorded with each run
	Fresh bool   // makes every run again, and replaces what the cache holds
	// Starting, if set, is called before each run that is made, and Observe after each run.
	Starting, Observe func(Step)

	Made, Reused int // runs so far
}

// Step tells of a run.
type Step struct {
	Number, Of int // from 1
	Name       string
	Outcome    *Outcome // nil until it has ended
	Cached     bool
}

// Request is a run that has its place in the cache.
type Request struct {
	problem     *model.Problem
	solver      Solver
	options     model.Options
	fingerprint string
	Key         string
}

// Identify checks a run and gives it its key.
func (r *Runner) Identify(p *model.Problem, fingerprint string, solver Solver, options model.Options) (Request, error) {
	if err := options.Validate(p); err != nil {
		return Request{}, &planner.RequestError{Err: err}
	}
	// The key holds the real number of threads, as that decides the speed.
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	key, err := r.Cache.key(fingerprint, solver, options)
	return Request{problem: p, solver: solver, options: options, fingerprint: fingerprint, Key: key}, err
}

// Obtain takes a run from the cache, or makes it and keeps it.
func (r *Runner) Obtain(ctx context.Context, q Request, step Step) (outcome *Outcome, err error) {
	if ctx.Err() != nil {
		return nil, ErrInterrupted
	}
	if !r.Fresh {
		outcome, err = r.Cache.get(q.Key)
		if err != nil {
			return nil, err
		}
	}
	step.Cached = outcome != nil
	if step.Cached {
		r.Reused++
	} else {
		if r.Starting != nil {
			r.Starting(step)
		}
		outcome, err = execute(ctx, q.problem, q.solver, q.options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.Name, err)
		}
		outcome.Key, outcome.Fingerprint, outcome.Part = q.Key, q.fingerprint, r.Part
		if err := r.Cache.put(outcome); err != nil {
			return nil, err
		}
		r.Made++
	}
	step.Outcome = outcome
	if r.Observe != nil {
		r.Observe(step)
	}
	return outcome, nil
}

// InRange reports an option that lies outside its range.
func InRange(option string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; give %d to %d", option, value, least, most)
	}
	return nil
}
