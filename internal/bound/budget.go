package bound

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/sra/sra/internal/bound/lagrange"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/model"
)

const (
	solveShare     = 0.05 // of a solve's time limit that its bound may take
	thoroughEffort = 30   // of a bound on its own, beside that of a solve
)

// Budget says how hard Compute tries.
type Budget struct {
	// Effort multiplies an amount of work set by the problem's size, which gives the same bound
	// for any number of threads. It counts only without a time limit.
	Effort    float64
	TimeLimit time.Duration
	Threads   int // 0 is one per core
}

// ForSolve returns the budget of the bound that precedes a solve with these options.
func ForSolve(options *model.Options) Budget {
	budget := Budget{Effort: options.Effort, Threads: options.Threads}
	if options.TimeLimit > 0 {
		budget.TimeLimit = max(1, time.Duration(float64(options.TimeLimit)*solveShare))
	}
	return budget
}

// Thorough returns the budget of a bound that is the whole job, of whose time limit some is spent.
func Thorough(options *model.Options, spent time.Duration) Budget {
	budget := Budget{Effort: thoroughEffort * options.Effort, Threads: options.Threads}
	if options.TimeLimit > 0 {
		budget.TimeLimit = max(1, options.TimeLimit-spent)
	}
	return budget
}

// times returns a budget for that multiple of the work. A time limit pays for only a few times as much,
// or a long one would hold back the first plan for little gain.
func (b Budget) times(work float64, p *model.Problem) Budget {
	const nanosecondsPerStep = 5
	b.Effort *= work
	if b.TimeLimit > 0 {
		limit := min(float64(b.TimeLimit)*min(1, work), nanosecondsPerStep*Budget{Effort: work}.steps(p))
		b.TimeLimit = max(1, time.Duration(limit))
	}
	return b
}

// forCost returns the budget of the bound on the cost. With over two resources it needs the linear
// relaxation, which takes longer: a move serves all resources at once, and no pair shows that.
func (b Budget) forCost(p *model.Problem) Budget {
	if lagrange.Planes(p) > 1 {
		return b.times(3, p)
	}
	return b
}

// forPriced returns the budget before a search in which moves have a price. That search is short, and so
// must its bounds be. Their prices also settle sooner, most of all where a machine has many shards.
func (b Budget) forPriced(p *model.Problem) Budget {
	const leastSteps, stepsPerMachine, stepsPerShard, mostSteps = 1.5e7, 7e4, 350, 1e9 // at an effort of 1
	steps := min(leastSteps+stepsPerMachine*float64(len(p.Machines))+stepsPerShard*float64(len(p.Shards)), mostSteps)
	return b.times(min(1, steps/Budget{Effort: 1}.steps(p)), p)
}

// steps returns the work that the budget allows without a time limit. Small problems get more for
// their size, as they need as many rounds as large ones.
func (b Budget) steps(p *model.Problem) float64 {
	machines, planes := float64(len(p.Machines)), float64(len(p.Resources)+1)/2
	return b.Effort * (3e6 + 2e5*min(machines, 100)*planes + 9e4*machines + 2e3*float64(len(p.Shards)))
}

// start begins to spend the budget on a bound of p.
func (b Budget) start(ctx context.Context, p *model.Problem) *pace.Pace {
	work := cmp.Or(float64(b.TimeLimit), b.steps(p))
	return pace.New(ctx, pace.Budget{Work: work, Threads: cmp.Or(b.Threads, runtime.GOMAXPROCS(0)), Limit: b.TimeLimit, Start: time.Now()})
}
