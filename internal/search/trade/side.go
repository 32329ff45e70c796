package trade

import (
	"github.com/sra/sra/internal/search/kernel"
	"github.com/sra/sra/model"
)

// side is what one machine brings to a trade.
type side struct {
	machine  model.MachineID
	fresh    bool // it has not traded since the rest was worked out
	offers   []offer
	origins  uint64 // bit i: some offer has come from the machine of table i
	balances []balance
	cost     float32 // as the kernel counts it
}

// balance is a machine's position in one resource, in the kernel's units.
type balance struct {
	deviation, weight, tolerance float32
	square                       float32                   // the factor on the square of the excess
	ramps                        [kernel.Ramps]kernel.Ramp // for the hottest machines, and above the safe level
	room                         float32
}

// linear and convex are the two parts of the cost of ending at a deviation. See kernel.Term.
func (b *balance) linear(deviation float32) float32 {
	return kernel.Distance(b.weight, deviation, b.tolerance)
}

func (b *balance) convex(deviation float32) float32 {
	return kernel.Square(b.square, deviation-b.tolerance) + b.ramps[0].At(deviation) + b.ramps[1].At(deviation)
}

// roomSlack widens the room, relative to the load, by more than float32 can err in a bundle's sum.
const roomSlack = 1e-6

// vast is more room than any bundle needs.
const vast = 1e15

// weigh works out a side's balances and its cost.
func (t *Trader) weigh(sd *side) {
	st, m := t.st, sd.machine
	sd.cost, sd.fresh = 0, true
	emphasis := 1.0
	if weights := t.settings.Penalty.Weights; weights != nil {
		emphasis += weights[m]
	}
	for k, a := range t.axes {
		emphasis := emphasis * st.Cost.Share(st.Problem.Machines[m].Pool, a.resource)
		load, perUnit := st.EndLoad(m)[a.resource], st.Measure.PerUnit(m)[a.resource]/a.unit
		free := st.RoomIn(t.settings.Wave, m, a.resource)
		if a.transient && a.resource == st.Cost.Network.Copied {
			free = min(free, st.ReceiveRoom(m))
		}
		room := float64(float64(free)*a.unit) + float64(float64(load)*a.unit*roomSlack)
		sd.balances[k] = balance{room: float32(min(room*(1+roomSlack), vast))}
		balance := &sd.balances[k]
		if perUnit > 0 {
			balance.deviation = float32(st.Measure.Deviation(m, a.resource, load) / perUnit)
			balance.tolerance = float32(st.Cost.Tolerances[a.resource] / perUnit)
			balance.weight = float32(st.Cost.Weights[a.resource] * perUnit * emphasis)
		}
		if perUnit > 0 && st.Cost.Convex {
			balance.square = balance.weight * float32(st.Cost.Curvature(m, a.resource)*perUnit)
			ramp := func(from, slope float64) kernel.Ramp {
				return kernel.Ramp{From: float32(min(from/perUnit, vast)), Slope: float32(slope * perUnit * emphasis)}
			}
			peak := st.Peak(m, a.resource)
			balance.ramps = [...]kernel.Ramp{ramp(peak.Threshold, peak.Slope), ramp(st.SafeDeviation(m, a.resource), st.Cost.Overfill(a.resource))}
		}
		sd.cost += balance.linear(balance.deviation)
		if st.Cost.Convex {
			sd.cost += balance.convex(balance.deviation)
		}
	}
}
