package lagrange

import (
	"math"

	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/model"
)

const (
	// roundingError widens each limit, relative to its size, by more than the rounding of a sum of loads.
	roundingError = 1e-10
	// A machine with little room sees the grid magnified, in steps. Powers of two keep that exact.
	zoomStep, maxZoom = 4, 16
)

// level is a zoom level, for the machines that see the grid at that zoom. A full machine can take only
// the smallest shards, whose exact size then decides its imbalance.
type level struct {
	zoom  point
	items []item // next to the shards that fit the magnified grid, at interpolated prices
	table *table
}

// subproblem is one machine of a relaxation. Amounts are in the cells of its level.
type subproblem struct {
	level  *level
	slope  point // points of imbalance per cell, which the curves bend
	curves [2]*relax.Curve
	points point // of utilization per cell
	goal   point // the goal, less the load that cannot leave
	most   point // the most that it may hold besides that load
	room   point // the most that may arrive
	shards []model.ShardID
	own    []point // their demands
	stuck  bool    // holds another shard, which fits nowhere else

	// Its last solution.
	left    []float32 // per own shard: the share of it that left
	arrived [3]portion
	dual    point // a start for the next
}

// setUpSubproblems gives each machine its subproblem. The slices of all are cut from one array each.
func (x *relaxation) setUpSubproblems(f *frame) {
	levels := map[point]*level{}
	own, shards, left := make([]point, 0, x.Shards), make([]model.ShardID, 0, x.Shards), make([]float32, x.Shards)
	for i, m := range x.Machines {
		s, first := &x.subproblems[i], len(own)
		fixed, most, room := f.of(x.Fixed.Row(int(m))), f.of(x.Most.Row(int(m))), f.of(x.Arrivals.Row(int(m)))
		room = x.cells(room.plus(roundingError, room))
		zoom := x.zoomFor(room)
		if levels[zoom] == nil {
			levels[zoom] = &level{zoom: zoom}
			x.levels = append(x.levels, levels[zoom])
		}
		for _, shard := range x.Own[i] {
			if demand := f.of(x.Problem.Demand.Row(int(shard))); demand.within(f.reach) {
				own, shards = append(own, x.cells(demand).times(zoom)), append(shards, shard)
			} else {
				fixed, s.stuck = fixed.plus(1, demand), true
			}
		}
		s.level, s.own, s.shards, s.left = levels[zoom], own[first:], shards[first:], left[first:len(own)]
		slope, goal := f.terms(x.Pool, m)
		cell := x.cell.over(zoom)
		s.slope, s.goal = slope.times(cell), goal.plus(-1, fixed).over(cell)
		s.curves, s.points = f.curves(x.Pool, m)
		s.points = s.points.times(cell)
		s.most, s.room = most.plus(roundingError, most).plus(-1, fixed).over(cell), room.times(zoom)
		for axis, curve := range s.curves {
			_, steepest := curve.Range()
			slope[axis] *= steepest
		}
		x.scale += slope.dot(goal.plus(1, fixed).plus(float64(1+len(s.own)), f.extent))
	}
}

func (x *relaxation) zoomFor(room point) point {
	zoom := point{1, 1}
	for axis := range zoom {
		for zoom[axis] < maxZoom && room[axis]*zoom[axis]*zoomStep <= float64(x.size) {
			zoom[axis] *= zoomStep
		}
	}
	return zoom
}

func (x *relaxation) setUpLevel(z *level) {
	overflow := x.overflow
	for axis, zoom := range z.zoom {
		if zoom > 1 {
			overflow[axis] = math.Inf(1)
		}
	}
	z.table, z.items = newTable(x.grid, overflow), x.itemsAt(z.zoom)
}

// itemsAt lists the items next to the shards, on the grid at a zoom.
func (x *relaxation) itemsAt(zoom point) (items []item) {
	weight := make([]float64, x.nodes())
	add := func(demands []point, factor point) {
		for _, demand := range demands {
			demand = demand.times(factor)
			if demand.within(point{float64(x.size), float64(x.size)}) {
				nodes, weights := x.corners(demand)
				for c, node := range nodes {
					weight[node] += weights[c]
				}
			}
		}
	}
	for i := range x.subproblems {
		add(x.subproblems[i].own, zoom.over(x.subproblems[i].level.zoom))
	}
	add(x.incoming, zoom)
	for node := 1; node < len(weight); node++ { // node 0 is nothing, and free
		if weight[node] > 0 {
			items = append(items, item{node: node, i: node % x.width, j: node / x.width, weight: weight[node]})
		}
	}
	x.pace.Spend(int64(10 * (x.Shards + x.nodes())))
	return items
}

// setTerms sets terms to the cost of the machine on each axis, by the cells above its goal.
func (s *subproblem) setTerms(terms *[2]relax.Curve) {
	for axis, curve := range s.curves {
		terms[axis].Rescale(curve, s.points[axis], s.slope[axis])
	}
}

// load returns what the machine holds in its last solution, besides the load that cannot leave.
func (s *subproblem) load() (load point) {
	for n, left := range s.left {
		load = load.plus(1-float64(left), s.own[n])
	}
	for _, arrived := range s.arrived {
		load = load.plus(arrived.share, arrived.load)
	}
	return load
}
