package lagrange

import (
	"math"

	"github.com/sra/sra/internal/bound/relax"
)

// portion is a collection of arrivals, and its share in a mix of them.
type portion struct {
	load  point
	share float64
}

// arrival is a collection of arriving shards, and the most that their prices add up to.
type arrival struct {
	load  point
	value float64
}

// solver solves one machine's subproblem at a time: pay the price of each shard that leaves, be paid
// for those that arrive, and bear the cost of the load that results. It holds only scratch space.
type solver struct {
	*subproblem
	table *table
	steps int

	terms       [2]relax.Curve
	leavePrices []float64 // per own shard
	edge        []arrival // the vertices on the far sides of the room, between grid lines
	rowFloor    []float64 // per row: the least of dual·load - value
	flips       []flip
	queue       []keepSet
}

// solve returns a lower bound on the cost of the machine if it is kept, and notes in it what leaves
// and what arrives.
func (t *solver) solve(effort float64) float64 {
	t.setTerms(&t.terms)
	t.findEdge()
	floor, arrivals := t.solveFractional()
	if len(t.own) > maxWhole {
		return floor
	}
	return t.keepWhole(floor, arrivals, effort)
}

func (t *solver) findEdge() {
	t.edge = t.edge[:0]
	for along := range 2 {
		if across := t.room[1-along]; across == math.Floor(across) {
			continue
		}
		first, load := len(t.edge), t.room
		for line := range int(t.room[along]) + 1 {
			load[along] = float64(line)
			t.extendEdge(first, along, load)
		}
		t.steps += 8 * int(t.room[along]+1)
	}
	t.extendEdge(len(t.edge), 0, t.room)
}

// extendEdge appends load to the upper hull that starts at t.edge[first] and runs along an axis.
func (t *solver) extendEdge(first, along int, load point) {
	next := arrival{load, t.table.interpolate(t.table.value, load)}
	if next.value < unreachable*0x1p-64 {
		return
	}
	for n := len(t.edge); n >= first+2; n-- {
		a, b := &t.edge[n-2], &t.edge[n-1]
		if (b.value-a.value)*(load[along]-b.load[along]) > (next.value-b.value)*(b.load[along]-a.load[along]) {
			break
		}
		t.edge = t.edge[:n-1]
	}
	t.edge = append(t.edge, next)
}

// cheapestArrival minimises dual·load - value over the arrivals that fit the room. The interpolated
// table is linear along each axis within a cell, so the least is at a node or on the edge.
func (t *solver) cheapestArrival(dual point) (best arrival, least float64) {
	for _, candidate := range t.edge {
		if cost := dual.dot(candidate.load) - candidate.value; cost < least {
			best, least = candidate, cost
		}
	}
	limit, rows := int(t.room[0]), int(t.room[1])+1
	for j := range rows {
		cost, i := t.table.cheapestInRow(j, limit, dual[0])
		cost += dual[1] * float64(j)
		if cost < least {
			best, least = arrival{point{float64(i), float64(j)}, t.table.value[j*t.table.width+i]}, cost
		}
	}
	t.steps += 2*len(t.edge) + 12*rows
	return best, least
}
