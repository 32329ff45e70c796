package search

import (
	"cmp"
	"math"
	"runtime"
	"time"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// The default work for a machine of about 12 shards and 2 resources.
	freeWorkPerMachine, pricedWorkPerMachine = 5e6, 4.5e5
	leastFreeWork                            = 2e8
	workPerMove, rangedWork                  = 5e5, 2.2
	// ExchangeWork is the work added to a priced search for a second plan with the borrowed machines, as a share of it.
	ExchangeWork = 0.6
	leastWork    = 3e8
	// Past ampleWork, a priced search grows only with its root: more work would save a little copying,
	// but not lower the peak.
	ampleWork = 1e9
	// finishPerShard is the time put aside for the last passes.
	finishPerShard = 700 * time.Nanosecond
)

// budget returns what a search that began at start may spend.
func budget(st *state.State, options *model.Options, start time.Time) pace.Budget {
	p := st.Problem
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
	work := max(freeWork(p), leastFreeWork)
	if st.Cost.MeanPrice() > 0 {
		work = pricedWork(st)
		if len(st.Limits.Quotas) > 0 && !options.NoExchange {
			work *= 1 + ExchangeWork
		}
	}
	b.Work = options.Effort * work / (1 - b.Reserved)
	return b
}

// freeWork is the default work where moves are free. Fuller machines and more resources make a trade
// dearer, but also easier to find.
func freeWork(p *model.Problem) float64 {
	bulk := math.Sqrt(float64(len(p.Shards)*len(p.Resources)) / float64(24*max(1, len(p.Machines))))
	return freeWorkPerMachine * float64(len(p.Machines)) * max(0.75, bulk)
}

// pricedWork is the default work where moves have a price. It follows the number of moves that pay, which
// grows far more slowly than a machine's shards. Under count ranges each needs another in return.
func pricedWork(st *state.State) float64 {
	p := st.Problem
	fullness := math.Cbrt(float64(len(p.Shards)) / float64(12*max(1, len(p.Machines))))
	work := float64(pricedWorkPerMachine*float64(len(p.Machines))*max(0.75, fullness)) + float64(workPerMove*fewestMoves(st))
	if p.Ranged() {
		work *= rangedWork
	}
	work = max(work, leastWork) * math.Sqrt(float64(len(p.Resources))/2)
	return min(work, math.Sqrt(work*ampleWork))
}

// fewestMoves estimates how many of the larger shards must move to level the resource that needs most.
func fewestMoves(st *state.State) (moves float64) {
	p := st.Problem
	for r := range p.Resources {
		var surplus, cubes, fourths float64
		for m := range model.MachineID(len(p.Machines)) {
			if perUnit := st.Measure.PerUnit(m)[r]; perUnit > 0 && st.Kept(m) {
				surplus += max(0, math.Abs(st.Measure.Deviation(m, r, st.EndLoad(m)[r]))-st.Cost.Tolerances[r]) / (2 * perUnit)
			}
		}
		for s := range p.Shards {
			amount := float64(p.Demand.Row(s)[r])
			cube := float64(amount * amount * amount)
			cubes, fourths = cubes+cube, fourths+float64(cube*amount)
		}
		if fourths > 0 && st.Cost.Weights[r] > 0 {
			moves = max(moves, surplus*cubes/fourths)
		}
	}
	return min(moves, float64(len(p.Shards)))
}
