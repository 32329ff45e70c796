package bound

import "math"

// column is a variable of the linear program that mix solves: a trade, or a deviation from the goal.
type column struct {
	entries [3]float64 // load on both axes, and 1 for a trade
	cost    float64
	dual    point // at which the trade is the best; it tells which shards stay
	arrival point
}

// basis is the state of a simplex method with three rows: the load meets the goal on both axes,
// up to deviations, and the shares of the trades add up to 1.
type basis struct {
	columns [3]column
	inverse [3][3]float64
	shares  [3]float64
}

// mix solves the subproblem in which a machine may blend several trades, by column generation.
// It returns the bound that the best dual proves, and the part of it that arrivals make.
// The bound holds for any dual within the slopes, so it does not rest on the pivots being exact.
func (t *trader) mix() (floor, arrivals float64) {
	const tolerance = 1e-4 // points; trying whole sets makes up for the rest
	maxPivots := 24
	if len(t.own) <= fewShards {
		maxPivots = 2 // every set is tried anyway, and the dual only speeds that up
	}
	var b basis
	floor = math.Inf(-1)
	dual := t.dual
	for pivot := range maxPivots {
		trade, offerCost := t.bestTrade(dual)
		bound := trade.cost + dual.dot(point{trade.entries[0], trade.entries[1]}.plus(-1, t.need))
		if bound > floor {
			floor, arrivals, t.dual = bound, offerCost, dual
		}
		if pivot == 0 {
			b.start(trade, t.stall)
		} else {
			b.enter(trade)
		}
		dual = b.dualWithin(t.slope)
		if b.cost()-floor < tolerance {
			break
		}
	}
	clear(t.left)
	for n, c := range b.columns {
		t.bought[n] = purchase{c.arrival, b.shares[n] * c.entries[2]}
		if share := float32(t.bought[n].share); share > 0 {
			for s, demand := range t.own {
				if c.dual.dot(demand) > t.fees[s] {
					t.left[s] += share
				}
			}
		}
	}
	return floor, arrivals
}

// bestTrade minimises the fees, less the worth of the arrivals, plus dual·load.
func (t *trader) bestTrade(dual point) (trade column, offerCost float64) {
	best, offerCost := t.cheapestOffer(dual)
	load, cost := best.load, -best.worth
	for s, demand := range t.own {
		if dual.dot(demand) > t.fees[s] {
			cost += t.fees[s]
		} else {
			load = load.plus(1, demand)
		}
	}
	t.steps += 100 + 5*len(t.own)
	return column{entries: [3]float64{load[0], load[1], 1}, cost: cost, dual: dual, arrival: best.load}, offerCost
}

// deviation returns the column that takes load off an axis (sign -1) or adds to it (sign 1).
func deviation(axis int, sign float64, slope point) column {
	c := column{cost: slope[axis]}
	c.entries[axis] = sign
	return c
}

func (b *basis) start(trade column, s *stall) {
	for axis := range 2 {
		short := s.need[axis] - trade.entries[axis]
		sign := math.Copysign(1, short)
		b.columns[axis], b.shares[axis] = deviation(axis, sign, s.slope), math.Abs(short)
		b.inverse[axis][axis], b.inverse[axis][2] = sign, -sign*trade.entries[axis]
	}
	b.columns[2], b.shares[2], b.inverse[2][2] = trade, 1, 1
}

func (b *basis) cost() float64 {
	return b.shares[0]*b.columns[0].cost + b.shares[1]*b.columns[1].cost + b.shares[2]*b.columns[2].cost
}

// dualWithin lets deviations enter until none would lower the cost, and returns the dual.
func (b *basis) dualWithin(slope point) (dual point) {
	const maxPivots = 6
	for range maxPivots {
		beyond := -1
		for axis := range 2 {
			value := -(b.columns[0].cost*b.inverse[0][axis] + b.columns[1].cost*b.inverse[1][axis] + b.columns[2].cost*b.inverse[2][axis])
			if math.Abs(value) > slope[axis]+1e-11 {
				beyond = axis
			}
			dual[axis] = value
		}
		if beyond < 0 {
			break
		}
		b.enter(deviation(beyond, -math.Copysign(1, dual[beyond]), slope))
	}
	for axis, value := range dual {
		if !(math.Abs(value) <= slope[axis]) {
			dual[axis] = math.Copysign(slope[axis], value)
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
