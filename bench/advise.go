package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Question asks how many machines a cluster should borrow, and in how many waves it should move.
type Question struct {
	Problem *model.Problem
	Options model.Options // of every trial, but for the waves
	// MostBorrowed is the most machines to consider, or UsualMostBorrowed.
	MostBorrowed int
	MostWaves    int
	Trials       int
	Target       Level // without one, the advice is the knee
}

// UsualMostBorrowed asks for a tenth of the leaves, but no fewer than three machines or than the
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

// Advise makes trials, each picked from those before it, and recommends one of them.
func Advise(ctx context.Context, runner *Runner, q Question) (*Advice, error) {
	a := &adviser{Question: q, counts: q.counts(), outcomes: map[cell]*Outcome{}, before: model.NewMeasure(q.Problem).ImbalanceBefore()}
	a.grid.last = cell{len(a.counts) - 1, q.MostWaves}
	for len(a.outcomes) < q.Trials {
		next, more := a.pick()
		if !more {
			break
		}
		if err := a.try(ctx, runner, next); err != nil {
			return nil, err
		}
		a.judge()
	}
	return a.advice()
}

// counts returns the number of machines at each step. Those that hold shards are borrowed already.
func (q *Question) counts() []int {
	least, most := len(inUse(q.Problem)), q.MostBorrowed
	if most == UsualMostBorrowed {
		most = max(fewestConsidered, machinesFor(q.Problem, 10), len(q.Problem.Borrowed()))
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
	return Borrow(q.Problem, borrowed), options
}

// WriteBorrowed writes the exchangeable table of a trial and returns its path, or "" if the trial
// borrowed nothing.
func (q *Question) WriteBorrowed(folder Folder, trial Trial) (string, error) {
	if trial.Borrowed == 0 {
		return "", nil
	}
	p, _ := q.setting(trial.Borrowed, trial.Waves)
	return folder.Path(BorrowedFile), folder.write(BorrowedFile, func(w io.Writer) error { return datasets.EncodeBorrowed(w, p, datasets.CSV) })
}

type adviser struct {
	Question
	counts   []int
	before   float64
	outcomes map[cell]*Outcome // nil for a trial that could not pay the quota
	grid     grid
	severity model.Severity // the least that any trial left
}

func (a *adviser) pick() (cell, bool) {
	g := &a.grid
	var corners []cell
	if !a.Target.Given { // the knee is defined by them
		corners = []cell{g.last, {0, 1}, {0, g.last.waves}}
	} else if !a.severity.None() { // more may be repaired, whatever the imbalance
		corners = []cell{g.last}
	}
	if corner, ok := g.firstUntried(corners...); ok {
		return corner, true
	}
	if next, ok := g.next(a.Trials - len(a.outcomes)); ok {
		return next, true
	}
	if _, met := g.cheapest(); met && a.Target.Given {
		return cell{}, false
	}
	return g.leastKnown() // which completes the picture
}

func (a *adviser) try(ctx context.Context, runner *Runner, c cell) error {
	p, options := a.setting(a.counts[c.step], c.waves)
	request, err := runner.identify(p, datasets.Fingerprint(p), SRA, options)
	if err != nil {
		return err
	}
	step := Step{Number: len(a.outcomes) + 1, Of: a.Trials, Name: describeTrial(a.counts[c.step], c.waves)}
	if a.outcomes[c], err = runner.obtain(ctx, request, step); errors.Is(err, model.ErrQuota) {
		return nil
	}
	return err
}

// judge scores all trials afresh, as the latest may have repaired more, or moved the knee.
func (a *adviser) judge() {
	a.severity = model.Severity{math.Inf(1)}
	for _, outcome := range a.outcomes {
		if outcome != nil && outcome.Severity.Compare(&a.severity) < 0 {
			a.severity = outcome.Severity
		}
	}
	g, best := &a.grid, math.Inf(1)
	g.tried = map[cell]float64{}
	for c, outcome := range a.outcomes {
		if g.tried[c] = math.Inf(1); outcome != nil && outcome.Severity.Compare(&a.severity) == 0 {
			g.tried[c], best = outcome.Imbalance, min(best, outcome.Imbalance)
		}
	}
	if g.level = a.Target.points(a.before); !a.Target.Given {
		plain := a.before
		if outcome := a.outcomes[cell{0, 1}]; outcome != nil {
			plain = outcome.Imbalance
		}
		g.level = min(math.MaxFloat64, best+max(kneeForgone*(plain-best), kneeNegligible*a.before))
	}
}

func (a *adviser) advice() (*Advice, error) {
	g := &a.grid
	advice := &Advice{Leaves: len(leaves(a.Problem)), Before: a.before, Target: g.level, Knee: !a.Target.Given}
	lowest := math.Inf(1)
	for _, c := range g.cells() {
		outcome := a.outcomes[c]
		if outcome == nil {
			continue
		}
		trial := Trial{
			Borrowed: a.counts[c.step], Waves: c.waves, Imbalance: outcome.Imbalance, Moves: outcome.Moves,
			Violations: !outcome.Severity.None(), Meets: atMost(g.tried[c], g.level),
		}
		advice.Trials = append(advice.Trials, trial)
		if !advice.Recommended.Meets && g.tried[c] < lowest {
			advice.Recommended, lowest = trial, g.tried[c]
		}
	}
	if len(advice.Trials) == 0 {
		return nil, fmt.Errorf("no trial gave a plan: %w", model.ErrQuota)
	}
	return advice, nil
}
