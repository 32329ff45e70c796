package bound

import (
	"math"
	"slices"
)

// How hard a machine tries, in a round of an auction and when the bound is proven: sets of its
// shards for each point of doubt and each cell across the grid.
const bidZeal, proofZeal = 0.5, 16.0

// market is the Lagrangian relaxation of "every shard ends on one machine" for one pool in one
// plane. Shards have prices, and each machine trades alone: it pays for the shards that leave it
// and is paid for those that arrive. In a real plan these payments cancel, so for any prices the
// sum of the machines' least costs is a lower bound. A toll on each move does the same for budgets.
type market struct {
	*pool
	grid
	meter    *meter
	cell     point // the amounts that one cell spans
	overflow point // as in a table
	halls    []*hall
	stalls   []stall // per machine of the pool
	waiting  []point // the homeless shards
	traders  []trader
	choice   choice
	scale    float64 // points: the size of the terms that do not depend on prices

	goods   []good
	prices  []float64 // per node, of the goods
	tolls   []float64 // per budget
	refunds []float64 // per quota: the price of returning a machine, which only guides the search
}

func newMarket(p *pool, f *frame, size int, meter *meter) *market {
	k := &market{
		pool: p, grid: newGrid(size), meter: meter, cell: f.extent.over(point{float64(size), float64(size)}),
		stalls: make([]stall, len(p.machines)), traders: make([]trader, meter.threads), choice: newChoice(len(p.machines)),
		tolls: make([]float64, len(p.budgets)), refunds: make([]float64, len(p.quotas)),
	}
	k.overflow, k.prices = f.overflow.times(k.cell), make([]float64, k.nodes())
	k.setUpStalls(f)
	for _, shard := range p.homeless {
		// One beyond the grid fits nowhere and leaves no plan to bound, so it may as well be smaller.
		k.waiting = append(k.waiting, k.cells(f.of(p.Problem.Demand.Row(int(shard)))))
	}
	k.goods = k.stock(point{1, 1})
	for _, h := range k.halls {
		k.setUpHall(h)
	}
	meter.count(30*p.shards + 100*len(p.machines))
	return k
}

// cells converts amounts to a point on the grid, or to the nearest one.
func (k *market) cells(amounts point) point {
	return point{min(amounts[0]/k.cell[0], float64(k.size)), min(amounts[1]/k.cell[1], float64(k.size))}
}

// highestPrice returns the price above which a machine would gain from taking a good without end.
func (k *market) highestPrice(g *good) (price float64) {
	for axis, cells := range g.demand() {
		if cells > 0 {
			price += cells * k.overflow[axis]
		}
	}
	return price
}

// post sets the prices of the goods, the tolls and the refunds, which come in that order.
func (k *market) post(prices []float64) {
	for n := range k.goods {
		k.prices[k.goods[n].node] = min(prices[n], k.highestPrice(&k.goods[n]))
	}
	for b := range k.tolls {
		k.tolls[b] = max(0, prices[len(k.goods)+b])
	}
	copy(k.refunds, prices[len(k.goods)+len(k.tolls):])
}

// adopt takes its prices from a market on a coarser grid.
func (k *market) adopt(coarser *market) {
	shrink := float64(coarser.size) / float64(k.size)
	var prices []float64
	for _, g := range k.goods {
		prices = append(prices, coarser.interpolate(coarser.prices, g.demand().times(point{shrink, shrink})))
	}
	k.post(append(append(prices, coarser.tolls...), coarser.refunds...))
}

// open fills the table of a hall at the posted prices.
func (k *market) open(h *hall) {
	for n := range h.goods {
		h.goods[n].price = k.interpolate(k.prices, h.goods[n].demand().over(h.zoom))
	}
	k.meter.count(h.table.fill(h.goods))
}

// trade lets some stalls of an open hall trade. It returns false if interrupted.
func (k *market) trade(h *hall, stalls []int32, zeal float64) bool {
	return k.meter.spread(len(stalls), func(worker, n int) int {
		t, i := &k.traders[worker], stalls[n]
		t.stall, t.table, t.steps, t.fees = &k.stalls[i], h.table, 0, t.fees[:0]
		vacant := 0.0
		for s, demand := range t.own {
			t.fees = append(t.fees, k.interpolate(k.prices, demand.over(h.zoom))+k.toll(k.tolls, t.shards[s]))
			vacant += t.fees[s]
		}
		if t.stuck {
			vacant = math.Inf(1)
		}
		k.choice.kept[i], k.choice.vacant[i] = t.trade(zeal*float64(k.size)), vacant
		return t.steps + 200 + 20*len(t.own)
	})
}

// prove returns the bound that the posted prices give, or 0 if it is interrupted. After overdue,
// the machines that are left try no harder than in an auction.
func (k *market) prove(overdue float64) float64 {
	const batch = 128
	dearest := 0.0
	for _, h := range k.halls {
		var stalls []int32
		for i := range k.stalls {
			if k.stalls[i].hall == h {
				stalls = append(stalls, int32(i))
			}
		}
		k.open(h)
		for some := range slices.Chunk(stalls, batch) {
			zeal := bidZeal
			if k.meter.before(overdue) {
				zeal = proofZeal
			}
			if !k.trade(h, some, zeal) {
				return 0
			}
		}
		dearest = max(dearest, h.table.magnitude())
	}
	for _, price := range k.prices {
		dearest = max(dearest, math.Abs(price))
	}
	value := k.choice.settle(k.quotas)
	for n, s := range k.homeless {
		value += k.interpolate(k.prices, k.waiting[n]) + k.toll(k.tolls, s)
	}
	return k.conclude(value, k.tolls, k.scale+dearest*float64(k.weight()))
}
