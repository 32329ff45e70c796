package schedule

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// RaisePeaks raises the load of each machine in peaks to the highest that any order which respects the
// needs reaches. A move need not wait for its wave, so that can be above the peak of the waves.
func (g *Graph) RaisePeaks(limits *constraints.Limits, plan *model.Plan, peaks model.Matrix) {
	ancestors := &ancestry{needs: g.Needs, seen: make([]int, len(g.Moves))}
	newRows(plan).loadLedgers(limits, func(l *ledger) {
		peak, highest := &peaks.Row(int(l.place))[l.subject], l.held
		for _, arrival := range l.arrivals {
			highest += arrival.amount
		}
		if highest > *peak && len(l.departures) > 0 {
			highest = l.held + newSupply(l, ancestors).unmet()
		}
		*peak = max(*peak, highest)
	})
}

// unmet returns the room that the arrivals cannot get from the departures that they wait for. By the
// max-flow min-cut theorem, some order raises the load by that much, and none by more.
func (s *supply) unmet() (sum int64) {
	s.deep = true
	for a, arrival := range s.arrivals {
		sum += s.provide(a, arrival.amount)
	}
	return sum
}
