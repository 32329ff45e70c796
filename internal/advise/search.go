package advise

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

type adviser struct {
	Question
	counts   []int
	before   float64
	outcomes map[cell]*bench.Outcome // nil for a trial that could not pay the quota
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
	if corner, ok := g.firstUntried(corners); ok {
		return corner, true
	}
	if next, ok := g.next(); ok {
		return next, true
	}
	if a.Target.Given || !a.Thorough {
		return cell{}, false
	}
	return g.firstUntried(g.cells()) // which may move the knee
}

func (a *adviser) try(ctx context.Context, runner *bench.Runner, c cell) error {
	p, options := a.setting(a.counts[c.step], c.waves)
	request, err := runner.Identify(p, datasets.Fingerprint(p), bench.SRA, options)
	if err != nil {
		return err
	}
	step := bench.Step{Number: len(a.outcomes) + 1, Of: a.Trials, Name: fmt.Sprintf("borrowed %d, waves %d", a.counts[c.step], c.waves)}
	a.outcomes[c], err = runner.Obtain(ctx, request, step)
	if errors.Is(err, model.ErrQuota) {
		return nil
	}
	return err
}

// rescore scores all trials afresh, as the latest may have repaired more, or moved the knee.
func (a *adviser) rescore() {
	a.severity = model.Severity{math.Inf(1)}
	for _, outcome := range a.outcomes {
		if outcome != nil && outcome.Severity.Compare(&a.severity) < 0 {
			a.severity = outcome.Severity
		}
	}
	g, best := &a.grid, math.Inf(1)
	g.tried = map[cell]float64{}
	for c, outcome := range a.outcomes {
		g.tried[c] = math.Inf(1)
		if outcome != nil && outcome.Severity.Compare(&a.severity) == 0 {
			g.tried[c], best = outcome.Imbalance, min(best, outcome.Imbalance)
		}
	}
	g.level = a.Target.Points(a.before)
	if !a.Target.Given {
		plain := a.before
		if outcome := a.outcomes[cell{0, 1}]; outcome != nil {
			plain = outcome.Imbalance
		}
		g.level = min(math.MaxFloat64, best+max(kneeForgone*(plain-best), kneeNegligible*a.before))
	}
}

func (a *adviser) advice() (*Advice, error) {
	g := &a.grid
	advice := &Advice{Leaves: len(datasets.Serving(a.Problem)), Before: a.before, Target: g.level, Knee: !a.Target.Given}
	lowest := math.Inf(1)
	for _, c := range g.cells() {
		outcome := a.outcomes[c]
		if outcome == nil {
			continue
		}
		tried := Trial{
			Borrowed: a.counts[c.step], Waves: c.waves, Imbalance: outcome.Imbalance, Moves: outcome.Moves,
			Violations: !outcome.Severity.None(), Meets: g.meets(c),
		}
		advice.Trials = append(advice.Trials, tried)
		if !advice.Recommended.Meets && g.tried[c] < lowest {
			advice.Recommended, lowest = tried, g.tried[c]
		}
	}
	if len(advice.Trials) == 0 {
		return nil, fmt.Errorf("no trial gave a plan: %w", model.ErrQuota)
	}
	return advice, nil
}
