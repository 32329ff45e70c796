package search

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// hotSpotMargin is how many points above the target a machine may be filled from emptier ones.
const hotSpotMargin = 10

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

// Severity is how badly a state breaks the rules. The quota comes before all of them.
type Severity struct {
	Stranded int // shards that end on a machine to be returned
	Rules    model.Severity
}

// Compare returns -1, 0 or 1 as s is less severe than, as severe as or more severe than other.
func (s *Severity) Compare(other *Severity) int {
	if s.Stranded != other.Stranded {
		return cmp.Compare(s.Stranded, other.Stranded)
	}
	return s.Rules.Compare(&other.Rules)
}

// None reports whether no rule is broken.
func (s *Severity) None() bool { return s.Stranded == 0 && s.Rules.None() }

func (s *Severity) add(other *Severity, sign int) {
	s.Stranded += sign * other.Stranded
	for rank, amount := range other.Rules {
		s.Rules[rank] += float64(sign) * amount
	}
}

// standing is what one machine adds to the score at the end of the plan.
type standing struct {
	cost     float64 // weighted points of deviation beyond the tolerance
	heat     float64 // points by which it breaks the guard against hot spots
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

// EndCount returns the number of shards on m when the plan has run.
func (st *State) EndCount(m model.MachineID) int {
	count, last := 0, st.Waves()
	for i := range st.visitors[m] {
		count += int(st.visitors[m][i].Layers >> last & 1)
	}
	return count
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

// heat measures the guard against hot spots: a machine that gains a resource ends no higher in it
// than the margin above the target, or than the fullest machine that sends to it started.
func (st *State) heat(m model.MachineID) float64 {
	heat, start := 0.0, st.layers[0].load
	for r, load := range st.EndLoad(m) {
		if load <= start.Row(int(m))[r] || st.weights[r] == 0 {
			continue
		}
		if above := st.Measure.Deviation(m, r, load) - hotSpotMargin; above > 0 {
			heat += max(0, min(above, st.Measure.Utilization(m, r, load)-st.fullestSender(m, r)))
		}
	}
	return heat
}

func (st *State) fullestSender(m model.MachineID, r int) float64 {
	fullest, last := 0.0, st.Waves()
	for _, v := range st.visitors[m] {
		elsewhere := ^v.Layers & (1<<last - 1)
		if !v.In(last) || elsewhere == 0 {
			continue
		}
		if from := st.At(bits.Len64(elsewhere)-1, v.Shard); from != model.Unassigned {
			fullest = max(fullest, st.Measure.Utilization(from, r, st.layers[0].load.Row(int(from))[r]))
		}
	}
	return fullest
}

// violations adds up what machine m breaks at the end of the plan.
func (st *State) violations(m model.MachineID, into *model.Severity, scratch *tally) {
	p, kept, last := st.Problem, st.Kept(m), st.Waves()
	for r, load := range st.EndLoad(m) {
		into[model.RankOverload] += st.Overload(m, r, load)
		if p.Machines[m].State != model.Drain {
			into[model.RankCeiling] += st.AboveCeiling(m, r, load)
		}
	}
	var count, spread int32
	for _, v := range st.visitors[m] {
		if !v.In(last) {
			continue
		}
		count++
		// A shard that arrived has passed these rules already.
		if !v.In(0) && !st.indexed {
			continue
		}
		if st.MustLeave(v.Shard, m) {
			into[model.RankUndrained]++
		}
		if scratch.group[v.Group]++; v.Group != model.NoGroup && scratch.group[v.Group] > constraints.MaxPerMachine {
			into[model.RankConflict]++
		}
		if st.indexed {
			index := p.Shards[v.Shard].Index
			scratch.index[index]++
			spread += st.indexExcess(index, m, scratch.index[index], kept) - st.indexExcess(index, m, scratch.index[index]-1, kept)
		}
	}
	for _, v := range st.visitors[m] {
		scratch.group[v.Group] = 0
		if st.indexed {
			scratch.index[p.Shards[v.Shard].Index] = 0
		}
	}
	if kept {
		spread += st.leastSum[m] + p.Machines[m].Count.Excess(count)
	}
	into[model.RankSpread] = float64(spread)
}

func (st *State) indexExcess(index model.IndexID, m model.MachineID, count int32, kept bool) int32 {
	excess := constraints.Excess(count, st.Problem.Indexes[index].MaxPerMachine)
	if kept {
		excess += st.IndexCount(index, m).Excess(count)
	}
	return excess
}
