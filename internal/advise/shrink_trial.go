package advise

import (
	"context"
	"slices"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// lacksRoom reports whether a pool is proven too small without some machines, which takes no solve.
func (s *shrinker) lacksRoom(pool string, retired []model.MachineID) bool {
	smaller := *s.Problem
	smaller.Machines = slices.Clone(smaller.Machines)
	for _, m := range retired {
		smaller.Machines[m].State = model.Drain
	}
	return slices.ContainsFunc(diagnose.Snapshot(&smaller, s.Job.Options).SpaceShortfalls(), func(short diagnose.Shortfall) bool { return short.Pool == pool })
}

func (s *shrinker) try(ctx context.Context, retired []model.MachineID) (succeeded bool, err error) {
	s.Job.Accept = func(tried *planner.Result) bool {
		succeeded = s.withinLimits(tried, retired)
		if succeeded {
			survives, rebuilds := s.assess(ctx, tried.Replay)
			succeeded = survives && (rebuilds || !s.rebuilds)
		}
		return succeeded
	}
	plan, err := s.solve(ctx, retired)
	if succeeded && err == nil {
		s.answer.Plan, s.retired = plan, retired
	}
	return succeeded, err
}

func (s *shrinker) solve(ctx context.Context, retired []model.MachineID) (*planner.Result, error) {
	job := s.Job
	job.Source.Drain = slices.Concat(job.Source.Drain, s.names(retired))
	return job.Run(ctx)
}

// withinLimits reports whether a plan empties the machines, and leaves no more violations than the
// first trial and no other machine above a limit. Count ranges were made for more machines, and give way.
func (s *shrinker) withinLimits(tried *planner.Result, retired []model.MachineID) bool {
	replay, first := tried.Replay, highestLoads(s.first)
	for rank := range model.RankCount {
		if !bench.AtMost(replay.SeverityAfter[rank], s.first.Replay.SeverityAfter[rank]) {
			return false
		}
	}
	for i, load := range highestLoads(tried).Values {
		if load > max(s.limits.Arrival.Values[i], first.Values[i]) {
			return false
		}
	}
	holds := make([]bool, len(s.Problem.Machines))
	for _, m := range replay.Placement {
		if m != model.Unassigned {
			holds[m] = true
		}
	}
	return !slices.ContainsFunc(retired, func(m model.MachineID) bool { return holds[m] })
}

// assess reports whether what a plan leaves survives the losses asked for, and has room to rebuild.
func (s *shrinker) assess(ctx context.Context, replay *constraints.Replay) (survives, rebuilds bool) {
	if s.Survive == "" {
		return true, true
	}
	outcomes, _ := failure.Assess(context.WithoutCancel(ctx), replay.Ending, replay.Placement, failure.Each(replay.Ending, s.Survive), true)
	worst := failure.WorstOf(outcomes)
	return worst.Survives, worst.Unplaced == 0
}
