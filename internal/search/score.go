package search

import (
	"math"

	"github.com/sra/sra/model"
)

// ledger sums what the machines' standings do not: the moves, and the severity of the whole.
type ledger struct {
	moves    int
	moved    []int64 // per resource
	price    float64
	severity Severity
}

func (l *ledger) reset(resources int) {
	moved := l.moved
	if moved == nil {
		moved = make([]int64, resources, resources+cacheLine/8)
	}
	clear(moved)
	*l = ledger{moved: moved}
}

// cacheLine is the padding, in bytes, that keeps the counters of two threads apart.
const cacheLine = 64

// book enters a number of moves of shard s, which may be negative.
func (l *ledger) book(st *State, s model.ShardID, moves int) {
	l.moves += moves
	l.price += float64(float64(moves) * st.Price(s))
	for r, amount := range st.Problem.Demand.Row(int(s)) {
		l.moved[r] += int64(moves) * amount
	}
}

func (l *ledger) add(other *ledger) {
	l.moves += other.moves
	l.price += other.price
	l.severity.add(&other.severity, 1)
	for r, amount := range other.moved {
		l.moved[r] += amount
	}
}

// Score ranks plans: by severity, then by heat, then by cost, then by moves.
type Score struct {
	Severity Severity
	Heat     float64 // of hot spots; only a repair can make any
	Cost     float64 // imbalance beyond the tolerance, plus the price of the moves
	Moves    int
}

// Noise is the difference in cost, in points, that counts as none.
const Noise = 1e-9

// Better reports whether s ranks before other. It serves for changes of score too.
func (s *Score) Better(other *Score) bool {
	if order := s.Severity.Compare(&other.Severity); order != 0 {
		return order < 0
	}
	if math.Abs(s.Heat-other.Heat) > Noise {
		return s.Heat < other.Heat
	}
	if math.Abs(s.Cost-other.Cost) > Noise {
		return s.Cost < other.Cost
	}
	return s.Moves < other.Moves
}

// Score returns the score of the state.
func (st *State) Score() Score {
	score := Score{Severity: st.ledger.severity, Cost: st.ledger.price, Moves: st.ledger.moves}
	for m := range st.standing {
		score.Cost += st.standing[m].cost
		score.Heat += st.standing[m].heat
	}
	return score
}

// Imbalance returns the imbalance that the plan leaves.
func (st *State) Imbalance() float64 {
	sum := 0.0
	for m := range model.MachineID(len(st.standing)) {
		if st.Kept(m) {
			sum += st.Measure.MachineImbalance(m, st.EndLoad(m))
		}
	}
	return sum
}

// Moves returns the number of moves in the plan.
func (st *State) Moves() int { return st.ledger.moves }

// Severity returns how badly the plan leaves the rules broken.
func (st *State) Severity() Severity { return st.ledger.severity }

// Broken reports whether the plan leaves any rule broken.
func (st *State) Broken() bool { return !st.ledger.severity.None() }
