// Package estimate gives a machine's cost in the form that an inner loop needs: in float32, and in one
// unit for all machines. An estimate only proposes; the exact rules of package state then decide.
package estimate

import (
	"github.com/sra/sra/internal/search/kernel"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Balance is a machine's position in one resource, in the units of its Axis.
type Balance struct {
	Deviation, Weight, Tolerance float32
	Square                       float32                   // the factor on the square of the excess
	Ramps                        [kernel.Ramps]kernel.Ramp // for the hottest machines, and above the safe level
}

// Vast is more than any amount of a snapshot.
const Vast = 1e15

// Weigh returns the balance of the kept machine m at the end of the plan. Its costs count emphasis times.
func (a *Axis) Weigh(st *state.State, m model.MachineID, emphasis float64) (b Balance) {
	r := a.Resource
	perUnit := st.Measure.PerUnit(m)[r] / a.Unit
	if perUnit == 0 {
		return b
	}
	emphasis *= st.Cost.Share(st.Problem.Machines[m].Pool, r)
	b.Deviation = float32(st.Measure.Deviation(m, r, st.EndLoad(m)[r]) / perUnit)
	b.Tolerance = float32(st.Cost.Tolerances[r] / perUnit)
	b.Weight = float32(st.Cost.Weights[r] * perUnit * emphasis)
	if st.Cost.Convex {
		b.Square = b.Weight * float32(st.Cost.Curvature(m, r)*perUnit)
		ramp := func(from, slope float64) kernel.Ramp {
			return kernel.Ramp{From: float32(min(from/perUnit, Vast)), Slope: float32(slope * perUnit * emphasis)}
		}
		peak := st.Peak(m, r)
		b.Ramps = [...]kernel.Ramp{ramp(peak.Threshold, peak.Slope), ramp(st.SafeDeviation(m, r), st.Cost.Overfill(r))}
	}
	return b
}

// Linear and Convex are the two parts of the cost of ending at a deviation. See kernel.Term. The first
// has the cost of the tolerance in it, which no trade changes.
func (b *Balance) Linear(deviation float32) float32 {
	return kernel.Distance(b.Weight, deviation, b.Tolerance)
}

// Convex is the other part.
func (b *Balance) Convex(deviation float32) float32 {
	return kernel.Square(b.Square, deviation-b.Tolerance) + b.Ramps[0].At(deviation) + b.Ramps[1].At(deviation)
}

// Beyond is Linear without the cost of the tolerance.
func (b *Balance) Beyond(deviation float32) float32 {
	return b.Linear(deviation) - float32(b.Weight*b.Tolerance)
}

// Cost is the whole cost of ending at a deviation, without that of the tolerance.
func (b *Balance) Cost(deviation float32) float32 { return b.Beyond(deviation) + b.Convex(deviation) }

// Reach returns the distance from the target at which Beyond has risen to a cost, which must be above 0.
func (b *Balance) Reach(cost float32) float32 { return b.Tolerance + cost/b.Weight }

// Least bounds the costs of two machines from below, without those of their tolerances: whatever flows,
// the sum of their deviations stays with the pair.
func Least(a, b *Balance) float32 {
	beyond := max(0, kernel.Abs(a.Deviation+b.Deviation)-a.Tolerance-b.Tolerance)
	least := float32(min(a.Weight, b.Weight) * beyond)
	if both := a.Square + b.Square; both > 0 && a.Deviation+b.Deviation > 0 {
		least += kernel.Square(a.Square*b.Square/both, beyond)
	}
	return least
}
