package sra

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// forecast predicts the cost of keeping a set of machines, from the trials so far.
//
// A machine's deviation after a trial has two parts. One is its own: it is stuck with it. The other
// is its share of what the stuck machines leave over, or of a gap between the capacity kept and that
// of the serving machines. The largest machines take that up, since it costs them the fewest points. So the
// forecast is the stuck deviations of the machines kept, plus what is left over at their price.
type forecast struct {
	s         *solver
	stuck     []float64 // machine × resource: its own deviation, as an amount
	movePrice []float64 // per machine: the price of moving the shards that would otherwise stay
	trials    []float64 // per machine: in how many it was kept
	price     []float64 // pool × resource: of a unit left over

	penalty       float64 // under which the last state was reached
	surplusWeight float64 // the share of the price of what is left over which choose charges at the moment
}

func newForecast(s *solver) *forecast {
	p := s.st.Problem
	return &forecast{
		s: s, stuck: make([]float64, len(p.Machines)*len(p.Resources)), price: make([]float64, len(p.Pools)*len(p.Resources)),
		movePrice: make([]float64, len(p.Machines)), trials: make([]float64, len(p.Machines)),
	}
}

// learn averages the present state, reached under a penalty, into the forecast. The moves of an
// exchange pay that penalty too: further cooling removes smaller deviations anyway, so an exchange
// for their sake would only add moves.
func (f *forecast) learn(penalty float64) {
	s, p := f.s, f.s.st.Problem
	f.penalty = penalty
	shadow := s.shadow.Penalty(max(0, penalty-s.st.Cost.MeanPrice()))
	// An exchange may be the only repair for a machine above its limit, and a repair comes before any price.
	broken := s.st.Severity().Rules
	free := !s.st.Budgeted() && broken[model.RankOverload]+broken[model.RankCeiling] > state.Noise
	for pool := range model.PoolID(len(p.Pools)) {
		kept := slices.DeleteFunc(slices.Clone(s.st.Pool(pool)), func(m model.MachineID) bool { return !s.st.Kept(m) })
		for _, m := range kept {
			f.trials[m]++
			f.movePrice[m] = 0
			for _, v := range s.st.Occupants(m) {
				if v.Stays(0, s.st.Waves()) && !free {
					f.movePrice[m] += s.st.Cost.Price(v.Shard) + shadow.On(1, p.Demand.Row(int(v.Shard)))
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
	s, width := f.s, len(f.s.st.Problem.Resources)
	unit := func(m model.MachineID) float64 { return s.st.Measure.PerUnit(m)[r] }
	deviation := func(m model.MachineID) float64 { return s.st.Measure.Deviation(m, r, s.st.EndLoad(m)[r]) }
	lean := 0.0 // most machines are free, and lean to the side of what is left over
	var units []float64
	shares := []float64{0}
	for _, m := range kept {
		lean += max(-1, min(1, deviation(m)))
		if unit(m) > 0 {
			units = append(units, unit(m))
		}
	}
	if len(units) == 0 {
		return
	}
	side, large := math.Copysign(1, lean), quantile(units, largeShare)
	// A machine that has made no trade may be unable to.
	takesUp := func(m model.MachineID) bool { return unit(m) > 0 && unit(m) <= large*aboutAsLarge && s.st.Trades(m) }
	for _, m := range kept {
		if takesUp(m) {
			shares = append(shares, max(0, side*deviation(m)))
		}
	}
	share := shareFactor * quantile(shares, shareQuantile)
	f.price[int(pool)*width+r] = large * s.st.Cost.Weights[r] * f.surplusSlope(r, kept)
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

// surplusSlope returns what a point left over costs, as a multiple of the weight. Machines that trade
// spread it thinly, at 1. Where none can, it stays in one piece, and costs what their excess does now.
func (f *forecast) surplusSlope(r int, kept []model.MachineID) float64 {
	st := f.s.st
	if !st.Cost.Convex || st.Cost.Weights[r] == 0 {
		return 1
	}
	var cost, points float64
	for _, m := range kept {
		if excess := st.Measure.Deviation(m, r, st.EndLoad(m)[r]); excess > 0 && !st.Trades(m) {
			cost, points = cost+st.Cost.OfDeviation(m, r, excess)/st.Cost.Weights[r], points+excess
		} else if excess > 0 {
			cost, points = cost+excess, points+excess
		}
	}
	return max(1, cost/max(points, 1))
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

// forecastCost returns what keeping machine m is forecast to cost by itself.
func (f *forecast) forecastCost(m model.MachineID) float64 {
	s, cost := f.s, -f.movePrice[m]
	for r, unit := range s.st.Measure.PerUnit(m) {
		cost += s.st.Cost.OfDeviation(m, r, float64(f.stuck[int(m)*len(s.st.Problem.Resources)+r]*unit))
	}
	return cost
}

// noiseShare is the share of the penalty up to which a deviation is taken to vanish in further cooling.
const noiseShare = 2

// holds returns the amount of resource r that machine m is forecast to end with, if kept. Counting
// deviations that will vanish would have the choice offset them by a lasting gap in capacity.
func (f *forecast) holds(m model.MachineID, r int) float64 {
	s := f.s
	unit := s.st.Measure.PerUnit(m)[r]
	if unit == 0 {
		return 0
	}
	stuck := f.stuck[int(m)*len(s.st.Problem.Resources)+r]
	if math.Abs(stuck)*unit < noiseShare*(f.penalty-s.st.Cost.MeanPrice()) {
		stuck = 0
	}
	return s.st.Measure.Target(s.st.Problem.Machines[m].Pool)[r]/unit + stuck
}
