package advise

import (
	"context"
	"slices"
	"sort"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// Retirement says which machines a cluster can do without.
type Retirement struct {
	Retire []string         `json:"retire"`
	Pools  []PoolRetirement `json:"pools"`
	// Survives is false if the cluster does not survive the loss asked for even with all its machines.
	Survives    bool `json:"survives"`
	Interrupted bool `json:"interrupted"`

	Result string `json:"result"` // the folder of the plan

	Plan *planner.Result `json:"-"` // drains the machines
}

// PoolRetirement is the answer for one pool.
type PoolRetirement struct {
	Pool     string   `json:"pool,omitempty"`
	Machines int      `json:"machines"` // serving, before
	Retire   []string `json:"retire"`
	// AtMost is a number that no choice of machines exceeds: with more, the rest lack room in sum.
	AtMost int `json:"at_most"`
}

// shrinker holds the trials so far. The first retires nothing, and later ones are held to it.
type shrinker struct {
	Sizing
	limits   *constraints.Limits
	first    *planner.Result
	rebuilds bool // after the first trial, there is room for the copies of every loss
	retired  []model.MachineID
	answer   Retirement
}

// Shrink retires as many machines of each pool as it finds a plan for.
func Shrink(ctx context.Context, q Sizing) (*Retirement, error) {
	s := &shrinker{Sizing: q, answer: Retirement{Retire: []string{}, Survives: true, Result: q.Job.Out}}
	s.limits = constraints.NewLimits(q.Problem, s.prepare())
	s.Job.Accept = func(first *planner.Result) bool {
		s.first = first
		s.answer.Survives, s.rebuilds = s.assess(ctx, first.Replay)
		return true
	}
	var err error
	s.answer.Plan, err = s.solve(ctx, nil)
	if err != nil {
		return nil, err
	}
	for pool, name := range q.Problem.Pools {
		before, candidates := len(s.retired), newCandidates(s.limits, model.PoolID(pool))
		entry := PoolRetirement{Pool: name, Machines: candidates.machines, AtMost: candidates.atMost()}
		if s.answer.Survives && q.Job.Source.Plans(name) {
			if err := s.shrinkPool(ctx, name, candidates); err != nil {
				return nil, err
			}
		}
		entry.Retire = s.names(s.retired[before:])
		s.answer.Pools = append(s.answer.Pools, entry)
	}
	s.answer.Retire, s.answer.Interrupted = s.names(s.retired), ctx.Err() != nil
	return &s.answer, nil
}

// shrinkPool bisects for the longest start of the candidates' order that can go. It then gives up on
// machines like the first that could not, and goes on with the others.
func (s *shrinker) shrinkPool(ctx context.Context, pool string, candidates *candidates) error {
	const mostKinds = 64 // of machines to give up on, as each costs some passes over the cluster
	for kinds, trials := 0, s.Trials; kinds < mostKinds && trials > 0 && ctx.Err() == nil; kinds++ {
		order, base := candidates.order(), slices.Clip(s.retired)
		if len(order) == 0 {
			break
		}
		with := func(count int) []model.MachineID { return append(base, order[:count]...) }
		can, cannot := 0, 1+sort.Search(len(order), func(i int) bool { return s.lacksRoom(pool, with(i+1)) })
		// The solver often reaches what the sums allow, so that is tried first.
		for count := cannot - 1; count > can && trials > 0 && ctx.Err() == nil; count = (can + cannot) / 2 {
			trials--
			s.announce(pool, count)
			succeeded, err := s.try(ctx, with(count))
			if err != nil {
				return err
			}
			if succeeded {
				can = count
			} else {
				cannot = count
			}
		}
		candidates.retire(order[:can])
		if can < len(order) {
			candidates.keepLike(order[can])
		}
	}
	return nil
}

func (s *shrinker) names(machines []model.MachineID) []string {
	names := []string{}
	for _, m := range slices.Sorted(slices.Values(machines)) {
		names = append(names, s.Problem.Machines[m].ID)
	}
	return names
}
