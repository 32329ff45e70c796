package search

import (
	"math"

	"github.com/sra/sra/model"
)

// objective holds the options that shape the cost of a plan.
type objective struct {
	weights    []float64 // per resource
	tolerances []float64 // per resource, in points
	minGain    float64
	guarded    bool
}

func newObjective(p *model.Problem, options *model.Options) objective {
	o := objective{tolerances: make([]float64, len(p.Resources)), guarded: !options.Pure}
	for r, resource := range p.Resources {
		o.weights = append(o.weights, resource.Weight)
		if !options.Pure {
			o.tolerances[r], o.minGain = resource.Tolerance, options.MinGain
		}
	}
	return o
}

// Weight returns the weight that the search gives to resource r.
func (o *objective) Weight(r int) float64 { return o.weights[r] }

// Tolerance returns the points of deviation in resource r that cost nothing.
func (o *objective) Tolerance(r int) float64 { return o.tolerances[r] }

// MinGain returns the price of a move as a share of the shard's size; 0 if moves are free.
func (o *objective) MinGain() float64 { return o.minGain }

// Price returns the price of one move of shard s.
func (st *State) Price(s model.ShardID) float64 {
	if st.minGain == 0 {
		return 0
	}
	return st.Measure.Price(s, st.minGain)
}

// SetWeight changes the weight of resource r in the search, but not in the imbalance.
func (st *State) SetWeight(r int, weight float64) {
	st.weights[r] = weight
	for m := range st.standing {
		st.standing[m].cost = st.cost(model.MachineID(m))
	}
}

// standing is what one machine adds to the score at the end of the plan.
type standing struct {
	cost     float64 // weighted points of deviation beyond the tolerance
	heat     float64 // how badly it breaks the guard against hot spots
	severity Severity
}

// Cost returns the weighted deviation of machine m beyond the tolerance.
func (st *State) Cost(m model.MachineID) float64 { return st.standing[m].cost }

func (st *State) rate(m model.MachineID, into *standing, scratch *tally) {
	*into = standing{cost: st.cost(m)}
	if st.closed[m] {
		into.severity.Stranded = st.EndCount(m)
	} else if st.guarded {
		into.heat = st.heat(m)
	}
	if st.strict {
		st.violations(m, &into.severity.Rules, scratch)
	}
}

func (st *State) cost(m model.MachineID) float64 {
	if !st.Kept(m) {
		return 0
	}
	cost := 0.0
	for r, load := range st.EndLoad(m) {
		cost += st.term(m, r, load)
	}
	return cost
}

func (st *State) term(m model.MachineID, r int, load int64) float64 {
	return float64(st.weights[r] * max(0, math.Abs(st.Measure.Deviation(m, r, load))-st.tolerances[r]))
}

// CostOfHolding returns the change in the cost of the kept machine m if it gains (sign 1) or loses
// (sign -1) shard s. It sees the steps of an edit in progress.
func (st *State) CostOfHolding(m model.MachineID, s model.ShardID, sign int64) float64 {
	change, load := 0.0, st.EndLoad(m)
	for r, amount := range st.Problem.Demand.Row(int(s)) {
		change += st.term(m, r, load[r]+sign*amount) - st.term(m, r, load[r])
	}
	return change
}
