package state

// Evaluate reports whether the edited plan is safe and within budget. If so it sets Change.
func (e *Edit) Evaluate() bool {
	if e.Obstacle().Kind != NoObstacle {
		return false
	}
	e.Rescore()
	return true
}

// Rescore sets Change, whether or not the edit is safe.
func (e *Edit) Rescore() {
	st := e.st
	e.Change = Score{Severity: e.pending.Severity, Cost: e.pending.Price, Moves: e.pending.Moves}
	for i := range e.touched {
		t := &e.touched[i]
		st.scoreMachine(t.machine, &t.score)
		was := &st.scores[t.machine]
		e.Change.Cost += t.score.cost - was.cost
		e.Change.Severity.add(&t.score.severity, 1)
		e.Change.Severity.add(&was.severity, -1)
		e.Work += WorkPerMachine
	}
	if st.losses.table != nil {
		e.Change.Cost += e.changeInLosses()
	}
}

// Repairs returns -1, 0 or 1 as the evaluated edit worsens, keeps or lessens the violations.
func (e *Edit) Repairs() int { return -e.Change.Severity.Compare(&Severity{}) }

// Penalized returns the evaluated edit's change in cost, with a penalty added.
func (e *Edit) Penalized(penalty *Penalty) float64 {
	change := e.Change.Cost + penalty.On(e.pending.Moves, e.pending.Moved)
	for i := 0; penalty.Weights != nil && i < len(e.touched); i++ {
		t := &e.touched[i]
		change += float64(penalty.Weights[t.machine] * (t.score.cost - e.st.scores[t.machine].cost))
	}
	return change
}

// Acceptable reports whether the evaluated edit lessens the violations, or else keeps them and changes
// the penalized cost by less than threshold.
func (e *Edit) Acceptable(penalty *Penalty, threshold float64) bool {
	repairs := e.Repairs()
	return repairs > 0 || repairs == 0 && e.Penalized(penalty) < threshold
}

// KeepIfNoWorse ends the edit, keeping it if it changes something, is safe and costs nothing.
func (e *Edit) KeepIfNoWorse() bool {
	return e.End(len(e.touched) > 0 && e.Evaluate() && e.Acceptable(&Penalty{}, Noise))
}
