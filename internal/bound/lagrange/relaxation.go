package lagrange

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
)

// How hard a machine tries, in a round of the ascent and when the bound is proven: sets of its
// shards for each point of doubt and each cell across the grid.
const roundEffort, proofEffort = 0.5, 16.0

// relaxation is the Lagrangian relaxation of "every shard ends on one machine" for one pool in one
// plane. Shards have prices, and each machine is a subproblem of its own: it pays for the shards
// that leave it and is paid for those that arrive. In a real plan these payments cancel, so for any
// prices the sum of the machines' least costs is a lower bound. Budgets have a shadow price too.
type relaxation struct {
	*relax.Pool
	grid
	pace        *pace.Pace
	moves       float64 // the plane's share of the price of the moves
	cell        point   // the amounts that one cell spans
	overflow    point   // as in a table
	levels      []*level
	subproblems []subproblem // per machine of the pool
	incoming    []point      // the shards that must move
	solvers     []solver
	returns     relax.Returns
	scale       float64 // points: the size of the terms that do not depend on prices

	items        []item
	prices       []float64 // per node, of the items
	budgetPrices []float64 // per budget
	quotaPrices  []float64 // per quota: the price of returning a machine, which only guides the search
}

func newRelaxation(p *relax.Pool, f *frame, size int, pace *pace.Pace) *relaxation {
	x := &relaxation{
		Pool: p, grid: newGrid(size), pace: pace, moves: f.moves, cell: f.extent.over(point{float64(size), float64(size)}),
		subproblems: make([]subproblem, len(p.Machines)), solvers: make([]solver, pace.Threads), returns: relax.NewReturns(len(p.Machines)),
		budgetPrices: make([]float64, len(p.Budgets)), quotaPrices: make([]float64, len(p.Quotas)),
	}
	x.overflow, x.prices = f.overflow.times(x.cell), make([]float64, x.nodes())
	x.setUpSubproblems(f)
	for _, shard := range p.MustMove {
		// One beyond the grid fits nowhere and leaves no plan to bound, so it may as well be smaller.
		x.incoming = append(x.incoming, x.cells(f.of(p.Problem.Demand.Row(int(shard)))))
	}
	x.items = x.itemsAt(point{1, 1})
	for _, z := range x.levels {
		x.setUpLevel(z)
	}
	pace.Spend(int64(30*p.Shards + 100*len(p.Machines)))
	return x
}

// cells converts amounts to a point on the grid, or to the nearest one.
func (x *relaxation) cells(amounts point) point {
	return point{min(amounts[0]/x.cell[0], float64(x.size)), min(amounts[1]/x.cell[1], float64(x.size))}
}

// highestPrice returns the price above which a machine would gain from taking an item without end.
func (x *relaxation) highestPrice(g *item) (price float64) {
	for axis, cells := range g.demand() {
		if cells > 0 {
			price += cells * x.overflow[axis]
		}
	}
	return price
}

// setPrices sets the prices of the items, the budgets and the quotas, which come in that order.
func (x *relaxation) setPrices(prices []float64) {
	for n := range x.items {
		x.prices[x.items[n].node] = min(prices[n], x.highestPrice(&x.items[n]))
	}
	for b := range x.budgetPrices {
		x.budgetPrices[b] = max(0, prices[len(x.items)+b])
	}
	copy(x.quotaPrices, prices[len(x.items)+len(x.budgetPrices):])
}

// warmStart takes its prices from a relaxation on a coarser grid.
func (x *relaxation) warmStart(coarser *relaxation) {
	shrink := float64(coarser.size) / float64(x.size)
	var prices []float64
	for _, g := range x.items {
		prices = append(prices, coarser.interpolate(coarser.prices, g.demand().times(point{shrink, shrink})))
	}
	x.setPrices(append(append(prices, coarser.budgetPrices...), coarser.quotaPrices...))
}

// fillTable fills the table of a level at the current prices.
func (x *relaxation) fillTable(z *level) {
	for n := range z.items {
		z.items[n].price = x.interpolate(x.prices, z.items[n].demand().over(z.zoom))
	}
	x.pace.Spend(int64(z.table.fill(z.items)))
}

// solve solves some subproblems of a level whose table is filled. It returns false if interrupted.
func (x *relaxation) solve(z *level, subproblems []int32, effort float64) bool {
	return x.pace.Parallel(len(x.solvers), len(subproblems), 32, func(worker, n int) int64 {
		t, i := &x.solvers[worker], subproblems[n]
		t.subproblem, t.table, t.steps, t.leavePrices = &x.subproblems[i], z.table, 0, t.leavePrices[:0]
		vacant := 0.0
		for s, demand := range t.own {
			t.leavePrices = append(t.leavePrices, x.interpolate(x.prices, demand.over(z.zoom))+x.BudgetPrice(x.budgetPrices, t.shards[s])+x.moves*x.MovePrice(t.shards[s]))
			vacant += t.leavePrices[s]
		}
		if t.stuck {
			vacant = math.Inf(1)
		}
		x.returns.Kept[i], x.returns.Vacant[i] = t.solve(effort*float64(x.size)), vacant
		return int64(t.steps + 200 + 20*len(t.own))
	})
}

// prove returns the bound that the current prices give, or 0 if it is interrupted. Once it is hurried,
// the machines that are left try no harder than in a round of the ascent.
func (x *relaxation) prove(hurried func() bool) float64 {
	const batch = 128
	highest := 0.0
	for _, z := range x.levels {
		var subproblems []int32
		for i := range x.subproblems {
			if x.subproblems[i].level == z {
				subproblems = append(subproblems, int32(i))
			}
		}
		x.fillTable(z)
		for some := range slices.Chunk(subproblems, batch) {
			effort := proofEffort
			if hurried() {
				effort = roundEffort
			}
			if !x.solve(z, some, effort) {
				return 0
			}
		}
		highest = max(highest, z.table.magnitude())
	}
	for _, price := range x.prices {
		highest = max(highest, math.Abs(price))
	}
	value := x.returns.Cheapest(x.Quotas)
	for n, s := range x.MustMove {
		value += x.interpolate(x.prices, x.incoming[n]) + x.BudgetPrice(x.budgetPrices, s) + x.moves*x.MovePrice(s)
	}
	return x.Conclude(value, x.budgetPrices, x.scale+highest*float64(x.Weight()))
}
