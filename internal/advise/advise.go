package advise

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// The files that the advice leaves.
const (
	PageFile     = "advice.html"
	BorrowedFile = "borrowed.csv"
)

// Question asks how many machines a cluster should borrow, and in how many waves it should move.
type Question struct {
	Problem *model.Problem
	Options model.Options // of every trial, but for the waves
	// MostBorrowed is the most machines to consider, or UsualMostBorrowed.
	MostBorrowed int
	MostWaves    int
	Trials       int
	// Thorough spends the trials that are left once no cheaper setting can be the answer.
	Thorough bool
	Target   bench.Level // without one, the advice is the knee
}

// UsualMostBorrowed asks for a tenth of the cluster, but no fewer than three machines or than the
// snapshot lists.
const UsualMostBorrowed = -1

const (
	adviceSteps      = 10 // of machines, above the least
	fewestConsidered = 3  // machines, however small the cluster
	// The knee is the cheapest setting that forgoes no more than kneeForgone of what machines and
	// waves can gain, or kneeNegligible of the imbalance at the start if that is more.
	kneeForgone    = 0.1
	kneeNegligible = 0.01
)

// Advice answers a Question.
type Advice struct {
	Leaves int     `json:"leaves"`
	Before float64 `json:"imbalance_before"`
	Target float64 `json:"target"` // the imbalance asked for, or that of the knee
	Knee   bool    `json:"knee"`
	// Recommended is the cheapest trial that meets the target or, if none does, the best.
	Recommended Trial   `json:"recommended"`
	Trials      []Trial `json:"trials"` // cheapest first
}

// Trial is a setting that was solved.
type Trial struct {
	Borrowed   int     `json:"borrowed"`
	Waves      int     `json:"waves"`
	Imbalance  float64 `json:"imbalance"`
	Moves      int     `json:"moves"`
	Violations bool    `json:"violations_remain"`
	// Meets says that the trial reaches the target, and that no other repairs more.
	Meets bool `json:"meets_target"`
}

// Borrowing makes trials, each picked from those before it, and recommends one of them.
func Borrowing(ctx context.Context, runner *bench.Runner, q Question) (*Advice, error) {
	a := &adviser{Question: q, counts: q.counts(), outcomes: map[cell]*bench.Outcome{}, before: model.NewMeasure(q.Problem).ImbalanceBefore()}
	a.grid.last = cell{len(a.counts) - 1, q.MostWaves}
	for len(a.outcomes) < q.Trials {
		next, more := a.pick()
		if !more {
			break
		}
		if err := a.try(ctx, runner, next); err != nil {
			return nil, err
		}
		a.rescore()
	}
	return a.advice()
}

// counts returns the number of machines at each step. Those that hold shards are borrowed already.
func (q *Question) counts() []int {
	least, most := len(datasets.InUse(q.Problem)), q.MostBorrowed
	if most == UsualMostBorrowed {
		most = max(fewestConsidered, datasets.MachinesFor(q.Problem, 10), len(q.Problem.Borrowed()))
	}
	var counts []int
	for step := range adviceSteps + 1 {
		counts = append(counts, least+int(math.Round(float64(step*max(0, most-least))/adviceSteps)))
	}
	return slices.Compact(counts)
}

// setting returns the problem and the options of a trial. With no machine to borrow, the problem
// is the question's own.
func (q *Question) setting(borrowed, waves int) (*model.Problem, model.Options) {
	options := q.Options
	options.Waves, options.NoExchange = waves, borrowed == 0
	if borrowed == 0 {
		return q.Problem, options
	}
	return datasets.Borrow(q.Problem, borrowed), options
}

// WriteBorrowed writes the exchangeable table of a trial and returns its path, or "" if the trial
// borrowed nothing.
func (q *Question) WriteBorrowed(folder bench.Folder, tried Trial) (string, error) {
	if tried.Borrowed == 0 {
		return "", nil
	}
	p, _ := q.setting(tried.Borrowed, tried.Waves)
	return folder.Path(BorrowedFile), folder.Write(BorrowedFile, func(w io.Writer) error { return datasets.EncodeBorrowed(w, p, datasets.CSV) })
}

// Validate reports every field that is out of range.
func (q *Question) Validate() error {
	faults := []error{
		q.Options.Validate(q.Problem),
		bench.InRange("max-waves", q.MostWaves, 1, model.MaxWaves),
		bench.InRange("trials", q.Trials, 1, (adviceSteps+1)*model.MaxWaves),
	}
	if q.MostBorrowed != UsualMostBorrowed {
		faults = append(faults, bench.InRange("max-borrowed", q.MostBorrowed, 0, max(fewestConsidered, len(q.Problem.Machines))))
	}
	return errors.Join(faults...)
}
