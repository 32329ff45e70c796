package search

import (
	"math"

	"github.com/sra/sra/model"
)

// Tariff is a surcharge on moves that steers a search without being part of the score.
type Tariff struct {
	PerMove float64
	PerUnit []float64 // per resource, or nil
	// Stress, if not nil, is a surcharge on the cost of each machine, as a share of that cost.
	Stress []float64
}

// On returns the surcharge on a number of moves that carry moved.
func (t *Tariff) On(moves int, moved []int64) float64 {
	charge := float64(t.PerMove * float64(moves))
	for r, rate := range t.PerUnit {
		charge += float64(rate * float64(moved[r]))
	}
	return charge
}

const (
	// A shadow price's step grows while it keeps its direction, and shrinks when it turns. It stays
	// between two shares of the mean shard's size.
	stepGrowth, stepDecay = 1.2, 0.5
	leastStep, mostStep   = 0.0005, 0.2
)

// Toll holds a shadow price for each budget. It settles where the budget is just spent, so that the
// search keeps trading its weakest moves for better ones instead of stopping at the limit.
type Toll struct {
	rates, steps []float64 // per move: for each resource, then for the number of moves
	perUnit      []float64
}

// Adjust steers the shadow prices, once a round, so that a share of each budget stays free for moves
// to come and go. With a share of 0 they aim at spending it all.
func (t *Toll) Adjust(st *State, free float64) {
	if t.rates == nil {
		budgets := len(st.weights) + 1
		t.rates, t.steps, t.perUnit = make([]float64, budgets), make([]float64, budgets), make([]float64, budgets-1)
	}
	size, halfAMove := st.Measure.MeanSize(), 0.5/float64(max(1, st.ledger.moves))
	for i, step := range t.steps {
		direction := -1.0
		if st.budgetShare(i) >= 1-max(free, halfAMove) {
			direction = 1
		}
		switch {
		case t.rates[i] == 0:
			step = mostStep * size / 4
		case step*direction > 0:
			step *= stepGrowth
		default:
			step *= stepDecay
		}
		t.steps[i] = direction * min(max(math.Abs(step), leastStep*size), mostStep*size)
		t.rates[i] = max(0, t.rates[i]+t.steps[i])
	}
	for r := range t.perUnit {
		t.perUnit[r] = t.rates[r] * float64(max(1, st.ledger.moves)) / float64(max(1, st.ledger.moved[r]))
	}
}

// Tariff returns the shadow prices with a surcharge per move.
func (t *Toll) Tariff(surcharge float64) Tariff {
	if t.rates == nil {
		return Tariff{PerMove: surcharge}
	}
	return Tariff{PerMove: surcharge + t.rates[len(t.perUnit)], PerUnit: t.perUnit}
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
