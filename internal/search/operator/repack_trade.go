package operator

import (
	"math/bits"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// arrivals lists the bundles of up to two shards among some that arrive on a machine.
type arrivals struct {
	machine model.MachineID
	shards  []model.ShardID
	bundles []uint8   // sets of shards; the empty one first
	demands []float64 // bundle × resource, in points
	room    []float64 // per resource, in points
	weights []float64 // per resource
}

// relieve makes the best trade between machine m and the first other with which one lessens the overload.
func (rp *Repack) relieve(m model.MachineID) bool {
	a, b := &rp.sides[0], &rp.sides[1]
	rp.list(a, m, model.Unassigned)
	if len(a.shards) == 0 {
		return false
	}
	others := rp.machinesFor(a.shards[rp.rng.IntN(len(a.shards))])
	start := rp.rng.IntN(max(1, len(others)))
	for i := range others {
		if other := others[(start+i)%len(others)]; other != m {
			rp.list(a, m, other)
			rp.list(b, other, m)
			if rp.trade(a, b) {
				rp.watch(other)
				return true
			}
		}
	}
	return false
}

// list fills side with the arrivals of machine m that may go to the other instead, if one is given.
func (rp *Repack) list(side *arrivals, m, other model.MachineID) {
	st, units := rp.st, rp.st.Measure.MeanPerUnit()
	side.machine, side.shards, side.room = m, side.shards[:0], side.room[:0]
	incoming := st.Incoming(m)
	start := rp.rng.IntN(max(1, len(incoming)))
	for i := 0; i < len(incoming) && len(side.shards) < repackShards; i++ {
		if s := incoming[(start+i)%len(incoming)].Shard; other == model.Unassigned || rp.admits(s, other) {
			side.shards = append(side.shards, s)
		}
	}
	for r, unit := range units {
		side.room = append(side.room, float64(st.RoomIn(1, m, r))*unit)
	}
	side.weights = rp.weights[int(m)*len(units):][:len(units)]
	side.bundles, side.demands = append(side.bundles[:0], 0), append(side.demands[:0], make([]float64, len(units))...)
	for i, one := range side.shards {
		for j, two := range side.shards[:i+1] {
			side.bundles = append(side.bundles, 1<<i|1<<j)
			for r, amount := range st.Problem.Demand.Row(int(one)) {
				if i != j {
					amount += st.Problem.Demand.Row(int(two))[r]
				}
				side.demands = append(side.demands, float64(amount)*units[r])
			}
		}
	}
	rp.search.Edit.Work += state.WorkPerMachine + 4*int64(len(side.demands))
}

// trade swaps the two bundles that lessen the weighted overload most, if any do and no rule forbids it.
func (rp *Repack) trade(a, b *arrivals) bool {
	width := len(a.room)
	var bestA, bestB int
	least := tradedOverload(a, b, 0, 0) * (1 - state.Noise)
	for i := 1; i < len(a.bundles); i++ {
		for j := range b.bundles {
			if overload := tradedOverload(a, b, i*width, j*width); overload < least {
				bestA, bestB, least = i, j, overload
			}
		}
	}
	rp.search.Edit.Work += 4 * int64(len(a.demands)*len(b.bundles))
	if bestA == 0 {
		return false
	}
	rp.send(a, bestA, b.machine)
	rp.send(b, bestB, a.machine)
	if !rp.crowds(a, bestA) && !rp.crowds(b, bestB) {
		return true
	}
	rp.send(a, bestA, a.machine)
	rp.send(b, bestB, b.machine)
	return false
}

// tradedOverload is that of two machines once they have swapped the bundles whose demands start at i and j.
func tradedOverload(a, b *arrivals, i, j int) (sum float64) {
	for r, room := range a.room {
		flow := a.demands[i+r] - b.demands[j+r]
		if over := -flow - room; over > 0 {
			sum += float64(a.weights[r] * over)
		}
		if over := flow - b.room[r]; over > 0 {
			sum += float64(b.weights[r] * over)
		}
	}
	return sum
}

func (rp *Repack) send(side *arrivals, bundle int, to model.MachineID) {
	for set := side.bundles[bundle]; set != 0; set &= set - 1 {
		rp.search.Edit.Direct(side.shards[bits.TrailingZeros8(set)], 1, to)
	}
}

func (rp *Repack) crowds(side *arrivals, bundle int) bool {
	for set := side.bundles[bundle]; set != 0; set &= set - 1 {
		if rp.search.Edit.Crowds(side.shards[bits.TrailingZeros8(set)]) {
			return true
		}
	}
	return false
}
