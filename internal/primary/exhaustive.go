package primary

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// mostChoices is the most ways to assign the roles that are all tried.
const mostChoices = 100_000

// tryEveryChoice makes the best choice of all, unless there are too many.
func (r *roles) tryEveryChoice() bool {
	open, choices := slices.Concat(r.on...), 1
	for _, s := range open {
		choices *= len(r.alternatives(s))
		if choices > mostChoices {
			return false
		}
	}
	chosen, best, least := slices.Clone(open), slices.Clone(open), math.Inf(1)
	overfull := func(s model.ShardID) bool {
		for resource, load := range r.loads.Row(int(r.at[s])) {
			if load > r.most.Row(int(r.at[s]))[resource] {
				return true
			}
		}
		return false
	}
	var try func(i int, cost float64)
	try = func(i int, cost float64) {
		if i == len(open) {
			if cost < least && !slices.ContainsFunc(chosen, overfull) {
				least = cost
				copy(best, chosen)
			}
			return
		}
		for _, s := range r.alternatives(open[i]) {
			chosen[i] = s
			if s == open[i] {
				try(i+1, cost)
				continue
			}
			giving, _ := r.change(r.at[open[i]], model.NoShard, open[i])
			taking, _ := r.change(r.at[s], s, model.NoShard)
			r.promote(s)
			try(i+1, cost+giving+taking+r.price)
			r.promote(open[i])
		}
	}
	try(0, 0)
	for _, s := range best {
		r.promote(s)
	}
	return true
}
