package bound

import (
	"math"

	"github.com/sra/sra/model"
)

// The constraints on one machine in one resource, each a row of the master, in points.
const (
	goalRow = iota // the load, less the deviation, is the goal
	topRow         // the load is within its top
	roomRow        // the arrivals are within the room
	rowKinds
)

// fluid is the linear relaxation of a pool in all its resources at once, by its Lagrangian dual:
// each machine charges for load, and each shard goes where it pays least. Planes see only pairs of
// resources, so this does better with many. A round takes time as shards × machines, and it runs
// only where the budget covers enough of them.
type fluid struct {
	*pool
	meter  *meter
	master master // its blocks are the shards, then the machines that may be returned
	width  int
	shard  []model.ShardID
	home   []int32   // per shard: its place among the machines, or -1
	unit   []float64 // machine × resource: points per unit of amount
	limit  []float64 // per row of a machine: the right-hand side
	choice choice

	// At the posted prices.
	prices           []float64
	toStay, toArrive []float64 // machine × resource: the charge per unit of amount
	tolls            []float64
	offers           []lodging // per shard
}

// lodging is what a shard pays at home and at the cheapest other machine, which is -1 if none.
type lodging struct {
	stay, leave float64
	at          int32
}

// fluidPass estimates the steps in which every shard looks at every machine.
func fluidPass(p *pool) float64 {
	width := float64(len(p.Problem.Resources))
	return float64(p.shards) * (float64(len(p.machines))*(2+0.7*width) + 250*width)
}

func (f *fluid) post(prices []float64) {
	f.prices = append(f.prices[:0], prices...)
	for n, r := range f.master.rows {
		f.prices[n] = min(max(f.prices[n], r.low), r.high)
	}
	for cell, unit := range f.unit {
		rows := f.prices[cell*rowKinds:]
		f.toStay[cell] = unit * (rows[goalRow] + rows[topRow])
		f.toArrive[cell] = f.toStay[cell] + unit*rows[roomRow]
	}
	f.tolls = f.prices[len(f.limit):][:len(f.budgets)]
	f.meter.count(3 * len(prices))
}

// shop finds the lodging of the shards from first up to end. It returns false if interrupted.
func (f *fluid) shop(first, end int) bool {
	return f.meter.spread(end-first, func(_, n int) int {
		n += first
		s, home, demand := f.shard[n], f.home[n], f.Problem.Demand.Row(int(f.shard[n]))
		var buffer [16]float64
		amounts := buffer[:0]
		for _, amount := range demand {
			amounts = append(amounts, float64(amount))
		}
		found := lodging{stay: math.Inf(1), leave: math.Inf(1), at: -1}
		if home >= 0 {
			found.stay = dot(amounts, f.toStay[int(home)*f.width:]) + f.surcharge(demand, int(home))
		}
		for i, m := range f.machines {
			if cost := dot(amounts, f.toArrive[i*f.width:]); cost < found.leave && int32(i) != home && f.admits(s, m) {
				if cost += f.surcharge(demand, i); cost < found.leave {
					found.leave, found.at = cost, int32(i)
				}
			}
		}
		found.leave += f.toll(f.tolls, s)
		f.offers[n] = found
		return len(f.machines) * (20 + 7*f.width) / 10
	})
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for n := range a {
		sum += a[n] * b[n]
	}
	return sum
}

// excess returns the points by which one shard alone takes a machine past its goal in a resource.
// They are imbalance whatever else the machine holds, which a share of the shard would hide.
func (f *fluid) excess(cell int, amount int64) float64 {
	return max(0, f.unit[cell]*float64(amount)-max(0, f.limit[cell*rowKinds+goalRow]))
}

// surcharge returns what the excess of a shard on machine i costs beyond the price of its load.
func (f *fluid) surcharge(demand []int64, i int) (sum float64) {
	for r, amount := range demand {
		cell := i*f.width + r
		sum += (f.Problem.Resources[r].Weight - f.prices[cell*rowKinds+goalRow]) * f.excess(cell, amount)
	}
	return sum
}

// prove returns the bound that the mean prices give, or 0 if it is interrupted.
func (f *fluid) prove() float64 {
	if f.post(f.master.mean); !f.shop(0, len(f.shard)) {
		return 0
	}
	clear(f.choice.kept)
	clear(f.choice.vacant)
	cost, magnitude, dearest := 0.0, 0.0, make([]float64, f.width)
	for row, limit := range f.limit {
		cell := row / rowKinds
		f.choice.kept[cell/f.width] -= f.prices[row] * limit
		magnitude += math.Abs(f.prices[row]) * (math.Abs(limit) + 100)
		dearest[cell%f.width] = max(dearest[cell%f.width], (rowKinds+1)*(math.Abs(f.prices[row])+f.Problem.Resources[cell%f.width].Weight)*f.unit[cell])
	}
	for n, found := range f.offers {
		if home := f.home[n]; home >= 0 {
			f.choice.kept[home] += min(found.stay, found.leave)
			f.choice.vacant[home] += found.leave
		} else {
			cost += found.leave
		}
	}
	for r := range dearest {
		magnitude += dearest[r] * f.demand(f.shard, r)
	}
	return f.conclude(cost+f.choice.settle(f.quotas), f.tolls, magnitude)
}
