package model

import "slices"

const (
	// hottestOneIn says which machines of a pool are its hottest: one in so many, and at least one.
	hottestOneIn = 200
	// peakWeight is the share of a point on every machine of a pool that a point on its hottest costs.
	// Capacity is bought, and people are paged, for the hottest machine.
	peakWeight = 0.5
	// peakSlack is the points past the tolerance from which a machine counts as hot. Closer to the
	// target, lowering the hottest machines means levelling nearly all.
	peakSlack = 1.5
)

// Peak is the cost of the hottest machines of one pool in one resource: their mean excess, times the
// size of the pool. It is split at a threshold, so that a change to one machine can be priced alone:
// the cost is Base, plus Slope for each point by which a machine is above Threshold. The sum is exact
// for the deviations that gave the threshold, and never too low for others.
type Peak struct {
	Threshold, Slope, Base float64
}

// Of returns what a machine with that deviation adds to Base.
func (p *Peak) Of(deviation float64) float64 { return float64(p.Slope * max(0, deviation-p.Threshold)) }

// Peak returns that part of the cost for resource r, given the deviations of a pool's kept machines.
// It reorders them.
func (c *Cost) Peak(r int, deviations []float64) Peak {
	machines := len(deviations)
	if !c.Convex || machines == 0 {
		return Peak{}
	}
	hottest, perPoint := (machines+hottestOneIn-1)/hottestOneIn, float64(peakWeight*c.Weights[r]*float64(machines))
	hottest = min(machines, hottest+int(c.MoreHottest*float64(machines)))
	hot := c.Tolerances[r] + peakSlack
	peak := Peak{Threshold: hot, Slope: perPoint / float64(hottest)}
	above := slices.DeleteFunc(deviations, func(deviation float64) bool { return deviation <= peak.Threshold })
	if len(above) > hottest {
		slices.Sort(above)
		peak.Threshold = above[len(above)-1-hottest]
	}
	peak.Base = float64(perPoint * (peak.Threshold - hot))
	return peak
}

// OfPeak returns the whole cost of a pool's hottest machines in resource r, given the deviations of all
// its kept machines. No deviation lowers it by rising.
func (c *Cost) OfPeak(pool PoolID, r int, deviations []float64) float64 {
	peak := c.Peak(r, slices.Clone(deviations))
	sum := peak.Base
	for _, deviation := range deviations {
		sum += peak.Of(deviation)
	}
	return float64(sum * c.Share(pool, r))
}
