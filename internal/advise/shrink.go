package advise

import (
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// ResultFolder is where the plan of a Shrinking goes, within the folder of the advice.
const ResultFolder = "result"

// Shrinking asks which machines can be retired.
type Shrinking struct {
	Problem *model.Problem
	// Job solves that problem. Each trial drains more machines, and the result of each that succeeds
	// replaces the last, so an interrupt leaves the best so far.
	Job     planner.Job
	Survive string // a kind of loss that the smaller cluster must survive, or ""
	Trials  int    // the most solves for each pool
	// Starting, if set, is told of each trial.
	Starting func(pool string, machines int)
}

// Retirement answers a Shrinking.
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
	Shrinking
	limits   *constraints.Limits
	first    *constraints.Replay
	rebuilds bool // after the first trial, there is room for the copies of every loss
	retired  []model.MachineID
	answer   Retirement
}

// Shrink retires as many machines of each pool as it finds a plan for.
func Shrink(ctx context.Context, q Shrinking) (*Retirement, error) {
	s := &shrinker{Shrinking: q, answer: Retirement{Retire: []string{}, Survives: true, Result: q.Job.Out}}
	s.Job.Options.NoExchange = true // or a borrowed machine might stay in place of a retired one
	if q.Survive != "" && !q.Job.Options.Pure {
		s.Job.Options.Survive = q.Survive
	}
	s.fixMargin()
	s.Job.Accept = func(first *planner.Result) bool {
		s.first = first.Replay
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
		if s.answer.Survives {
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

// fixMargin makes today's margin a fill limit, of every resource that has a capacity and no limit of
// the user's. Left to itself the margin would rise as machines go, and CPU could fill to the brim.
func (s *shrinker) fixMargin() {
	p, options := s.Problem, &s.Job.Options
	today, fixed := constraints.NewLimits(p, options.Rules), map[string]float64{}
	for r, resource := range p.Resources {
		if !resource.BalanceOnly {
			fixed[resource.Name] = 100
			for m := range p.Machines {
				fixed[resource.Name] = min(fixed[resource.Name], today.Margin(model.MachineID(m), r))
			}
		}
	}
	maps.Copy(fixed, options.FillLimit)
	rules := options.Rules
	rules.FillLimit = maps.Clone(fixed)
	s.limits = constraints.NewLimits(p, rules)
	for i, own := range p.FillLimit.Values { // the snapshot's own limits need no other
		if name := p.Resources[i%len(p.Resources)].Name; own != model.NoLimit && options.FillLimit[name] == 0 {
			delete(fixed, name)
		}
	}
	options.FillLimit = fixed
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
			if s.Starting != nil {
				s.Starting(pool, count)
			}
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
