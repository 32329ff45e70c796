package search

import (
	"math"

	"github.com/sra/sra/model"
)

const (
	levelPasses = 4
	levelProbes = 8 // machines tried for each moved shard in a pass
	// levelAbove is how many points above the target a machine must be to be relieved.
	levelAbove = 1
)

// level sends moving shards to emptier machines where that costs nothing. The imbalance is the same
// however a surplus is spread over machines that are all above the target, but their peak is not.
func (s *Search) level() {
	e := s.Edit
	relieve := func(shard model.ShardID, w int) bool {
		from := s.End(shard)
		if s.At(w, shard) != from || !s.isHigh(from) {
			return false
		}
		hosts := s.hosts(shard)
		for range levelProbes {
			to := hosts[s.Rand.IntN(len(hosts))]
			if imbalance, spread := s.shiftEffect(shard, from, to); to != from && s.Kept(to) && imbalance <= Noise && spread < -Noise {
				if e.Route(shard, w, to); e.lossless() {
					return true
				}
			}
		}
		return false
	}
	for range levelPasses {
		if !s.eachMove(1, relieve) {
			return
		}
	}
}

func (st *State) isHigh(m model.MachineID) bool {
	for r, load := range st.EndLoad(m) {
		if st.weights[r] > 0 && st.Measure.Deviation(m, r, load) > levelAbove {
			return true
		}
	}
	return false
}

// shiftEffect returns how the imbalance, and the weighted sum of squared deviations, change if a
// shard ends on another machine.
func (st *State) shiftEffect(shard model.ShardID, from, to model.MachineID) (imbalance, spread float64) {
	for r, amount := range st.Problem.Demand.Row(int(shard)) {
		for _, end := range [...]struct {
			m    model.MachineID
			gain int64
		}{{from, -amount}, {to, amount}} {
			load := st.EndLoad(end.m)[r]
			before, after := st.Measure.Deviation(end.m, r, load), st.Measure.Deviation(end.m, r, load+end.gain)
			imbalance += float64(st.weights[r] * (math.Abs(after) - math.Abs(before)))
			spread += float64(st.weights[r] * (after + before) * (after - before))
		}
	}
	return imbalance, spread
}
