package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// A machine is cramped if less than crampedShare of shards like its own would fit its room.
	crampedShare = 0.25
	// Each departure must gain shedPenalty × the mean shard's size. A set that still leaves a cost above
	// shedResidue × that size is not worth the room that it takes elsewhere.
	shedPenalty, shedResidue = 0.01, 0.3
	// shedSubsets bounds the search of one machine.
	shedSubsets   = 4096
	workPerSubset = 8 // and resource
)

// Shed gives each cramped machine the best set of departures in the first wave. Little can arrive there, so
// that set decides how it ends. Trades would choose it a few shards at a time, and could not mend it later,
// once the shards have gone to different machines.
type Shed struct {
	search *search.Search
	st     *state.State
	count  *model.OperatorCount
}

// NewShed returns the operator for a search.
func NewShed(s *search.Search) *Shed { return &Shed{s, s.State, s.Counter("shed")} }

// Pass tries every cramped machine once, and reports which have shed. It heeds only their own cost: the
// machines that take the shards have room, and so the means to even out again.
func (sh *Shed) Pass() (shed []bool) {
	cramped, shed := make([]bool, sh.st.Machines()), make([]bool, sh.st.Machines())
	sh.search.Round(search.MaxBlock, func(block *search.Block) {
		for _, m := range block.Machines {
			cramped[m] = sh.cramped(m, block.Edit)
		}
		for _, m := range block.Machines {
			if cramped[m] && !sh.search.Pace.Late() {
				shed[m] = sh.place(m, bestDepartures(sh.st, m, block.Edit), block, cramped)
			}
		}
	})
	for m := range shed {
		if cramped[m] {
			sh.count.Record(shed[m])
		}
	}
	return shed
}

func (sh *Shed) cramped(m model.MachineID, e *state.Edit) bool {
	st, fitting := sh.st, 0
	for _, o := range st.Occupants(m) {
		e.Work += state.WorkPerProbe
		if st.HasRoom(1, o.Shard, m) {
			fitting++
		}
	}
	return float64(fitting) < crampedShare*float64(len(st.Occupants(m)))
}

// place sends each shard to the machine of the block that it suits best, or else changes nothing.
func (sh *Shed) place(from model.MachineID, shards []model.ShardID, block *search.Block, cramped []bool) bool {
	st, e := sh.st, block.Edit
	for _, s := range shards {
		to, least := from, math.Inf(1)
		for _, m := range block.Machines {
			e.Work += 2 * state.WorkPerProbe
			if cramped[m] || !st.HasRoom(1, s, m) {
				continue
			}
			if cost := st.CostOfHolding(m, s, 1); cost < least && !e.Bars(1, s, m) {
				to, least = m, cost
			}
		}
		if to == from {
			return e.End(false)
		}
		e.Route(s, 1, to)
	}
	return e.End(len(shards) > 0 && e.Evaluate() && e.Repairs() >= 0)
}

// departures is a branch and bound over the subsets of one machine's shards.
type departures struct {
	st      *state.State
	machine model.MachineID
	shards  []model.ShardID // that may leave, the largest first
	penalty float64

	load         model.Matrix // one row: without the chosen
	chosen, best []model.ShardID
	least        float64 // the cost of best
	subsets      int
}

// bestDepartures returns the shards without which machine m costs least, or none if it still costs much.
func bestDepartures(st *state.State, m model.MachineID, e *state.Edit) []model.ShardID {
	d := departures{st: st, machine: m, penalty: shedPenalty * st.Measure.MeanSize(), least: math.Inf(1)}
	d.load = model.Matrix{Width: len(st.Problem.Resources), Values: slices.Clone(st.EndLoad(m))}
	for _, o := range st.Occupants(m) {
		if o.Stays(0, st.Waves()) && !st.Problem.Shards[o.Shard].Pinned {
			d.shards = append(d.shards, o.Shard)
		}
	}
	slices.SortStableFunc(d.shards, func(a, b model.ShardID) int { return cmp.Compare(st.Measure.Size(b), st.Measure.Size(a)) })
	d.branch(0)
	e.Work += int64(d.subsets*d.load.Width) * workPerSubset
	if d.least > shedResidue*st.Measure.MeanSize() {
		return nil
	}
	return d.best
}

// branch prices the chosen shards, and tries adding each of those from the given place on.
func (d *departures) branch(from int) {
	d.subsets++
	bound := float64(d.penalty * float64(len(d.chosen))) // what no further departure can lower
	cost := bound
	for r, load := range d.load.Values {
		deviation := d.st.Measure.Deviation(d.machine, r, load)
		term := d.st.Cost.OfDeviation(d.machine, r, deviation)
		cost += term
		if deviation < 0 {
			bound += term
		}
	}
	if cost < d.least {
		d.least, d.best = cost, append(d.best[:0], d.chosen...)
	}
	for i := from; i < len(d.shards) && bound+d.penalty < d.least && d.subsets < shedSubsets; i++ {
		d.chosen = append(d.chosen, d.shards[i])
		demand := d.st.Problem.Demand.Row(int(d.shards[i]))
		d.load.Subtract(0, demand)
		d.branch(i + 1)
		d.load.Add(0, demand)
		d.chosen = d.chosen[:len(d.chosen)-1]
	}
}
