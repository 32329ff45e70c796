package search

import (
	"cmp"
	"math"
	"runtime"
	"time"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/model"
)

const (
	// workPerMachineAtEffort1 is the default work for a machine of about 12 shards and 2 resources.
	workPerMachineAtEffort1 = 5e6
	leastWork               = 2e8
	// Past ampleWork, a priced search grows only with its root: more work would save a little copying,
	// but not lower the peak.
	ampleWork = 1e10
	// finishPerShard is the time put aside for the last passes.
	finishPerShard = 700 * time.Nanosecond
)

// budget returns what a search that began at start may spend.
func budget(p *model.Problem, options *model.Options, start time.Time) pace.Budget {
	b := pace.Budget{Start: start, Threads: cmp.Or(options.Threads, runtime.GOMAXPROCS(0))}
	if options.Survive != "" {
		b.Reserved = surviveWork / (1 + surviveWork)
	}
	if options.Resume != nil {
		b.Ahead = min(max(0, options.Resume.Done), 1)
	}
	if options.TimeLimit > 0 {
		finish := min(options.TimeLimit/4, finishPerShard*time.Duration(len(p.Shards)))
		b.Limit, b.Deadline = options.TimeLimit-finish, start.Add(options.TimeLimit)
		b.Work = float64(b.Limit) * float64(min(b.Threads, runtime.GOMAXPROCS(0), blockCount(len(p.Machines), MaxBlock)))
		return b
	}
	// Fuller machines and more resources make a trade dearer, but also easier to find.
	bulk := math.Sqrt(float64(len(p.Shards)*len(p.Resources)) / float64(24*max(1, len(p.Machines))))
	work := workPerMachineAtEffort1 * float64(len(p.Machines)) * max(0.75, bulk)
	if !options.Pure {
		work *= max(1, float64(len(p.Resources))/6) // each resource has a peak to bring down
		work = min(work, math.Sqrt(work*ampleWork))
	}
	b.Work = options.Effort * max(work, leastWork) / (1 - b.Reserved)
	return b
}
