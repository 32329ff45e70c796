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
	// The default work for a machine of about 12 shards and 2 resources.
	freeWorkPerMachine, pricedWorkPerMachine = 5e6, 1.2e6
	leastWork                                = 3e8
	// Past ampleWork, a priced search grows only with its root: more work would save a little copying,
	// but not lower the peak.
	ampleWork = 2.5e9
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
	work := freeWork(p)
	if !options.Pure && (options.MinGain > 0 || options.RepairOnly) {
		work = pricedWork(p)
	}
	b.Work = options.Effort * max(work, leastWork) / (1 - b.Reserved)
	return b
}

// freeWork is the default work where moves are free. Fuller machines and more resources make a trade
// dearer, but also easier to find.
func freeWork(p *model.Problem) float64 {
	bulk := math.Sqrt(float64(len(p.Shards)*len(p.Resources)) / float64(24*max(1, len(p.Machines))))
	return freeWorkPerMachine * float64(len(p.Machines)) * max(0.75, bulk)
}

// pricedWork is the default work where moves have a price. It follows the number of moves that pay,
// which grows far more slowly than a machine's shards. Under count ranges each needs another in return.
func pricedWork(p *model.Problem) float64 {
	fullness := math.Cbrt(float64(len(p.Shards)) / float64(12*max(1, len(p.Machines))))
	work := pricedWorkPerMachine * float64(len(p.Machines)) * max(0.75, fullness) * math.Sqrt(float64(len(p.Resources))/2)
	if p.Ranged() {
		work *= 2
	}
	return min(work, math.Sqrt(work*ampleWork))
}
