package advise

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// Growth says how many machines a cluster needs for more demand.
type Growth struct {
	Percent float64      `json:"grow_percent"`
	Add     int          `json:"add"`
	Pools   []PoolGrowth `json:"pools"`
	// Enough is false if, in some pool, no number of machines that was tried would do.
	Enough      bool `json:"enough"`
	Interrupted bool `json:"interrupted"`
	// Settled says that no further trial could change the answer.
	Settled bool `json:"settled"`

	Result string `json:"result"` // the folder of the plan

	Plan *planner.Result `json:"-"` // for the larger demand, with the machines added
}

// PoolGrowth is the answer for one pool.
type PoolGrowth struct {
	Pool     string         `json:"pool,omitempty"`
	Machines int            `json:"machines"` // serving, before
	Add      int            `json:"add"`
	Like     string         `json:"like"`  // a machine of the kind to add
	Zones    map[string]int `json:"zones"` // how many of them go to each
	// AtLeast is a number that no placement gets below: with fewer, the machines lack room in sum.
	AtLeast int  `json:"at_least"`
	Enough  bool `json:"enough"`
	// Shortage is what is wrong with one machine fewer or, if these are not enough, with the most that were tried.
	Shortage *Shortage `json:"shortage,omitempty"`
}

// Grow finds the fewest machines with which every pool holds that many percent more demand. A pool's trials start
// at the number that the sums ask for, go up in doubling steps, and then bisect. One solve tries a number for every pool.
func Grow(ctx context.Context, q Sizing, percent float64) (*Growth, error) {
	g := &grower{Sizing: q, given: q.Job.Options.Rules}
	g.strict = g.prepare()
	g.strict.CeilingBinds = func(string, string) bool { return true } // more machines will bring it within reach
	g.Job.Source.Grow = percent
	grown, err := datasets.Read(g.Job.Source)
	if err != nil {
		return nil, err
	}
	strict, given := constraints.NewLimits(grown.Problem, g.strict), constraints.NewLimits(grown.Problem, g.given)
	for pool, name := range grown.Problem.Pools {
		if room := newPoolRoom(strict, given, model.PoolID(pool), q.Survive); room != nil && q.Job.Source.Plans(name) {
			g.pools = append(g.pools, newPoolSearch(room))
		}
	}
	for trial := 1; trial < q.Trials && ctx.Err() == nil && slices.ContainsFunc(g.pools, (*poolSearch).open); trial++ {
		if err := g.try(ctx, (*poolSearch).next, false); err != nil {
			return nil, err
		}
	}
	outdated := slices.ContainsFunc(g.pools, func(s *poolSearch) bool { return s.written != s.best() })
	if g.plan == nil || outdated && ctx.Err() == nil {
		if err := g.try(ctx, (*poolSearch).best, g.plan == nil); err != nil {
			return nil, err
		}
	}
	return g.answer(percent, ctx.Err() != nil), nil
}

type grower struct {
	Sizing
	// The plan must end within the strict rules. Lost copies are rebuilt under those given, as sra whatif does.
	strict, given model.Rules
	pools         []*poolSearch
	plan          *planner.Result // the one that is written
}

// try solves with some number of machines for each pool. It writes the result if all have enough, or if told to anyway.
func (g *grower) try(ctx context.Context, number func(*poolSearch) int, anyway bool) error {
	job, counts, total := g.Job, make([]int, len(g.pools)), 0
	job.Source.Add = slices.Clone(job.Source.Add)
	for i, s := range g.pools {
		counts[i] = number(s)
		job.Source.Add, total = append(job.Source.Add, s.additions(counts[i])...), total+counts[i]
	}
	g.announce("", total)
	job.Accept = func(tried *planner.Result) bool {
		enough := make([]bool, len(g.pools))
		for i, s := range g.pools {
			shortage := g.shortageAfter(ctx, tried, s.pool)
			enough[i] = shortage == nil
			if ctx.Err() == nil { // an interrupted search proves nothing
				s.record(counts[i], shortage)
			}
		}
		if !anyway && slices.Contains(enough, false) {
			return false
		}
		for i, s := range g.pools {
			s.written, s.writtenEnough = counts[i], enough[i]
		}
		g.plan = tried
		return true
	}
	_, err := job.Run(ctx)
	return err
}

func (g *grower) answer(percent float64, interrupted bool) *Growth {
	growth := &Growth{Percent: percent, Enough: true, Interrupted: interrupted, Result: g.Job.Out, Plan: g.plan}
	growth.Settled = !slices.ContainsFunc(g.pools, (*poolSearch).open)
	for _, s := range g.pools {
		p := s.strict.Problem
		pool := PoolGrowth{
			Pool: p.Pools[s.pool], Machines: s.serving, Add: s.written, Like: p.Machines[s.pattern].ID, Zones: map[string]int{},
			AtLeast: s.atLeast, Enough: s.writtenEnough, Shortage: s.shortage,
		}
		for _, addition := range s.additions(s.written) {
			pool.Zones[addition.Zone] += addition.Count
		}
		growth.Pools, growth.Add, growth.Enough = append(growth.Pools, pool), growth.Add+pool.Add, growth.Enough && pool.Enough
	}
	return growth
}

// poolSearch closes in on the number of machines that one pool needs.
type poolSearch struct {
	*poolRoom
	atLeast  int
	tooFew   int       // the most that are known not to do
	enough   int       // the fewest that are known to do, or unknown
	shortage *Shortage // with tooFew

	written       int // in the result on disk
	writtenEnough bool
}

const unknown = -1

func newPoolSearch(room *poolRoom) *poolSearch {
	s := &poolSearch{poolRoom: room, enough: unknown}
	s.atLeast, s.shortage = room.fewest()
	s.tooFew = s.atLeast - 1
	return s
}

// open reports whether another trial could change the answer. Once twice the machines have not helped,
// something else is in the way, such as a shard that is too large for any.
func (s *poolSearch) open() bool {
	const fewestTried = 4
	if s.enough == unknown {
		return s.tooFew < s.atLeast+max(fewestTried, s.serving+s.atLeast)
	}
	return s.enough > s.tooFew+1
}

func (s *poolSearch) next() int {
	switch {
	case !s.open():
		return s.best()
	case s.enough == unknown:
		return s.tooFew + max(1, s.tooFew+1-s.atLeast)
	}
	return (s.tooFew + s.enough) / 2
}

func (s *poolSearch) best() int { return max(s.atLeast, s.enough) }

func (s *poolSearch) record(count int, shortage *Shortage) {
	switch {
	case shortage == nil:
		s.enough, s.tooFew = count, min(s.tooFew, count-1)
	case count > s.tooFew:
		s.tooFew, s.shortage, shortage.Added = count, shortage, count
		if s.enough <= count { // another pool's moves have changed this one's
			s.enough = unknown
		}
	}
}
