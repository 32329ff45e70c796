package search

import "github.com/sra/sra/model"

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
	// budgetSpent is the share of a budget above which its shadow price rises.
	budgetSpent = 0.985
	// tollStep is the factor by which a shadow price changes in a round.
	tollStep = 1.04
)

// Toll holds a shadow price for each budget. It settles where the budget is just spent, so that the
// search keeps trading its weakest moves for better ones instead of stopping at the limit.
type Toll struct {
	rates  []float64 // per mean shard: for each resource, then for the number of moves
	tariff Tariff
}

// Tariff updates the shadow prices after a round, and returns them with a surcharge per move. A
// shadow price that must rise starts from scale, the worth of the moves now being made.
func (t *Toll) Tariff(st *State, surcharge, scale float64) Tariff {
	resources := len(st.weights)
	if t.rates == nil {
		t.rates = make([]float64, resources+1)
		t.tariff.PerUnit = make([]float64, resources)
	}
	for i, rate := range t.rates {
		if st.budgetShare(i) >= budgetSpent {
			t.rates[i] = max(rate, scale/4) * tollStep
		} else {
			t.rates[i] = rate / tollStep
		}
	}
	t.tariff.PerMove = surcharge + t.rates[resources]
	for r := range resources {
		t.tariff.PerUnit[r] = t.rates[r] * float64(max(1, st.ledger.moves)) / float64(max(1, st.ledger.moved[r]))
	}
	return t.tariff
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
