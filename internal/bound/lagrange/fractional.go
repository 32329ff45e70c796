package lagrange

import (
	"math"

	"github.com/sra/sra/internal/bound/relax"
)

// column is a variable of the linear program that solveFractional solves: a solution, or a deviation from the goal.
type column struct {
	entries [3]float64 // load on both axes, and 1 for a solution
	cost    float64
	dual    point // at which the solution is the best; it tells which shards stay
	arrival point
}

// basis is the state of a simplex method with three rows: the load meets the goal on both axes,
// up to deviations, and the shares of the solutions add up to 1.
type basis struct {
	columns [3]column
	inverse [3][3]float64
	shares  [3]float64
}

// solveFractional solves the subproblem in which a machine may blend several solutions, by column generation.
// It returns the bound that the best dual proves, and the part of it that arrivals make.
// The bound holds for any dual within the slopes, so it does not rest on the pivots being exact.
func (t *solver) solveFractional() (floor, arrivals float64) {
	const tolerance = 1e-4 // points; trying whole sets makes up for the rest
	maxPivots := 24
	if len(t.own) <= fewShards {
		maxPivots = 2 // every set is tried anyway, and the dual only speeds that up
	}
	var b basis
	floor = math.Inf(-1)
	dual := t.dual
	for pivot := range maxPivots {
		solution, arrivalCost := t.bestColumn(dual)
		bound := solution.cost + dual.dot(point{solution.entries[0], solution.entries[1]}.plus(-1, t.goal))
		if bound > floor {
			floor, arrivals, t.dual = bound, arrivalCost, dual
		}
		if pivot == 0 {
			b.start(solution, t.goal, &t.terms)
		} else {
			b.enter(solution)
		}
		dual = b.dualWithin(&t.terms)
		if b.cost()-floor < tolerance {
			break
		}
	}
	clear(t.left)
	for n, c := range b.columns {
		t.arrived[n] = portion{c.arrival, b.shares[n] * c.entries[2]}
		if share := float32(t.arrived[n].share); share > 0 {
			for s, demand := range t.own {
				if c.dual.dot(demand) > t.leavePrices[s] {
					t.left[s] += share
				}
			}
		}
	}
	return floor, arrivals
}

// bestColumn minimises the prices of the departures, less the value of the arrivals, plus dual·load.
// The solution ends at the kinks of the terms that suit the dual, and its load is counted from them.
func (t *solver) bestColumn(dual point) (solution column, arrivalCost float64) {
	best, arrivalCost := t.cheapestArrival(dual)
	load, cost := best.load, -best.value
	for s, demand := range t.own {
		if dual.dot(demand) > t.leavePrices[s] {
			cost += t.leavePrices[s]
		} else {
			load = load.plus(1, demand)
		}
	}
	for axis := range t.terms {
		kink, value := t.terms[axis].Touch(dual[axis])
		load[axis], cost = load[axis]-kink, cost+value
	}
	t.steps += 100 + 5*len(t.own)
	return column{entries: [3]float64{load[0], load[1], 1}, cost: cost, dual: dual, arrival: best.load}, arrivalCost
}

// deviation returns the column that takes load off an axis (sign -1) or adds to it (sign 1).
func deviation(axis int, sign float64, terms *[2]relax.Curve) column {
	low, high := terms[axis].Range()
	c := column{cost: max(-sign*low, -sign*high)}
	c.entries[axis] = sign
	return c
}

func (b *basis) start(solution column, goal point, terms *[2]relax.Curve) {
	for axis := range 2 {
		short := goal[axis] - solution.entries[axis]
		sign := math.Copysign(1, short)
		b.columns[axis], b.shares[axis] = deviation(axis, sign, terms), math.Abs(short)
		b.inverse[axis][axis], b.inverse[axis][2] = sign, -sign*solution.entries[axis]
	}
	b.columns[2], b.shares[2], b.inverse[2][2] = solution, 1, 1
}

func (b *basis) cost() float64 {
	return b.shares[0]*b.columns[0].cost + b.shares[1]*b.columns[1].cost + b.shares[2]*b.columns[2].cost
}

// dualWithin lets deviations enter until none would lower the cost, and returns the dual.
func (b *basis) dualWithin(terms *[2]relax.Curve) (dual point) {
	const maxPivots = 6
	for range maxPivots {
		beyond := -1
		for axis := range 2 {
			value := -(b.columns[0].cost*b.inverse[0][axis] + b.columns[1].cost*b.inverse[1][axis] + b.columns[2].cost*b.inverse[2][axis])
			if low, high := terms[axis].Range(); value < low-1e-11 || value > high+1e-11 {
				beyond = axis
			}
			dual[axis] = value
		}
		if beyond < 0 {
			break
		}
		b.enter(deviation(beyond, -math.Copysign(1, dual[beyond]), terms))
	}
	for axis, value := range dual {
		if low, high := terms[axis].Range(); value < low {
			dual[axis] = low
		} else if !(value <= high) { // NaN too
			dual[axis] = high
		}
	}
	return dual
}

func (b *basis) enter(c column) {
	var direction [3]float64
	leaving, share := -1, math.Inf(1)
	for n, row := range b.inverse {
		direction[n] = row[0]*c.entries[0] + row[1]*c.entries[1] + row[2]*c.entries[2]
		if direction[n] > 1e-9 && b.shares[n] < share*direction[n] {
			leaving, share = n, b.shares[n]/direction[n]
		}
	}
	if leaving < 0 {
		return
	}
	pivot := b.inverse[leaving]
	for k := range pivot {
		pivot[k] /= direction[leaving]
	}
	for n := range b.inverse {
		for k := range pivot {
			b.inverse[n][k] -= direction[n] * pivot[k]
		}
		b.shares[n] = max(0, b.shares[n]-share*direction[n])
	}
	b.columns[leaving], b.inverse[leaving], b.shares[leaving] = c, pivot, share
}
