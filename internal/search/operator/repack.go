package operator

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// repackMachines is the most machines that are listed for a shard, and repackProbes how many are looked at.
	repackMachines, repackProbes = 64, 1024
	// repackShards is the most arrivals of one machine that are bundled in a step.
	repackShards = 6
	// idleSteps is how many steps in a row, for each machine that is over, may find no trade. By then
	// its weight is so high that no arrival can leave it at all.
	idleSteps = 200
	// A resource that stays over its limit gains the factor weightGrowth, and all weights fade back to 1.
	weightGrowth, weightFade = 1.3, 0.99
)

// Repack finds room in a tight cluster, as a vector bin packing of the shards that move in one wave. It
// puts those that are left over on machines without room, and then trades arrivals until none is over
// its limit. Where no trade gains, the resources that are over count for more, as in guided local search.
type Repack struct {
	search *search.Search
	st     *state.State
	count  *model.OperatorCount
	stop   func() bool
	rng    *rand.Rand // its own, so that the outcome depends on neither the effort nor the borrowed machines

	machines map[model.ShardID][]model.MachineID // where each shard might fit
	weights  []float64                           // machine × resource
	over     []model.MachineID                   // and some that were
	sides    [2]arrivals
}

// NewRepack returns the operator for a plan of one wave. It calls stop, with an edit open, to know
// whether it must give up.
func NewRepack(s *search.Search, stop func() bool) *Repack {
	return &Repack{
		search: s, st: s.State, count: s.Counter("repack"), stop: stop, rng: rand.New(rand.NewPCG(s.Options.Seed, 1)),
		machines: map[model.ShardID][]model.MachineID{},
	}
}

// Place moves as many of the shards as it finds room for, and reports whether that lessened the violations.
func (rp *Repack) Place(shards []model.ShardID) bool {
	st, e := rp.st, rp.search.Edit
	rp.weights, rp.over = slices.Repeat([]float64{1}, st.Machines()*len(st.Problem.Resources)), nil
	for i := 0; i < len(shards) && !rp.stop(); i++ {
		rp.force(shards[i])
	}
	for idle := 0; len(rp.over) > 0 && idle < idleSteps*len(rp.over) && !rp.stop(); idle++ {
		i := rp.rng.IntN(len(rp.over))
		if m := rp.over[i]; rp.overload(m, nil) == 0 {
			rp.over = slices.Delete(rp.over, i, i+1)
		} else if rp.relieve(m) {
			idle = 0
		} else {
			rp.reweigh(m)
		}
	}
	for _, m := range rp.over {
		rp.evict(m)
	}
	return rp.count.Record(e.End(e.Evaluate() && e.Repairs() > 0))
}

// evict sends arrivals home, the largest first, until machine m is within its limits.
func (rp *Repack) evict(m model.MachineID) {
	size := rp.st.Measure.Size
	arrivals := slices.Clone(rp.st.Incoming(m))
	slices.SortFunc(arrivals, func(a, b state.Occupant) int {
		return cmp.Or(cmp.Compare(size(b.Shard), size(a.Shard)), int(a.Shard-b.Shard))
	})
	for i := 0; i < len(arrivals) && rp.overload(m, nil) > 0; i++ {
		rp.search.Edit.Direct(arrivals[i].Shard, 1, rp.st.At(0, arrivals[i].Shard))
	}
}

// machinesFor lists some of the machines that could take shard s if nothing else arrived there.
func (rp *Repack) machinesFor(s model.ShardID) []model.MachineID {
	list, known := rp.machines[s]
	if known {
		return list
	}
	st, pool := rp.st, rp.st.Candidates(s)
	start := 0
	if len(pool) > repackMachines {
		start = rp.rng.IntN(len(pool))
	}
	for i := 0; i < min(len(pool), repackProbes) && len(list) < repackMachines; i++ {
		m := pool[(start+i)%len(pool)]
		rp.search.Edit.Work += state.WorkPerProbe
		if rp.admits(s, m) && st.FitsAlone(s, m) {
			list = append(list, m)
		}
	}
	rp.machines[s] = list
	return list
}

func (rp *Repack) admits(s model.ShardID, m model.MachineID) bool {
	return rp.st.Kept(m) && m != rp.st.At(0, s) && !rp.search.Edit.Bars(1, s, m)
}

// force puts shard s where it adds the least overload.
func (rp *Repack) force(s model.ShardID) {
	e, from, demand := rp.search.Edit, rp.st.End(s), rp.st.Problem.Demand.Row(int(s))
	best, least := from, 0.0
	for _, m := range rp.machinesFor(s) {
		if added := rp.overload(m, demand) - rp.overload(m, nil); best == from || added < least {
			e.Direct(s, 1, m)
			if !e.Crowds(s) {
				best, least = m, added
			}
			e.Direct(s, 1, from)
		}
	}
	e.Direct(s, 1, best)
	if best != from {
		rp.watch(best)
	}
}

func (rp *Repack) watch(m model.MachineID) {
	if rp.overload(m, nil) > 0 && !slices.Contains(rp.over, m) {
		rp.over = append(rp.over, m)
	}
}

// overload returns the weighted points by which machine m is over its limits, with any further demand.
func (rp *Repack) overload(m model.MachineID, gains []int64) (sum float64) {
	units := rp.st.Measure.MeanPerUnit()
	for r, unit := range units {
		over := -rp.st.RoomIn(1, m, r)
		if gains != nil {
			over += gains[r]
		}
		if over > 0 {
			sum += float64(rp.weights[int(m)*len(units)+r] * unit * float64(over))
		}
	}
	return sum
}

func (rp *Repack) reweigh(m model.MachineID) {
	width := len(rp.st.Problem.Resources)
	for i, weight := range rp.weights {
		rp.weights[i] = 1 + float64((weight-1)*weightFade)
	}
	rp.search.Edit.Work += int64(len(rp.weights))
	for r := range width {
		if rp.st.RoomIn(1, m, r) < 0 {
			rp.weights[int(m)*width+r] = min(rp.weights[int(m)*width+r]*weightGrowth, 1e9)
		}
	}
}
