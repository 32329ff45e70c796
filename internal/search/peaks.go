package search

import (
	"math"

	"github.com/sra/sra/model"
)

// peakStep is the least fall of a peak, in points, that is worth a move whatever its price.
const peakStep = 1 - Noise

// summit is the highest utilization of a resource in a pool, and the next below it.
type summit struct {
	machine     model.MachineID
	first, next float64
}

// summits returns, per resource, the summit of some machines in layer w.
func (st *State) summits(machines []model.MachineID, w int, counts func(model.MachineID) bool) []summit {
	summits := make([]summit, len(st.weights))
	for _, m := range machines {
		if !counts(m) {
			continue
		}
		for r, load := range st.layers[w].load.Row(int(m)) {
			top, level := &summits[r], st.Measure.Utilization(m, r, load)
			if level > top.first {
				*top = summit{m, level, top.first}
			} else {
				top.next = max(top.next, level)
			}
		}
	}
	return summits
}

// peakFell reports whether the plan lowers some resource's peak in some pool by a point.
func (s *Search) peakFell() bool {
	serving := func(m model.MachineID) bool { return s.Problem.Machines[m].Serving() }
	for pool, machines := range s.pools {
		before, after := s.summits(machines, 0, serving), s.summits(machines, s.Waves(), s.Kept)
		for r := range before {
			if s.worthLowering(model.PoolID(pool), r, before[r].first, after[r].first) {
				return true
			}
		}
	}
	return false
}

// worthLowering reports whether the fall of a peak counts. Within the tolerance it does not.
func (st *State) worthLowering(pool model.PoolID, r int, from, to float64) bool {
	floor := math.Inf(-1)
	if st.tolerances[r] > 0 {
		floor = st.Measure.Target(pool)[r] + st.tolerances[r]
	}
	return st.weights[r] > 0 && from-max(to, floor) >= peakStep
}

// lowerPeaks makes every move that lowers a peak and raises neither the imbalance nor another peak.
func (s *Search) lowerPeaks() (changed bool) {
	for pool, machines := range s.pools {
		for again := true; again; changed = changed || again {
			again = false
			summits := s.summits(machines, s.Waves(), s.Kept)
			for r := 0; r < len(summits) && !again; r++ {
				again = s.worthLowering(model.PoolID(pool), r, summits[r].first, summits[r].next) && s.lowerPeak(machines, summits, r)
			}
		}
	}
	return changed
}

// peakProbes bounds the moves looked at for one peak, in a cluster too large to try them all.
const peakProbes = 2_000_000

// lowerPeak makes the move off the summit of resource r that lowers it most.
func (s *Search) lowerPeak(machines []model.MachineID, summits []summit, r int) bool {
	top, e := summits[r], s.Edit
	var (
		best  model.Move
		wave  int
		level = top.first - peakStep + Noise
	)
	residents := s.Residents(top.machine, nil)
	stride := 1 + len(residents)*len(machines)/peakProbes
	for i, shard := range residents {
		for k := i % stride; k < len(machines); k += stride {
			m := machines[k]
			peak, harmless := s.peakAfter(shard, m, summits, r)
			if !harmless || peak >= level {
				continue
			}
			for w := 1; w <= s.Waves(); w++ {
				e.Direct(shard, w, m)
				safe := e.Judge() && e.Mends() >= 0 && !e.Hot()
				if e.Rollback(); safe {
					best, wave, level = model.Move{Shard: shard, To: m}, w, peak
					break
				}
			}
		}
	}
	if wave == 0 {
		return false
	}
	e.Direct(best.Shard, wave, best.To)
	return e.End(e.Judge())
}

// peakAfter returns the peak of resource r once a shard has gone from its summit to machine to, and
// whether that raises neither the imbalance nor another peak.
func (st *State) peakAfter(shard model.ShardID, to model.MachineID, summits []summit, r int) (peak float64, harmless bool) {
	from := summits[r].machine
	if to == from || !st.Kept(to) {
		return 0, false
	}
	e := st.Measure
	for k, amount := range st.Problem.Demand.Row(int(shard)) {
		giver, taker := st.EndLoad(from)[k], st.EndLoad(to)[k]
		level := e.Utilization(to, k, taker+amount)
		if st.weights[k] > 0 && level > summits[k].first+Noise {
			return 0, false
		}
		if k == r {
			peak = max(level, e.Utilization(from, k, giver-amount), summits[k].next)
		}
	}
	change, _ := st.shiftEffect(shard, from, to)
	return peak, change <= Noise
}

// Residents appends the shards that end on machine m to list.
func (st *State) Residents(m model.MachineID, list []model.ShardID) []model.ShardID {
	for _, v := range st.visitors[m] {
		if v.In(st.Waves()) {
			list = append(list, v.Shard)
		}
	}
	return list
}
