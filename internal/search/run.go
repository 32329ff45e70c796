package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Search is one run of a solver.
type Search struct {
	*State
	Options *model.Options
	Pace    *Pace
	Team    *Team
	Edit    *Edit // for changes between rounds
	Chain   *Chain
	Rand    *rand.Rand
	// Phase names the step under way, for the progress line.
	Phase string
	// Evaluations counts candidates priced outside of an Edit.
	Evaluations int64

	untouched, best Kept
	curve           curve
}

// Kept is a plan put aside, with its figures.
type Kept struct {
	Plan      model.Plan
	Score     Score
	Imbalance float64
}

// Run repairs the snapshot, lets improve lower the cost, and finishes the best plan: the state that
// improve leaves, or one that it has offered to Remember.
func Run(ctx context.Context, p *model.Problem, options model.Options, improve func(*Search)) (*model.Solution, error) {
	began := time.Now()
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := options.Validate(p); err != nil {
		return nil, err
	}
	limits := constraints.NewLimits(p, options.Rules)
	returned, err := firstReturned(limits)
	if err != nil {
		return nil, err
	}
	st := NewState(limits, &options, returned)
	st.relax()
	s := &Search{
		State: st, Options: &options, Edit: NewEdit(st),
		Pace: newPace(ctx, began, p, &options), Rand: rand.New(rand.NewPCG(options.Seed, 0)),
	}
	s.Chain = &Chain{edit: s.Edit, st: st, rng: s.Rand}
	s.Team = newTeam(st, s.Rand, threads(&options))
	s.untouched = s.Keep()
	s.best = s.untouched
	s.curve.record(st)

	if resume := options.Resume; resume != nil {
		if _, err := constraints.Verify(p, options.Rules, &resume.Plan); err != nil {
			return nil, errors.Join(errors.New("the checkpoint's plan does not fit this problem"), err)
		}
		s.Load(&resume.Plan)
	} else {
		s.Phase = "repair"
		s.Repair()
	}
	s.Remember()
	if len(p.Shards) > 0 {
		improve(s)
	}
	return s.finish()
}

func threads(options *model.Options) int { return cmp.Or(options.Threads, runtime.GOMAXPROCS(0)) }

const (
	// workPerMachineAtEffort1 is the default work for a machine of about 12 shards and 2 resources.
	workPerMachineAtEffort1 = 5e6
	leastWork               = 2e8
	// finishPerShard is the time put aside for the last passes.
	finishPerShard = 700 * time.Nanosecond
)

func newPace(ctx context.Context, began time.Time, p *model.Problem, options *model.Options) *Pace {
	pace := &Pace{ctx: ctx, start: began}
	if options.Resume != nil {
		pace.ahead = min(max(0, options.Resume.Done), 1)
	}
	if options.TimeLimit > 0 {
		finish := min(options.TimeLimit/4, finishPerShard*time.Duration(len(p.Shards)))
		pace.limit = options.TimeLimit - finish
		cores := min(threads(options), runtime.GOMAXPROCS(0), blockCount(len(p.Machines)))
		pace.total = int64(min(1e18, pace.limit.Seconds()*workPerSecond*float64(cores)))
		return pace
	}
	// Fuller machines and more resources make a trade dearer, but also easier to find.
	bulk := math.Sqrt(float64(len(p.Shards)*len(p.Resources)) / float64(24*max(1, len(p.Machines))))
	work := workPerMachineAtEffort1 * float64(len(p.Machines)) * max(0.75, bulk)
	pace.total = int64(min(1e18, max(1, options.Effort*max(work, leastWork))))
	return pace
}

// Round runs one round of the team, and reports progress.
func (s *Search) Round(visit func(*Block)) {
	s.Pace.Spend(s.Team.Round(visit))
	s.Tick()
}

// Tick accounts for the work of s.Edit and reports progress. Call it between steps, often.
func (s *Search) Tick() {
	s.Pace.Spend(s.Edit.Work)
	s.Edit.Work = 0
	s.curve.record(s.State)
	if s.Options.Observe == nil {
		return
	}
	done := min(1, s.Pace.Done())
	progress := model.Progress{Phase: s.Phase, Done: done, Imbalance: s.best.Imbalance, Moves: s.best.Score.Moves}
	plan, score := func() model.Plan { return s.best.Plan }, s.Score()
	if score.Better(&s.best.Score) {
		progress.Imbalance, progress.Moves, plan = s.Imbalance(), score.Moves, s.Plan
	}
	if min(score.Severity.Stranded, s.best.Score.Severity.Stranded) == 0 {
		progress.Checkpoint = func() model.Checkpoint { return model.Checkpoint{Plan: plan(), Done: done} }
	}
	s.Options.Observe(progress)
}

// Keep copies the state.
func (s *Search) Keep() Kept {
	s.Edit.Work += workPerLoadedShard / 4 * int64(len(s.Problem.Shards))
	return Kept{Plan: s.Plan(), Score: s.Score(), Imbalance: s.Imbalance()}
}

// Restore goes back to a copy of the state.
func (s *Search) Restore(kept *Kept) {
	s.Edit.Work += workPerLoadedShard * int64(len(s.Problem.Shards)+4*len(s.Problem.Machines))
	s.Load(&kept.Plan)
}

// StartAfresh goes back to the snapshot, and repairs it anew.
func (s *Search) StartAfresh() {
	s.Restore(&s.untouched)
	s.Repair()
}

// Remember puts the state aside if it is the best so far, and reports whether it is.
func (s *Search) Remember() bool {
	score := s.Score()
	if !score.Better(&s.best.Score) {
		return false
	}
	s.best = s.Keep()
	return true
}

// Best returns the best plan put aside. The caller must not change it.
func (s *Search) Best() *Kept { return &s.best }

// boundSlack is the share of the lower bound by which rounding may hold a plan above it.
const boundSlack = 1e-7

// Optimal reports whether no plan can have a lower imbalance than the state has, or none that
// is worth a move.
func (s *Search) Optimal() bool {
	score := s.Score()
	if s.Broken() || score.Heat > Noise {
		return false
	}
	balance := score.Cost - s.ledger.price
	return balance <= Noise || balance <= s.enough() && s.Imbalance() <= s.enough()
}

func (s *Search) enough() float64 { return s.Options.LowerBound*(1+boundSlack) + Noise }
