package trade

import "github.com/sra/sra/model"

// refund writes the columns that hold for a trade with the machine that some offers have come from:
// going back earns their price, and takes no transient room.
func (t *Trader) refund(tb *table, partner model.MachineID) {
	prices := tb.columns[pairPriceColumn*t.layout.stride:][:tb.size]
	copy(prices, tb.columns[priceColumn:])
	for k, a := range t.axes {
		if a.Transient {
			copy(tb.columns[t.layout.takes[k]:][:tb.size], tb.columns[t.layout.sum[k]:])
		}
	}
	for i, o := range tb.offers {
		if o.origin != partner {
			continue
		}
		deduct(prices, tb.members, i, o.price)
		for k, a := range t.axes {
			if a.Transient {
				demand := float64(t.st.Problem.Demand.Row(int(o.shard))[a.Resource]) * a.Unit
				deduct(tb.columns[t.layout.takes[k]:][:tb.size], tb.members, i, float32(demand))
			}
		}
		t.block.Edit.Work += int64(2*tb.size) * workPerCell
	}
}

func deduct(column []float32, members []uint64, offer int, amount float32) {
	amounts := [2]float32{0, amount}
	for i := range column {
		column[i] -= amounts[members[i]>>offer&1]
	}
}
