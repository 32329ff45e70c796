package lp

import (
	"math"

	"github.com/sra/sra/internal/bound/bundle"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/model"
)

// The constraints on one machine in one resource, each a row of the master, in points.
const (
	goalRow     = iota // the load, less the deviation, is the goal
	mostRow            // the load is within the most that it may hold
	arrivalsRow        // the arrivals are within the room
	rowKinds
)

// relaxation is the linear relaxation of a pool in all its resources at once, by its Lagrangian dual:
// each machine charges for load, and each shard goes where it pays least. Planes see only pairs of
// resources, so this does better with many. A round takes time as shards × machines, and it runs
// only where the budget covers enough of them.
type relaxation struct {
	*relax.Pool
	pace    *pace.Pace
	master  bundle.Master // its blocks are the shards, the machines that may be returned, and the deviations
	width   int
	rounds  int // so far
	shard   []model.ShardID
	home    []int32   // per shard: its place among the machines, or -1
	unit    []float64 // machine × resource: points per unit of amount
	limit   []float64 // per row of a machine: the right-hand side
	returns relax.Returns

	// At the current prices.
	prices           []float64
	toStay, toArrive []float64 // machine × resource: the charge per unit of amount
	budgetPrices     []float64
	best             []assignment // per shard
}

// assignment is what a shard costs at home and at the cheapest other machine, which is -1 if none.
type assignment struct {
	stay, leave float64
	at          int32
}

// stride returns at one in how many machines a shard looks in a round. Where moves have a price, most
// shards stay, and a few dozen machines offer one that leaves nearly as much as all would.
func stride(p *relax.Pool) int {
	const looks = 50
	if !p.Priced() {
		return 1
	}
	return max(1, len(p.Machines)/looks)
}

// roundCost estimates the steps in which every shard looks at one in so many machines.
func roundCost(p *relax.Pool, stride int) float64 {
	width := float64(len(p.Problem.Resources))
	return float64(p.Shards) * (float64(len(p.Machines)/stride)*(2+0.7*width) + 250*width)
}

// Work estimates the steps of so many rounds, of which the last is the proof.
func Work(p *relax.Pool, rounds float64) float64 {
	return (rounds-1)*roundCost(p, stride(p)) + roundCost(p, 1)
}

func (x *relaxation) setPrices(prices []float64) {
	x.prices = append(x.prices[:0], prices...)
	for n, r := range x.master.Rows {
		x.prices[n] = min(max(x.prices[n], r.Low), r.High)
	}
	for cell, unit := range x.unit {
		rows := x.prices[cell*rowKinds:]
		x.toStay[cell] = unit * (rows[goalRow] + rows[mostRow])
		x.toArrive[cell] = x.toStay[cell] + unit*rows[arrivalsRow]
	}
	x.budgetPrices = x.prices[len(x.limit):][:len(x.Budgets)]
	x.pace.Spend(int64(3 * len(prices)))
}

// assign finds the best assignment of the shards from first up to end, each among one in
// stride of the machines. It returns false if interrupted.
func (x *relaxation) assign(first, end, stride int) bool {
	return x.pace.Parallel(x.pace.Threads, end-first, 32, func(_, n int) int64 {
		n += first
		s, home, demand := x.shard[n], x.home[n], x.Problem.Demand.Row(int(x.shard[n]))
		var buffer [16]float64
		amounts := buffer[:0]
		for _, amount := range demand {
			amounts = append(amounts, float64(amount))
		}
		found := assignment{stay: math.Inf(1), leave: math.Inf(1), at: -1}
		if home >= 0 {
			found.stay = dot(amounts, x.toStay[int(home)*x.width:]) + x.excessCost(demand, int(home))
		}
		for i := (n + x.rounds) % stride; i < len(x.Machines); i += stride {
			if cost := dot(amounts, x.toArrive[i*x.width:]); cost < found.leave && int32(i) != home && x.Admits(s, x.Machines[i]) {
				cost += x.excessCost(demand, i)
				if cost < found.leave {
					found.leave, found.at = cost, int32(i)
				}
			}
		}
		found.leave += x.BudgetPrice(x.budgetPrices, s) + x.MovePrice(s)
		x.best[n] = found
		return int64(len(x.Machines) / stride * (20 + 7*x.width) / 10)
	})
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for n := range a {
		sum += a[n] * b[n]
	}
	return sum
}

func (x *relaxation) curve(cell int) *relax.Curve {
	return x.Curve(x.Machines[cell/x.width], cell%x.width)
}

// term returns the cost of a deviation in a cell, which is a machine and a resource.
func (x *relaxation) term(cell int, deviation float64) float64 {
	return x.Problem.Resources[cell%x.width].Weight * x.curve(cell).At(deviation)
}

// excess returns the points by which one shard alone takes a machine past its goal in a resource.
// A convex curve charges for them whatever else the machine holds, which a share of the shard would hide.
func (x *relaxation) excess(cell int, amount int64) float64 {
	return max(0, x.unit[cell]*float64(amount)-max(0, x.limit[cell*rowKinds+goalRow]))
}

// excessCost returns what the excess of a shard on machine i costs beyond the price of its load.
func (x *relaxation) excessCost(demand []int64, i int) (sum float64) {
	for r, amount := range demand {
		cell := i*x.width + r
		if excess := x.excess(cell, amount); excess > 0 {
			sum += (x.Problem.Resources[r].Weight*(x.curve(cell).At(excess)/excess) - x.prices[cell*rowKinds+goalRow]) * excess
		}
	}
	return sum
}

// prove returns the bound that the mean prices give, or 0 if it is interrupted.
func (x *relaxation) prove() float64 {
	x.setPrices(x.master.Mean)
	if !x.assign(0, len(x.shard), 1) {
		return 0
	}
	clear(x.returns.Kept)
	clear(x.returns.Vacant)
	cost, magnitude, highest := 0.0, 0.0, make([]float64, x.width)
	for row, limit := range x.limit {
		cell := row / rowKinds
		x.returns.Kept[cell/x.width] -= x.prices[row] * limit
		magnitude += math.Abs(x.prices[row]) * (math.Abs(limit) + 100)
		highest[cell%x.width] = max(highest[cell%x.width], (rowKinds+1)*(math.Abs(x.prices[row])+x.Problem.Resources[cell%x.width].Weight)*x.unit[cell])
	}
	for cell := range x.unit {
		if price, weight := x.prices[cell*rowKinds+goalRow], x.Problem.Resources[cell%x.width].Weight; weight > 0 {
			deviation, value := x.curve(cell).Touch(price / weight)
			x.returns.Kept[cell/x.width] += weight*value - price*deviation
		}
	}
	for n, found := range x.best {
		if home := x.home[n]; home >= 0 {
			x.returns.Kept[home] += min(found.stay, found.leave)
			x.returns.Vacant[home] += found.leave
		} else {
			cost += found.leave
		}
	}
	for r := range highest {
		magnitude += highest[r] * x.Demand(x.shard, r)
	}
	return x.Conclude(cost+x.returns.Cheapest(x.Quotas), x.budgetPrices, magnitude)
}
