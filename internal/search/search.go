package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Search is one run of a solver.
type Search struct {
	State   *state.State
	Options *model.Options
	Pace    *pace.Pace
	Workers *Workers
	Edit    *state.Edit // for changes between rounds
	Rand    *rand.Rand
	// Phase names the step under way, for the progress line.
	Phase string
	// Evaluations counts candidates priced outside of an Edit.
	Evaluations int64

	untouched, best Saved
	curve           curve
	counts          []*model.OperatorCount
}

// New starts a search from the snapshot, or from the checkpoint in the options.
func New(ctx context.Context, p *model.Problem, options model.Options) (*Search, error) {
	began := time.Now()
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := options.Validate(p); err != nil {
		return nil, err
	}
	if options.Window > 0 {
		return nil, errors.New("a search makes no schedule, so it cannot fit a window; call planner.Solve")
	}
	if options.BalancePrimaries && options.Promotes(p) {
		return nil, errors.New("a search makes no promotions; call planner.Solve, or set NoPromotions to balance the primaries by moves")
	}
	p = p.Ahead(&options)
	limits := constraints.NewLimits(p, options.PlanningRules())
	returned, err := firstReturned(limits)
	if err != nil {
		return nil, err
	}
	st := state.New(limits, &options, returned)
	s := &Search{
		State: st, Options: &options, Edit: state.NewEdit(st),
		Pace: pace.New(ctx, budget(st, &options, began)), Rand: rand.New(rand.NewPCG(options.Seed, 0)),
	}
	s.Workers = newWorkers(st, s.Rand, s.Pace)
	s.untouched = s.Save()
	s.best = s.untouched
	s.curve.record(st)
	if resume := options.Resume; resume != nil {
		if _, err := constraints.Verify(p, limits.Rules, &resume.Plan); err != nil {
			return nil, errors.Join(errors.New("the checkpoint's plan does not fit this problem"), err)
		}
		st.Load(&resume.Plan)
	}
	return s, nil
}

// Round calls visit for each block, of at most that many machines, of a new partition. It reports progress.
func (s *Search) Round(most int, visit func(*Block)) {
	s.Workers.Round(most, visit)
	s.Tick()
}

// Tick accounts for the work of s.Edit and reports progress. Call it between steps, often.
func (s *Search) Tick() {
	st := s.State
	s.Pace.Spend(s.Edit.Work + st.RankMachines())
	s.Edit.Work = 0
	s.curve.record(st)
	if s.Options.Observe == nil {
		return
	}
	done := min(1, s.Pace.Overall())
	progress := model.Progress{Phase: s.Phase, Done: done, Imbalance: s.best.Imbalance, Moves: s.best.Score.Moves}
	plan, score := func() model.Plan { return s.best.Plan }, st.Score()
	if score.Better(&s.best.Score) {
		progress.Imbalance, progress.Moves, plan = st.Imbalance(), score.Moves, st.Plan
	}
	if min(score.Severity.Stranded, s.best.Score.Severity.Stranded) == 0 {
		progress.Checkpoint = func() model.Checkpoint { return model.Checkpoint{Plan: plan(), Done: done} }
	}
	s.Options.Observe(progress)
}

// Counter returns the counts of the named operator. Only one thread may use them.
func (s *Search) Counter(name string) *model.OperatorCount {
	for _, count := range s.counts {
		if count.Name == name {
			return count
		}
	}
	s.counts = append(s.counts, &model.OperatorCount{Name: name})
	return s.counts[len(s.counts)-1]
}

// Solution returns the state as the solver's answer.
func (s *Search) Solution(stopped model.StopReason) *model.Solution {
	solution := &model.Solution{Plan: s.State.Plan(), Stopped: stopped, Curve: s.curve.upTo(s.State), Evaluations: s.Evaluations}
	for _, e := range s.Edits() {
		solution.Evaluations += e.Evaluations
	}
	for _, count := range s.counts {
		solution.Operators = append(solution.Operators, *count)
	}
	return solution
}

// Edits lists the search's own edit and those of its threads.
func (s *Search) Edits() []*state.Edit {
	edits := []*state.Edit{s.Edit}
	for _, w := range s.Workers.workers {
		edits = append(edits, w.block.Edit)
	}
	return edits
}
