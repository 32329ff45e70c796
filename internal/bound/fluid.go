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

// fluidBatches is how often in a round the prices move.
const fluidBatches = 64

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

func fluidBound(p *pool, meter *meter, end float64) (best float64) {
	f := newFluid(p, meter)
	rounds := schedule{meter: meter, master: &f.master, end: end, reserve: 1, scale: float64(len(p.machines)), round: f.round}
	for _, precision := range []float64{10 * rough, rough / 10, polished} {
		rounds.run(precision, math.MaxInt)
		best = max(best, f.prove())
		if !meter.before(end - 2*rounds.roundTime) {
			break
		}
	}
	return best
}

func newFluid(p *pool, meter *meter) *fluid {
	f := &fluid{pool: p, meter: meter, width: len(p.Problem.Resources), choice: newChoice(len(p.machines))}
	f.master = master{pace: 1}
	for i, m := range p.machines {
		for _, s := range p.own[i] {
			f.shard, f.home = append(f.shard, s), append(f.home, int32(i))
		}
		for r := range f.width {
			f.addRows(m, r)
		}
	}
	for _, s := range p.homeless {
		f.shard, f.home = append(f.shard, s), append(f.home, -1)
	}
	p.addSharedRows(&f.master, make([]float64, len(p.budgets)), make([]float64, len(p.quotas)), 1, 1)
	f.toStay, f.toArrive, f.offers = make([]float64, len(f.unit)), make([]float64, len(f.unit)), make([]lodging, len(f.shard))
	f.master.blocks = make([][]option, len(f.shard))
	for n, home := range f.home {
		if home >= 0 {
			f.offer(n, home)
		}
	}
	for q, owed := range p.quotas {
		for _, i := range owed.payers {
			f.offerReturn(i, len(f.limit)+len(p.budgets)+q)
		}
	}
	return f
}

func (f *fluid) addRows(m model.MachineID, r int) {
	unit := f.Measure.PerUnit(m)[r]
	_, goal := f.term(m, r)
	fixed, weight := float64(f.fixed.Row(int(m))[r]), f.Problem.Resources[r].Weight
	limits := [rowKinds]float64{goal - fixed, float64(f.top.Row(int(m))[r]) - fixed, float64(f.room.Row(int(m))[r])}
	rows := [rowKinds]row{{low: -weight, high: weight}}
	if !f.Problem.Resources[r].BalanceOnly {
		rows[topRow].high = math.Inf(1)
	}
	if f.oneWay(r) {
		rows[roomRow].high = math.Inf(1)
	}
	for kind, constraint := range rows {
		constraint.gain, constraint.surplus = max(weight, 0.1)/100, -unit*limits[kind]
		f.limit = append(f.limit, unit*limits[kind])
		f.master.reprice(int(f.master.addRow(constraint)))
	}
	f.unit = append(f.unit, unit)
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

// offer gives the master the option of shard n on machine i.
func (f *fluid) offer(n int, i int32) {
	m, moves, cost := &f.master, i != f.home[n], 0.0
	for r, amount := range f.Problem.Demand.Row(int(f.shard[n])) {
		cell := int(i)*f.width + r
		points, excess := f.unit[cell]*float64(amount), f.excess(cell, amount)
		cost += f.Problem.Resources[r].Weight * excess
		for kind, amount := range [rowKinds]float64{points - excess, points, points} {
			if row := cell*rowKinds + kind; m.rows[row].high > 0 && (moves || kind != roomRow) {
				m.add(int32(row), amount)
			}
		}
	}
	if moves {
		f.addUse(m, len(f.limit), f.shard[n], 1)
	}
	m.offer(n, option{cost: cost, entries: m.collect()})
}

// offerReturn adds a block that keeps machine i or returns it, which takes its limits to 0.
func (f *fluid) offerReturn(i int32, quotaRow int) {
	m := &f.master
	for row := int(i) * f.width * rowKinds; row < int(i+1)*f.width*rowKinds; row++ {
		if m.rows[row].high > 0 {
			m.add(int32(row), f.limit[row])
		}
	}
	m.add(int32(quotaRow), 1)
	options := [2]option{{lasting: true}, {entries: m.collect(), lasting: true}}
	if f.Problem.Machines[f.machines[i]].Borrowed {
		options[0], options[1] = options[1], options[0]
	}
	m.blocks = append(m.blocks, nil)
	for _, o := range options {
		m.offer(len(m.blocks)-1, o)
	}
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

func (f *fluid) round() {
	m, batch := &f.master, max(leastBatch, len(f.shard)/fluidBatches)
	for first := 0; first < len(f.shard); first += batch {
		end := min(first+batch, len(f.shard))
		if f.post(m.prices); !f.shop(first, end) {
			return
		}
		for n := first; n < end; n++ {
			if found := f.offers[n]; found.leave < found.stay {
				f.offer(n, found.at)
			} else if f.home[n] >= 0 {
				f.offer(n, f.home[n])
			}
			m.balance(n)
		}
		m.average(float64(end-first) / float64(len(f.shard)))
	}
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
