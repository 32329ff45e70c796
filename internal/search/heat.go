package search

import (
	"math/bits"

	"github.com/sra/sra/model"
)

// hotSpotMargin is how many points above the target a machine may be filled from emptier ones.
const hotSpotMargin = 10

// heat measures the guard against hot spots: a machine that gains a resource ends no higher in it
// than the margin above the target, or than the fullest machine that sends to it started.
// It grows faster than the load, so that heat which a repair cannot avoid is spread out. A machine's
// own start is allowed too: otherwise swapping all shards with another machine would lower the heat.
func (st *State) heat(m model.MachineID) float64 {
	heat, start := 0.0, st.layers[0].load
	for r, load := range st.EndLoad(m) {
		if load <= start.Row(int(m))[r] || st.weights[r] == 0 {
			continue
		}
		if above := st.Measure.Deviation(m, r, load) - hotSpotMargin; above > 0 {
			allowed := max(st.Measure.Utilization(m, r, start.Row(int(m))[r]), st.fullestSender(m, r, load))
			excess := max(0, min(above, st.Measure.Utilization(m, r, load)-allowed))
			heat += float64(excess * (1 + above + (above - excess))) // the rise in x + x² over the excess
		}
	}
	return heat
}

// fullestSender may stop at the first that started as high as load takes m.
func (st *State) fullestSender(m model.MachineID, r int, load int64) float64 {
	fullest, last, enough := 0.0, st.Waves(), st.Measure.Utilization(m, r, load)
	for _, v := range st.guests(m) {
		if fullest >= enough {
			break
		}
		elsewhere := ^v.Layers & (1<<last - 1)
		if !v.In(last) {
			continue
		}
		if from := st.At(bits.Len64(elsewhere)-1, v.Shard); from != model.Unassigned {
			fullest = max(fullest, st.Measure.Utilization(from, r, st.layers[0].load.Row(int(from))[r]))
		}
	}
	return fullest
}
