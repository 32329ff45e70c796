package state

import "github.com/sra/sra/model"

// Budgeted reports whether the plan has a budget.
func (st *State) Budgeted() bool {
	return st.Limits.Rules.MaxMoves != model.Unlimited || len(st.Limits.Rules.MaxMoved) > 0
}

// BudgetShare returns the spent share of the budget on resource i, or past the last, on moves.
func (st *State) BudgetShare(i int) float64 {
	l := st.Limits
	if i < len(l.MaxMoved) {
		return float64(st.totals.Moved[i]) / float64(max(1, l.MaxMoved[i]))
	}
	if l.Rules.MaxMoves == model.Unlimited {
		return 0
	}
	return float64(st.totals.Moves) / float64(max(1, l.Rules.MaxMoves))
}

func (e *Edit) withinBudget() bool {
	if !e.st.Budgeted() {
		return true
	}
	e.after.Reset(0)
	e.after.Add(e.totals)
	e.after.Add(&e.pending)
	return e.st.Limits.WithinBudget(e.after.Moves, e.after.Moved)
}

// Affords reports whether shard s moves already, or the budget has room for its move.
func (st *State) Affords(s model.ShardID) bool {
	if !st.Budgeted() || st.End(s) != st.At(0, s) {
		return true
	}
	for r, amount := range st.Problem.Demand.Row(int(s)) {
		if st.totals.Moved[r]+amount > st.Limits.MaxMoved[r] {
			return false
		}
	}
	return st.Limits.WithinBudget(st.totals.Moves+1, nil)
}
