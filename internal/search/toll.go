package search

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

const (
	// A shadow price starts at firstToll mean shards, and falls by tollFall of itself each round until
	// its budget is spent. So the budget goes to the best moves first.
	firstToll, tollFall = 4, 0.12
	// From then on its step grows while it keeps its direction, and shrinks when it turns. It stays
	// above leastStep of the largest step allowed.
	stepGrowth, stepDecay, leastStep = 1.2, 0.5, 0.05
)

// Toll holds a shadow price for each budget. It settles where the budget is just spent, so that the
// search keeps trading its weakest moves for better ones instead of stopping at the limit.
type Toll struct {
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
func (t *Toll) Adjust(st *State, free, most float64) {
	if !st.Budgeted() {
		return
	}
	if t.prices == nil {
		t.prices, t.perUnit = make([]shadowPrice, len(st.weights)+1), make([]float64, len(st.weights))
		t.meanDemand = slices.Repeat([]float64{Noise}, len(st.weights))
		for i, amount := range st.Problem.Demand.Values {
			t.meanDemand[i%len(st.weights)] += float64(amount) / float64(len(st.Problem.Shards))
		}
		for i := range t.prices {
			if i < len(st.MaxMoved) && st.MaxMoved[i] != model.NoLimit || i == len(st.MaxMoved) && st.Rules.MaxMoves != model.Unlimited {
				t.prices[i].rate = firstToll * st.Measure.MeanSize()
			}
		}
	}
	full := 1 - max(free, 0.5/float64(max(1, st.ledger.moves)))
	for i := range t.prices {
		t.prices[i].adjust(st.budgetShare(i) >= full, most)
	}
	for r := range t.perUnit {
		t.perUnit[r] = t.prices[r].rate / t.meanDemand[r]
	}
}

func (p *shadowPrice) adjust(spent bool, most float64) {
	if p.reached = p.reached || spent; !p.reached {
		p.rate, p.step = p.rate*(1-tollFall), most
		return
	}
	size := math.Abs(p.step) * stepDecay
	if spent == (p.step > 0) {
		size = math.Abs(p.step) * stepGrowth
	}
	if p.step = min(max(size, leastStep*most), most); !spent {
		p.step = -p.step
	}
	p.rate = max(0, p.rate+p.step)
}

// Rate returns the sum of the shadow prices of a typical move.
func (t *Toll) Rate() (sum float64) {
	for _, p := range t.prices {
		sum += p.rate
	}
	return sum
}

// Tariff returns the shadow prices with a surcharge per move.
func (t *Toll) Tariff(surcharge float64) Tariff {
	if t.prices == nil {
		return Tariff{PerMove: surcharge}
	}
	return Tariff{PerMove: surcharge + t.prices[len(t.perUnit)].rate, PerUnit: t.perUnit}
}

// budgetShare returns the spent share of the budget on resource i, or past the last, on moves.
func (st *State) budgetShare(i int) float64 {
	if i < len(st.MaxMoved) {
		return float64(st.ledger.moved[i]) / float64(max(1, st.MaxMoved[i]))
	}
	if st.Rules.MaxMoves == model.Unlimited {
		return 0
	}
	return float64(st.ledger.moves) / float64(max(1, st.Rules.MaxMoves))
}

// Budgeted reports whether the plan has a budget.
func (st *State) Budgeted() bool {
	return st.Rules.MaxMoves != model.Unlimited || len(st.Rules.MaxMoved) > 0
}
