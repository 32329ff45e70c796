package model

import "math"

// balanceOnlyTarget is the utilization, in percent, to which a resource without a limit is scaled.
const balanceOnlyTarget = 50

// Measure turns a problem's amounts into percentage points.
//
// Products are wrapped in float64() before they are added, here and in the solvers. That forbids
// the fused instruction of some processors, which would change a plan from one to the next.
type Measure struct {
	problem  *Problem
	perUnit  []float64 // machine × resource: points of utilization per unit of amount
	target   []float64 // pool × resource
	meanUnit []float64 // resource: points per unit of amount on the mean machine
	meanSize float64
}

// NewMeasure derives the targets of p. Make a new one after any change to p.
func NewMeasure(p *Problem) *Measure {
	width := len(p.Resources)
	demand, usable := NewMatrix(len(p.Pools), width), NewMatrix(len(p.Pools), width)
	for s := range p.Shards {
		demand.Add(int(p.Shards[s].Pool), p.Demand.Row(s))
	}
	leaves := 0
	for m := range p.Machines {
		if machine := &p.Machines[m]; machine.Serving() {
			leaves++
			usable.Add(int(machine.Pool), p.Capacity.Row(m))
			usable.Subtract(int(machine.Pool), p.Reserved.Row(m))
		}
	}
	e := &Measure{
		problem:  p,
		perUnit:  make([]float64, len(p.Machines)*width),
		target:   make([]float64, len(p.Pools)*width),
		meanUnit: make([]float64, width),
	}
	stretch := make([]float64, len(e.target)) // of a capacity; other than 1 only if balance-only
	total := make([]float64, width)
	for i, capacity := range usable.Values {
		stretch[i] = 1
		if capacity == 0 {
			continue
		}
		e.target[i] = 100 * float64(demand.Values[i]) / float64(capacity)
		switch resource := &p.Resources[i%width]; {
		case resource.Slice != nil: // in the points of the resource that it foresees
			stretch[i] = stretch[i-i%width+resource.Slice.Of]
			e.target[i] = float64(demand.Values[i]) * pointsPerUnit(float64(capacity)*stretch[i])
		case resource.BalanceOnly && !resource.Auxiliary():
			stretch[i] = e.target[i] / balanceOnlyTarget
			e.target[i] = balanceOnlyTarget * min(1, float64(demand.Values[i]))
		}
		total[i%width] += float64(float64(capacity) * stretch[i])
	}
	for m := range p.Machines {
		for r := range width {
			pool := int(p.Machines[m].Pool)
			e.perUnit[m*width+r] = pointsPerUnit(float64(p.Usable(MachineID(m), r)) * stretch[pool*width+r])
		}
	}
	for r := range width {
		e.meanUnit[r] = pointsPerUnit(total[r] / float64(max(1, leaves)))
	}
	for s := range p.Shards {
		e.meanSize += e.Size(ShardID(s))
	}
	e.meanSize /= float64(max(1, len(p.Shards)))
	return e
}

func pointsPerUnit(usable float64) float64 {
	if usable <= 0 {
		return 0
	}
	return 100 / usable
}

// PerUnit returns, per resource, the points of utilization that one unit of load adds to machine m.
// It is 0 where the machine has no usable capacity, and so no term in the imbalance.
func (e *Measure) PerUnit(m MachineID) []float64 {
	width := len(e.meanUnit)
	return e.perUnit[int(m)*width:][:width]
}

// MeanPerUnit is PerUnit for a machine with the mean usable capacity of the serving machines.
func (e *Measure) MeanPerUnit() []float64 { return e.meanUnit }

// Target returns, per resource, the utilization in percent that the machines of a pool aim at.
func (e *Measure) Target(pool PoolID) []float64 {
	width := len(e.meanUnit)
	return e.target[int(pool)*width:][:width]
}

// Utilization returns a load of resource r on machine m in percent.
func (e *Measure) Utilization(m MachineID, r int, load int64) float64 {
	return float64(float64(load) * e.PerUnit(m)[r])
}

// Whole turns a utilization of machine m, which is a share of what is usable, into the percentage that
// people read: a share of the whole resource, as an alert counts it.
func (e *Measure) Whole(m MachineID, r int, utilization float64) float64 {
	p := e.problem
	if p.Reserved.Row(int(m))[r] == 0 || p.Resources[r].BalanceOnly {
		return utilization
	}
	held := float64(utilization*float64(p.Usable(m, r))) + float64(100*float64(p.Occupied(m, r)))
	return held / float64(p.Capacity.Row(int(m))[r])
}

// Percent returns a load of resource r on machine m as people read it. See Whole.
func (e *Measure) Percent(m MachineID, r int, load int64) float64 {
	return e.Whole(m, r, e.Utilization(m, r, load))
}

// WholeTarget returns the target of some machines as people read it, which is the mean of their own.
func (e *Measure) WholeTarget(machines []MachineID, r int) (mean float64) {
	counted := 0.0
	for _, m := range machines {
		if e.PerUnit(m)[r] > 0 {
			counted++
			mean += (e.Whole(m, r, e.Target(e.problem.Machines[m].Pool)[r]) - mean) / counted
		}
	}
	return mean
}

// Amount is the inverse of Percent: the load at which machine m reads that percentage of resource r.
// The machine must have some of the resource.
func (e *Measure) Amount(m MachineID, r int, percent float64) float64 {
	p := e.problem
	if p.Reserved.Row(int(m))[r] == 0 || p.Resources[r].BalanceOnly {
		return percent / e.PerUnit(m)[r]
	}
	return max(0, float64(percent*float64(p.Capacity.Row(int(m))[r])/100)-float64(p.Occupied(m, r)))
}

// Limit is Amount for a ceiling or a fill limit of the rules.
func (e *Measure) Limit(rules *Rules, m MachineID, r int, percent float64) float64 {
	if rules.OfUsable {
		return percent / e.PerUnit(m)[r]
	}
	return e.Amount(m, r, percent)
}

// Deviation returns the signed distance, in points, of a load of resource r on m from the target.
func (e *Measure) Deviation(m MachineID, r int, load int64) float64 {
	if e.PerUnit(m)[r] == 0 {
		return 0
	}
	return e.Utilization(m, r, load) - e.Target(e.problem.Machines[m].Pool)[r]
}

// MachineImbalance returns the term of machine m in the imbalance when it holds load.
func (e *Measure) MachineImbalance(m MachineID, load []int64) float64 {
	sum := 0.0
	for r, amount := range load {
		sum += float64(e.problem.Resources[r].Weight * math.Abs(e.Deviation(m, r, amount)))
	}
	return sum
}

// Imbalance returns the weighted distance of the kept machines from their targets, in points.
func (e *Measure) Imbalance(loads Matrix, kept []bool) float64 {
	sum := 0.0
	for m, isKept := range kept {
		if isKept {
			sum += e.MachineImbalance(MachineID(m), loads.Row(m))
		}
	}
	return sum
}

// ImbalanceBefore returns the imbalance of the serving machines as the snapshot finds them.
func (e *Measure) ImbalanceBefore() float64 {
	p := e.problem
	return e.Imbalance(p.Loads(p.Homes()), p.Kept(p.Borrowed()))
}

// ImbalanceAfter returns the imbalance that plan leaves.
func (e *Measure) ImbalanceAfter(plan *Plan) float64 {
	p := e.problem
	return e.Imbalance(p.Promoted(plan.Promotions).Loads(plan.Placement(p)), p.Kept(plan.Returned))
}

// Size returns the demand of shard s in weighted points of the mean machine.
func (e *Measure) Size(s ShardID) float64 { return e.SizeOf(e.problem.Demand.Row(int(s))) }

// SizeOf is Size for any amounts.
func (e *Measure) SizeOf(amounts []int64) float64 {
	size := 0.0
	for r, amount := range amounts {
		size += float64(float64(amount) * e.meanUnit[r] * e.problem.Resources[r].Weight)
	}
	return size
}

// MeanSize returns the mean of Size over all shards.
func (e *Measure) MeanSize() float64 { return e.meanSize }
