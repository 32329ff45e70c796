package bound

import (
	"math"

	"github.com/sra/sra/model"
)

// fluidBatches is how often in a round the prices move.
const fluidBatches = 64

// fluidBound looks for prices until end, and returns the best bound. It proves one at each
// precision, so that an interrupt loses little.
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
	if f.borrowed(i) {
		options[0], options[1] = options[1], options[0]
	}
	m.blocks = append(m.blocks, nil)
	for _, o := range options {
		m.offer(len(m.blocks)-1, o)
	}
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
