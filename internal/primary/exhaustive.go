package primary

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// All ways to assign the roles are tried if there are at most mostChoices, and if pricing the peaks
// of each comes to at most mostVisits visits to a machine.
const mostChoices, mostVisits = 100_000, 2_000_000

// tryEveryChoice makes the best choice of all, unless there are too many.
func (r *roles) tryEveryChoice() bool {
	open, choices := slices.Concat(r.on...), 1
	for _, s := range open {
		choices *= len(r.alternatives(s))
		if choices > min(mostChoices, mostVisits/len(r.on)) {
			return false
		}
	}
	chosen, best, least := slices.Clone(open), slices.Clone(open), math.Inf(1)
	overfull := func(s model.ShardID) bool { return !r.fits(r.at[s]) }
	var try func(i int, cost float64)
	try = func(i int, cost float64) {
		if i < len(open) {
			for _, chosen[i] = range r.alternatives(open[i]) {
				try(i+1, cost+r.promote(chosen[i]))
				r.promote(open[i])
			}
			return
		}
		if cost >= least || slices.ContainsFunc(chosen, overfull) {
			return
		}
		cost += r.limits.CostOfPeaks(r.cost, r.loads, r.kept)
		if cost < least {
			least = cost
			copy(best, chosen)
		}
	}
	try(0, 0)
	for _, s := range best {
		r.promote(s)
	}
	return true
}
