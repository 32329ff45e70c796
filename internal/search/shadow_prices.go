package search

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// A shadow price starts at firstPrice times what the mean shard can gain, and falls by priceFall of
	// itself each round until its budget is spent. So the budget goes to the best moves first.
	firstPrice, priceFall = 4, 0.12
	// Under a convex cost it starts hundreds of times higher. So it falls by farFall more while less than
	// farFromSpent of the budget is spent.
	farFall, farFromSpent = 0.25, 0.4
	// From then on its step grows while it keeps its direction, and shrinks when it turns. It stays
	// above leastStep of the largest step allowed.
	stepGrowth, stepDecay, leastStep = 1.2, 0.5, 0.05
	// relativeStep is the largest step under a convex cost, as a share of the price.
	relativeStep = 0.1
)

// ShadowPrices holds a price for each budget. It settles where the budget is just spent, so that the
// search keeps trading its weakest moves for better ones instead of stopping at the limit.
type ShadowPrices struct {
	FromZero bool // for a plan that has spent its budget well already

	prices     []shadowPrice // for each resource, then for the number of moves
	meanDemand []float64     // per resource, of a shard; above 0
	perUnit    []float64
}

type shadowPrice struct {
	rate, step float64 // in points per move of the mean shard
	reached    bool    // its budget has been spent
}

// Adjust steers the shadow prices, once a round, so that a share of each budget stays free for moves
// to come and go. With a share of 0 they aim at spending it all. Once its budget has been reached, a
// price changes by at most the given points.
func (sp *ShadowPrices) Adjust(st *state.State, free, most float64) {
	if !st.Budgeted() {
		return
	}
	if sp.prices == nil {
		sp.prices, sp.perUnit = make([]shadowPrice, len(st.Problem.Resources)+1), make([]float64, len(st.Problem.Resources))
		sp.meanDemand = slices.Repeat([]float64{state.Noise}, len(st.Problem.Resources))
		for i, amount := range st.Problem.Demand.Values {
			sp.meanDemand[i%len(st.Problem.Resources)] += float64(amount) / float64(len(st.Problem.Shards))
		}
		for i := range sp.prices {
			if sp.FromZero {
				sp.prices[i].reached = true
			} else if i < len(st.Limits.MaxMoved) && st.Limits.MaxMoved[i] != model.NoLimit || i == len(st.Limits.MaxMoved) && st.Limits.Rules.MaxMoves != model.Unlimited {
				sp.prices[i].rate = firstPrice * st.Measure.MeanSize() * st.Steepest()
			}
		}
	}
	full := 1 - max(free, 0.5/float64(max(1, st.Moves())))
	for i := range sp.prices {
		step := most
		if st.Cost.Convex { // the price may have to be many times the size of a shard
			step = max(most, relativeStep*sp.prices[i].rate)
		}
		if st.Cost.Convex && !sp.prices[i].reached && st.BudgetShare(i) < farFromSpent {
			sp.prices[i].rate *= 1 - farFall
		}
		sp.prices[i].adjust(st.BudgetShare(i) >= full, step)
	}
	for r := range sp.perUnit {
		sp.perUnit[r] = sp.prices[r].rate / sp.meanDemand[r]
	}
}

func (p *shadowPrice) adjust(spent bool, most float64) {
	p.reached = p.reached || spent
	if !p.reached {
		p.rate, p.step = p.rate*(1-priceFall), most
		return
	}
	size := math.Abs(p.step) * stepDecay
	if spent == (p.step > 0) {
		size = math.Abs(p.step) * stepGrowth
	}
	p.step = min(max(size, leastStep*most), most)
	if !spent {
		p.step = -p.step
	}
	p.rate = max(0, p.rate+p.step)
}

// Rate returns the sum of the shadow prices of a typical move.
func (sp *ShadowPrices) Rate() (sum float64) {
	for _, p := range sp.prices {
		sum += p.rate
	}
	return sum
}

// Penalty returns the shadow prices, with a further penalty per move.
func (sp *ShadowPrices) Penalty(perMove float64) state.Penalty {
	if sp.prices == nil {
		return state.Penalty{PerMove: perMove}
	}
	return state.Penalty{PerMove: perMove + sp.prices[len(sp.perUnit)].rate, PerUnit: sp.perUnit}
}
