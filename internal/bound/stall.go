package bound

import (
	"math"

	"github.com/sra/sra/model"
)

const (
	// leeway widens each limit, relative to its size, by more than the rounding of a sum of loads.
	leeway = 1e-10
	// A machine with little room sees the grid magnified, in steps. Powers of two keep that exact.
	zoomStep, maxZoom = 4, 16
)

// hall serves the machines that see the market's grid at one zoom. A full machine can take only
// the smallest shards, whose exact size then decides its imbalance.
type hall struct {
	zoom  point
	goods []good // next to the shards that fit the magnified grid, at interpolated prices
	table *table
}

// stall is a machine in a market. Amounts are in the cells of its hall.
type stall struct {
	hall   *hall
	slope  point // points of imbalance per cell
	need   point // the goal, less the load that cannot leave
	top    point // the most that it may hold besides that load
	room   point // the most that may arrive
	shards []model.ShardID
	own    []point // their demands
	stuck  bool    // holds another shard, which fits nowhere else

	// Its last trade.
	left   []float32 // per own shard: the share of it that left
	bought [3]purchase
	dual   point // a start for the next
}

// setUpStalls gives each machine its stall. The slices of all are cut from one array each.
func (k *market) setUpStalls(f *frame) {
	halls := map[point]*hall{}
	own, shards, left := make([]point, 0, k.shards), make([]model.ShardID, 0, k.shards), make([]float32, k.shards)
	for i, m := range k.machines {
		s, first := &k.stalls[i], len(own)
		fixed, top, room := f.of(k.fixed.Row(int(m))), f.of(k.top.Row(int(m))), f.of(k.room.Row(int(m)))
		room = k.cells(room.plus(leeway, room))
		zoom := k.zoomFor(room)
		if halls[zoom] == nil {
			halls[zoom] = &hall{zoom: zoom}
			k.halls = append(k.halls, halls[zoom])
		}
		for _, shard := range k.own[i] {
			if demand := f.of(k.Problem.Demand.Row(int(shard))); demand.within(f.reach) {
				own, shards = append(own, k.cells(demand).times(zoom)), append(shards, shard)
			} else {
				fixed, s.stuck = fixed.plus(1, demand), true
			}
		}
		s.hall, s.own, s.shards, s.left = halls[zoom], own[first:], shards[first:], left[first:len(own)]
		slope, goal := f.terms(k.pool, m)
		cell := k.cell.over(zoom)
		s.slope, s.need = slope.times(cell), goal.plus(-1, fixed).over(cell)
		s.top, s.room = top.plus(leeway, top).plus(-1, fixed).over(cell), room.times(zoom)
		k.scale += slope.dot(goal.plus(1, fixed).plus(float64(1+len(s.own)), f.extent))
	}
}

func (k *market) zoomFor(room point) point {
	zoom := point{1, 1}
	for axis := range zoom {
		for zoom[axis] < maxZoom && room[axis]*zoom[axis]*zoomStep <= float64(k.size) {
			zoom[axis] *= zoomStep
		}
	}
	return zoom
}

func (k *market) setUpHall(h *hall) {
	overflow := k.overflow
	for axis, zoom := range h.zoom {
		if zoom > 1 {
			overflow[axis] = math.Inf(1)
		}
	}
	h.table, h.goods = newTable(k.grid, overflow), k.stock(h.zoom)
}

// stock lists the goods next to the shards, on the grid at a zoom.
func (k *market) stock(zoom point) (goods []good) {
	supply := make([]float64, k.nodes())
	add := func(demands []point, factor point) {
		for _, demand := range demands {
			if demand = demand.times(factor); demand.within(point{float64(k.size), float64(k.size)}) {
				nodes, weights := k.corners(demand)
				for c, node := range nodes {
					supply[node] += weights[c]
				}
			}
		}
	}
	for i := range k.stalls {
		add(k.stalls[i].own, zoom.over(k.stalls[i].hall.zoom))
	}
	add(k.waiting, zoom)
	for node := 1; node < len(supply); node++ { // node 0 is nothing, and free
		if supply[node] > 0 {
			goods = append(goods, good{node: node, i: node % k.width, j: node / k.width, supply: supply[node]})
		}
	}
	k.meter.count(10 * (k.shards + k.nodes()))
	return goods
}

// load returns what the stall holds after its last trade, besides the load that cannot leave.
func (s *stall) load() (load point) {
	for n, left := range s.left {
		load = load.plus(1-float64(left), s.own[n])
	}
	for _, bought := range s.bought {
		load = load.plus(bought.share, bought.load)
	}
	return load
}
