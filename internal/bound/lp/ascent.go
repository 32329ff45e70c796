package lp

import (
	"math"

	"github.com/sra/sra/internal/bound/bundle"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/model"
)

// batchesPerRound is how often in a round the prices move.
const batchesPerRound, leastBatch = 64, 8

// Bound looks for prices until the stage ends, and returns the best bound. It proves one at each
// precision, so that an interrupt loses little.
func Bound(p *relax.Pool, stage pace.Stage) (best float64) {
	x := newRelaxation(p, stage.Pace)
	rounds := bundle.Rounds{Stage: stage, Master: &x.master, Reserve: roundCost(p, 1) / max(1, roundCost(p, stride(p))), Machines: float64(len(p.Machines)), Round: x.round}
	for _, precision := range []float64{10 * bundle.Rough, bundle.Rough / 10, bundle.Fine} {
		rounds.Run(precision, math.MaxInt)
		best = max(best, x.prove())
		if stage.Left() <= 2*rounds.RoundTime {
			break
		}
	}
	return best
}

func newRelaxation(p *relax.Pool, pace *pace.Pace) *relaxation {
	x := &relaxation{Pool: p, pace: pace, width: len(p.Problem.Resources), returns: relax.NewReturns(len(p.Machines))}
	x.master = bundle.Master{StepSize: 1}
	for i, m := range p.Machines {
		for _, s := range p.Own[i] {
			x.shard, x.home = append(x.shard, s), append(x.home, int32(i))
		}
		for r := range x.width {
			x.addRows(m, r)
		}
	}
	for _, s := range p.MustMove {
		x.shard, x.home = append(x.shard, s), append(x.home, -1)
	}
	p.AddSharedRows(&x.master, make([]float64, len(p.Budgets)), make([]float64, len(p.Quotas)), 1, 1)
	x.toStay, x.toArrive, x.best = make([]float64, len(x.unit)), make([]float64, len(x.unit)), make([]assignment, len(x.shard))
	x.master.Blocks = make([][]bundle.Column, len(x.shard))
	for n, home := range x.home {
		if home >= 0 {
			x.offer(n, home)
		}
	}
	for q, owed := range p.Quotas {
		for _, i := range owed.Payers {
			x.offerReturn(i, len(x.limit)+len(p.Budgets)+q)
		}
	}
	for cell := range x.unit {
		x.offerDeviations(cell)
	}
	return x
}

func (x *relaxation) addRows(m model.MachineID, r int) {
	unit := x.Measure.PerUnit(m)[r]
	_, goal := x.Term(m, r)
	fixed, weight := float64(x.Fixed.Row(int(m))[r]), x.Problem.Resources[r].Weight
	limits := [rowKinds]float64{goal - fixed, float64(x.Most.Row(int(m))[r]) - fixed, float64(x.Arrivals.Row(int(m))[r])}
	low, high := x.Curve(m, r).Range()
	rows := [rowKinds]bundle.Row{{Low: low * weight, High: high * weight}}
	if !x.Problem.Resources[r].BalanceOnly {
		rows[mostRow].High = math.Inf(1)
	}
	if x.OneWay(r) {
		rows[arrivalsRow].High = math.Inf(1)
	}
	for kind, constraint := range rows {
		constraint.Scale, constraint.Residual = max(weight, 0.1)/100, -unit*limits[kind]
		x.limit = append(x.limit, unit*limits[kind])
		x.master.Reprice(int(x.master.AddRow(constraint)))
	}
	x.unit = append(x.unit, unit)
}

// offer gives the master the column of shard n on machine i.
func (x *relaxation) offer(n int, i int32) {
	m, moves, cost := &x.master, i != x.home[n], 0.0
	for r, amount := range x.Problem.Demand.Row(int(x.shard[n])) {
		cell := int(i)*x.width + r
		points, excess := x.unit[cell]*float64(amount), x.excess(cell, amount)
		cost += x.term(cell, excess)
		for kind, amount := range [rowKinds]float64{points - excess, points, points} {
			if row := cell*rowKinds + kind; m.Rows[row].High > 0 && (moves || kind != arrivalsRow) {
				m.Add(int32(row), amount)
			}
		}
	}
	if moves {
		x.AddUse(m, len(x.limit), x.shard[n], 1)
		cost += x.MovePrice(x.shard[n])
	}
	m.Offer(n, bundle.Column{Cost: cost, Entries: m.Collect()})
}

// offerReturn adds a block that keeps machine i or returns it, which takes its limits to 0.
func (x *relaxation) offerReturn(i int32, quotaRow int) {
	m := &x.master
	for row := int(i) * x.width * rowKinds; row < int(i+1)*x.width*rowKinds; row++ {
		if m.Rows[row].High > 0 {
			m.Add(int32(row), x.limit[row])
		}
	}
	m.Add(int32(quotaRow), 1)
	columns := [2]bundle.Column{{Permanent: true}, {Entries: m.Collect(), Permanent: true}}
	if x.Borrowed(i) {
		columns[0], columns[1] = columns[1], columns[0]
	}
	m.Blocks = append(m.Blocks, nil)
	for _, o := range columns {
		m.Offer(len(m.Blocks)-1, o)
	}
}

// offerDeviations adds a block that mixes the kinks of a cell's curve. The imbalance needs none, as the
// limits of the price say all.
func (x *relaxation) offerDeviations(cell int) {
	m, kinks := &x.master, x.curve(cell).Kinks
	if len(kinks) == 1 {
		return
	}
	m.Blocks = append(m.Blocks, nil)
	for _, kink := range kinks {
		m.Add(int32(cell*rowKinds+goalRow), -kink)
		m.Offer(len(m.Blocks)-1, bundle.Column{Cost: x.term(cell, kink), Entries: m.Collect(), Permanent: true})
	}
}

func (x *relaxation) round() {
	m, batch := &x.master, max(leastBatch, len(x.shard)/batchesPerRound)
	x.rounds++
	for first := 0; first < len(x.shard); first += batch {
		end := min(first+batch, len(x.shard))
		x.setPrices(m.Prices)
		if !x.assign(first, end, stride(x.Pool)) {
			return
		}
		for n := first; n < end; n++ {
			if found := x.best[n]; found.leave < found.stay {
				x.offer(n, found.at)
			} else if x.home[n] >= 0 {
				x.offer(n, x.home[n])
			}
			m.Balance(n)
		}
		m.Average(float64(end-first) / float64(len(x.shard)))
	}
}
