package constraints

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// noCapacityPoints is the overload of a machine that holds a resource of which it has none, where
// no serving machine has any to measure it by.
const noCapacityPoints = 100

func (l *Limits) compileCapacity() {
	p := l.Problem
	l.Capacity = model.NewMatrix(len(p.Machines), len(p.Resources))
	l.Ceiling, l.FillLimit, l.Arrival = l.Capacity.Clone(), l.Capacity.Clone(), l.Capacity.Clone()
	l.AskedCeiling = l.Capacity.Clone()
	for r, resource := range p.Resources {
		outOfReach := l.Measure.CeilingOutOfReach(&l.Rules, r)
		if slices.Contains(outOfReach, true) {
			l.Unavoidable[model.RankCeiling] = 1
		}
		percent, hasCeiling := l.Rules.MaxUtilization[resource.Name]
		for m := range p.Machines {
			capacity, ceiling := model.NoLimit, model.NoLimit
			if !resource.BalanceOnly {
				capacity = resource.Allowance(p.Usable(model.MachineID(m), r))
			}
			if hasCeiling && l.Measure.PerUnit(model.MachineID(m))[r] > 0 {
				ceiling = resource.Allowance(wholeAmount(l.Measure.Limit(&l.Rules, model.MachineID(m), r, percent)))
			}
			binds := !outOfReach[p.Machines[m].Pool]
			if l.Rules.CeilingBinds != nil {
				binds = l.Rules.CeilingBinds(p.Machines[m].ID, resource.Name)
			}
			l.AskedCeiling.Row(m)[r] = ceiling
			if !binds {
				ceiling = model.NoLimit
			}
			l.Capacity.Row(m)[r], l.Ceiling.Row(m)[r] = capacity, ceiling
			l.FillLimit.Row(m)[r] = l.fillLimit(model.MachineID(m), r)
			l.Arrival.Row(m)[r] = min(capacity, ceiling, resource.Allowance(l.FillLimit.Row(m)[r]))
			if resource.Slice != nil && resource.Transient { // the room to grow
				l.Arrival.Row(m)[r] = l.Arrival.Row(m)[resource.Slice.Of]
			}
		}
	}
}

// Fits applies the capacity, transient, fill-limit and ceiling rules to resource r on machine m in
// one wave. The machine holds before when the wave starts and after when it ends, and the wave's
// moves bring it arriving. A machine that is over a limit may stay there, but gains nothing.
func (l *Limits) Fits(m model.MachineID, r int, before, arriving, after int64) bool {
	return l.Room(m, r, before, arriving, after) >= 0
}

// Room returns how much more of resource r may arrive on m in the wave that Fits describes.
func (l *Limits) Room(m model.MachineID, r int, before, arriving, after int64) int64 {
	i := int(m)*l.Arrival.Width + r
	limit := max(l.Arrival.Values[i], before)
	switch {
	case l.Problem.Resources[r].Transient:
		return limit - before - arriving
	case l.Overlaps(r):
		return min(limit-after, max(l.Capacity.Values[i], before)-before-arriving)
	}
	return limit - after
}

// Overlaps reports whether, in resource r, a wave's arrivals need room before any of its departures has
// left. That is the rule for a transient resource, and the margin of any other that has a capacity.
func (l *Limits) Overlaps(r int) bool {
	resource := &l.Problem.Resources[r]
	return resource.Transient || l.Rules.Margin && !l.Rules.MayOverload && !resource.BalanceOnly
}

// Overload returns the points by which a load of resource r exceeds the usable capacity of m.
func (l *Limits) Overload(m model.MachineID, r int, load int64) float64 {
	return l.pointsAbove(m, r, load, l.Capacity.Row(int(m))[r])
}

// severityStep is what the severity of a ceiling is a multiple of. Being a power of two, it keeps sums
// exact, however often the search adds to them and takes away again.
const severityStep = 1.0 / (1 << 26)

// CeilingSeverity returns the points by which a load of resource r on m exceeds the ceiling, plus their
// square. What room there is under the ceiling then goes to the hottest machines.
func (l *Limits) CeilingSeverity(m model.MachineID, r int, load int64) float64 {
	points := l.pointsAbove(m, r, load, l.Ceiling.Row(int(m))[r])
	if points == 0 {
		return 0
	}
	return math.Ceil(points*(1+points)/severityStep) * severityStep
}

// leastPoints keeps the smallest excess, such as one byte of a petabyte, above rounding noise.
const leastPoints = 1e-8

func (l *Limits) pointsAbove(m model.MachineID, r int, load, limit int64) float64 {
	if load <= limit {
		return 0
	}
	perUnit := l.Measure.PerUnit(m)[r]
	if perUnit == 0 {
		perUnit = l.Measure.MeanPerUnit()[r]
	}
	if perUnit == 0 {
		return noCapacityPoints
	}
	return max(leastPoints, float64(float64(load-limit)*perUnit))
}
