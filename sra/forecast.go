package sra

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// forecast predicts the cost of keeping a set of machines, from the trials so far.
//
// A machine's deviation after a trial has two parts. One is its own: it is stuck with it. The other
// is its share of what the stuck machines leave over, or of a gap between the capacity kept and that
// of the leaves. The largest machines take that up, since it costs them the fewest points. So the
// forecast is the stuck deviations of the machines kept, plus what is left over at their price.
type forecast struct {
	s      *solver
	stuck  []float64 // machine × resource: its own deviation, as an amount
	fee    []float64 // per machine: the price of moving the shards that would otherwise stay
	trials []float64 // per machine: in how many it was kept
	price  []float64 // pool × resource: of a unit left over

	surcharge     float64 // under which the last state was reached
	surplusWeight float64 // the share of the price of what is left over which choose charges at the moment
}

func newForecast(s *solver) *forecast {
	p := s.Problem
	return &forecast{
		s: s, stuck: make([]float64, len(p.Machines)*len(p.Resources)), price: make([]float64, len(p.Pools)*len(p.Resources)),
		fee: make([]float64, len(p.Machines)), trials: make([]float64, len(p.Machines)),
	}
}

// learn averages the present state, reached under a surcharge, into the forecast. The moves of an
// exchange pay that surcharge too: further cooling removes smaller deviations anyway, so an exchange
// for their sake would only add moves.
func (f *forecast) learn(surcharge float64) {
	s, p := f.s, f.s.Problem
	f.surcharge = surcharge
	toll := s.toll.Tariff(surcharge)
	for pool := range model.PoolID(len(p.Pools)) {
		kept := slices.DeleteFunc(slices.Clone(s.Pool(pool)), func(m model.MachineID) bool { return !s.Kept(m) })
		for _, m := range kept {
			f.trials[m]++
			f.fee[m] = 0
			for _, v := range s.Visitors(m) {
				if v.Stays(0, s.Waves()) {
					f.fee[m] += s.Price(v.Shard) + toll.On(1, p.Demand.Row(int(v.Shard)))
				}
			}
		}
		for r := range p.Resources {
			f.learnResource(pool, r, kept)
		}
	}
}

const (
	// largeShare is the part of a pool's machines that take up what is left over, with any about as large.
	largeShare, aboutAsLarge = 0.2, 1.1
	// A large machine is stuck with what it has beyond shareFactor × the shareQuantile of them all.
	shareQuantile, shareFactor = 0.75, 2
)

func (f *forecast) learnResource(pool model.PoolID, r int, kept []model.MachineID) {
	s, width := f.s, len(f.s.Problem.Resources)
	unit := func(m model.MachineID) float64 { return s.Measure.PerUnit(m)[r] }
	deviation := func(m model.MachineID) float64 { return s.Measure.Deviation(m, r, s.EndLoad(m)[r]) }
	lean := 0.0 // most machines are free, and lean to the side of what is left over
	var units []float64
	shares := []float64{0}
	for _, m := range kept {
		if lean += max(-1, min(1, deviation(m))); unit(m) > 0 {
			units = append(units, unit(m))
		}
	}
	if len(units) == 0 {
		return
	}
	side, large := math.Copysign(1, lean), quantile(units, largeShare)
	// A machine that has made no trade may be unable to.
	takesUp := func(m model.MachineID) bool { return unit(m) > 0 && unit(m) <= large*aboutAsLarge && s.Trades(m) }
	for _, m := range kept {
		if takesUp(m) {
			shares = append(shares, max(0, side*deviation(m)))
		}
	}
	share := shareFactor * quantile(shares, shareQuantile)
	f.price[int(pool)*width+r] = large * s.Weight(r)
	for _, m := range kept {
		own := deviation(m)
		if own*side > 0 && takesUp(m) {
			own = side * max(0, float64(own*side)-share)
		}
		if stuck := &f.stuck[int(m)*width+r]; unit(m) > 0 {
			*stuck += (own/unit(m) - *stuck) / f.trials[m]
		}
	}
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

// burden returns what keeping machine m is forecast to cost by itself.
func (f *forecast) burden(m model.MachineID) float64 {
	s, cost := f.s, -f.fee[m]
	for r, unit := range s.Measure.PerUnit(m) {
		points := float64(math.Abs(f.stuck[int(m)*len(s.Problem.Resources)+r]) * unit)
		cost += float64(s.Weight(r) * max(0, points-s.Tolerance(r)))
	}
	return cost
}

// holds returns the amount of resource r that machine m is forecast to end with, if kept.
func (f *forecast) holds(m model.MachineID, r int) float64 {
	s := f.s
	unit := s.Measure.PerUnit(m)[r]
	if unit == 0 {
		return 0
	}
	return s.Measure.Target(s.Problem.Machines[m].Pool)[r]/unit + f.stuck[int(m)*len(s.Problem.Resources)+r]
}
