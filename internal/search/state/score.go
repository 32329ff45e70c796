package state

import (
	"math"

	"github.com/sra/sra/model"
)

// Score ranks plans: by severity, then by cost, then by moves.
type Score struct {
	Severity Severity
	Cost     float64 // see model.Cost
	Moves    int
}

// Noise is the difference in cost, in points, that counts as none.
const Noise = 1e-9

// Better reports whether s ranks before other. It serves for changes of score too.
func (s *Score) Better(other *Score) bool {
	if order := s.Severity.Compare(&other.Severity); order != 0 {
		return order < 0
	}
	if math.Abs(s.Cost-other.Cost) > Noise {
		return s.Cost < other.Cost
	}
	return s.Moves < other.Moves
}

// machineScore is what one machine adds to the score at the end of the plan.
type machineScore struct {
	cost     float64
	severity Severity
}

func (st *State) scoreMachine(m model.MachineID, into *machineScore) {
	*into = machineScore{cost: st.costOf(m)}
	if st.closed[m] {
		into.severity.Stranded = st.EndCount(m)
	}
	if st.violations.counted {
		st.countViolations(m, &into.severity.Rules)
	}
}

func (st *State) costOf(m model.MachineID) float64 {
	cost := st.Cost.OfTraffic(m, st.traffic[m].sent, st.traffic[m].received) + st.PileCost(m)
	kept := st.Kept(m)
	for r, load := range st.EndLoad(m) {
		if kept {
			cost += st.costOfLoad(m, r, load)
		}
		if st.Cost.Convex && st.Waves() > 1 && !st.Problem.Resources[r].Transient {
			cost += st.costBetweenWaves(m, r)
		}
	}
	return cost
}

func (st *State) costOfLoad(m model.MachineID, r int, load int64) float64 {
	deviation := st.Measure.Deviation(m, r, load)
	cost := st.Cost.OfDeviation(m, r, deviation)
	if st.Cost.Convex {
		cost += st.Peak(m, r).Of(deviation) + float64(st.Cost.Overfill(r)*max(0, deviation-st.SafeDeviation(m, r)))
		cost = float64(cost * st.Cost.Share(st.Problem.Machines[m].Pool, r))
	}
	return cost
}

// SafeDeviation returns how far above the target the safe level of machine m lies in resource r.
func (st *State) SafeDeviation(m model.MachineID, r int) float64 {
	return st.safeDeviations[int(m)*len(st.Problem.Resources)+r]
}

// costBetweenWaves prices a load on the way that is above the safe level, the start and the end. The
// margin keeps a transient resource from that.
func (st *State) costBetweenWaves(m model.MachineID, r int) float64 {
	i, highest := int(m)*len(st.Problem.Resources)+r, int64(0)
	for w := 1; w < st.Waves(); w++ {
		highest = max(highest, st.layers[w].load.Values[i])
	}
	ends := max(st.layers[0].load.Values[i], st.layers[st.Waves()].load.Values[i])
	if highest <= ends {
		return 0
	}
	allowed := max(st.SafeDeviation(m, r), st.Measure.Deviation(m, r, ends))
	return float64(st.Cost.Overfill(r) * st.Cost.Share(st.Problem.Machines[m].Pool, r) * max(0, st.Measure.Deviation(m, r, highest)-allowed))
}

// Score returns the score of the state.
func (st *State) Score() Score {
	score := Score{Severity: st.totals.Severity, Cost: st.totals.Price + st.costOfLosses(), Moves: st.totals.Moves}
	for m := range st.scores {
		score.Cost += st.scores[m].cost
	}
	for i := range st.peaks {
		score.Cost += st.peaks[i].Base
	}
	return score
}

// MachineCost returns what machine m adds to the cost.
func (st *State) MachineCost(m model.MachineID) float64 { return st.scores[m].cost }

// CostOfHolding returns the change in the cost of the kept machine m if it gains (sign 1) or loses
// (sign -1) shard s. It sees the steps of an edit in progress.
func (st *State) CostOfHolding(m model.MachineID, s model.ShardID, sign int64) float64 {
	return st.CostOfGaining(m, st.Problem.Demand.Row(int(s)), sign)
}

// CostOfGaining is CostOfHolding for any amounts.
func (st *State) CostOfGaining(m model.MachineID, amounts []int64, sign int64) float64 {
	change, load := 0.0, st.EndLoad(m)
	for r, amount := range amounts {
		change += st.costOfLoad(m, r, load[r]+sign*amount) - st.costOfLoad(m, r, load[r])
	}
	return change
}

// MayPayToUndo is false if it is sure that the plan would be worse without a move that is its shard's last.
func (st *State) MayPayToUndo(move model.Move) bool {
	if st.Broken() || st.losses.table != nil || move.From == model.Unassigned || !st.Kept(move.From) || !st.Kept(move.To) {
		return true
	}
	// At best, nothing is left of the two machines' costs but those of their new loads.
	change := -st.Cost.OfMove(move) - st.MachineCost(move.From) - st.MachineCost(move.To)
	for r, amount := range st.Problem.Demand.Row(int(move.Shard)) {
		change += st.costOfLoad(move.From, r, st.EndLoad(move.From)[r]+amount) + st.costOfLoad(move.To, r, st.EndLoad(move.To)[r]-amount)
	}
	return change < 2*Noise
}

// Steepest returns the most that the cost falls for a point taken off a machine, as a multiple of the
// resource's weight. It is 1 unless the cost is convex.
func (st *State) Steepest() float64 {
	steepest := 1.0
	for m := model.MachineID(0); st.Cost.Convex && int(m) < st.Machines(); m++ {
		for r, load := range st.EndLoad(m) {
			if perUnit := st.Measure.PerUnit(m)[r]; st.Kept(m) && st.Cost.Weights[r] > 0 && perUnit > 0 {
				step := max(1, int64(0.1/perUnit))
				fall := st.costOfLoad(m, r, load) - st.costOfLoad(m, r, load-step)
				steepest = max(steepest, fall/(float64(step)*perUnit*st.Cost.Weights[r]))
			}
		}
	}
	return steepest
}

// SetWeight changes the weight of resource r in the search, but not in the imbalance.
func (st *State) SetWeight(r int, weight float64) {
	st.Cost.Weights[r] = weight
	st.RankMachines()
	st.reprice()
}

func (st *State) reprice() {
	for m := range st.scores {
		st.scores[m].cost = st.costOf(model.MachineID(m))
	}
}

// Imbalance returns the imbalance that the plan leaves.
func (st *State) Imbalance() float64 {
	sum := 0.0
	for m := range model.MachineID(st.Machines()) {
		if st.Kept(m) {
			sum += st.Measure.MachineImbalance(m, st.EndLoad(m))
		}
	}
	return sum
}
