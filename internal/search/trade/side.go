package trade

import (
	"github.com/sra/sra/internal/search/estimate"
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

// balance is a machine's position in one resource, with its room in the wave of the round.
type balance struct {
	estimate.Balance
	room float32
}

// roomSlack widens the room, relative to the load, by more than float32 can err in a bundle's sum.
const roomSlack = 1e-6

// weigh works out a side's balances and its cost.
func (t *Trader) weigh(sd *side) {
	st, m := t.st, sd.machine
	sd.cost, sd.fresh = 0, true
	emphasis := 1.0
	if weights := t.settings.Penalty.Weights; weights != nil {
		emphasis += weights[m]
	}
	for k, a := range t.axes {
		load := st.EndLoad(m)[a.Resource]
		free := st.RoomIn(t.settings.Wave, m, a.Resource)
		if a.Transient && a.Resource == st.Cost.Network.Copied {
			free = min(free, st.ReceiveRoom(m))
		}
		room := float64(float64(free)*a.Unit) + float64(float64(load)*a.Unit*roomSlack)
		sd.balances[k] = balance{a.Weigh(st, m, emphasis), float32(min(room*(1+roomSlack), estimate.Vast))}
		balance := &sd.balances[k]
		sd.cost += balance.Linear(balance.Deviation)
		if st.Cost.Convex {
			sd.cost += balance.Convex(balance.Deviation)
		}
	}
}
