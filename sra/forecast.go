package sra

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/model"
)

type forecast struct {
	s     *solver
	width int
	stuck []float64 // machine × resource, amount
	cost  []float64 // per machine
	price []float64 // pool × resource
	fee   []float64
}

func newForecast(s *solver) *forecast {
	p := s.Problem
	f := &forecast{s: s, width: len(p.Resources)}
	f.stuck, f.cost, f.price = make([]float64, len(p.Machines)*f.width), make([]float64, len(p.Machines)), make([]float64, len(p.Pools)*f.width)
	f.fee = make([]float64, len(p.Machines))
	return f
}

func (f *forecast) learn() {
	s, p := f.s, f.s.Problem
	pools := make([][]model.MachineID, len(p.Pools))
	for m := range model.MachineID(len(p.Machines)) {
		if s.Kept(m) {
			pools[p.Machines[m].Pool] = append(pools[p.Machines[m].Pool], m)
			f.cost[m], f.fee[m] = 0, 0
			for _, v := range s.Visitors(m) {
				if v.In(0) && v.In(s.Waves()) {
					f.fee[m] += s.Price(v.Shard) + 0.001*s.Measure.MeanSize()
				}
			}
		}
	}
	for pool, machines := range pools {
		for r := range f.width {
			dev := func(m model.MachineID) float64 { return s.Measure.Deviation(m, r, s.EndLoad(m)[r]) }
			lean := 0.0
			for _, m := range machines {
				lean += max(-1, min(1, dev(m)))
			}
			sign := math.Copysign(1, lean)
			var units, devs []float64
			for _, m := range machines {
				if u := s.Measure.PerUnit(m)[r]; u > 0 {
					units = append(units, u)
				}
			}
			if len(units) == 0 {
				continue
			}
			slices.Sort(units)
			unit := units[len(units)/5]
			for _, m := range machines {
				if s.Measure.PerUnit(m)[r] <= unit*1.1 {
					devs = append(devs, max(0, sign*dev(m)))
				}
			}
			slices.Sort(devs)
			level := devs[int(float64(len(devs)-1)*tune("Q", 0.75))] * tune("QM", 2)
			f.price[pool*f.width+r] = unit * s.Weight(r) * tune("NETW", 1)
			for _, m := range machines {
				d, u := dev(m), s.Measure.PerUnit(m)[r]
				if u == 0 {
					continue
				}
				if d*sign > 0 && u <= unit*1.1 {
					d = sign * max(0, d*sign-level)
				}
				f.stuck[int(m)*f.width+r] = d / u
				f.cost[m] += s.Weight(r) * max(0, math.Abs(d)-s.Tolerance(r))
			}
			tracef("  r%d lean=%.0f level=%.2f", r, lean, level)
		}
	}
}

func (f *forecast) holds(m model.MachineID, r int) float64 {
	u := f.s.Measure.PerUnit(m)[r]
	if u == 0 {
		return 0
	}
	return f.s.Measure.Target(f.s.Problem.Machines[m].Pool)[r]/u + f.stuck[int(m)*f.width+r]
}

func (f *forecast) choose() []model.MachineID {
	s, p := f.s, f.s.Problem
	net := make([]float64, len(f.price))
	for m := range model.MachineID(len(p.Machines)) {
		if s.Kept(m) {
			for r, load := range s.EndLoad(m) {
				net[int(p.Machines[m].Pool)*f.width+r] += float64(load) - f.holds(m, r)
			}
		}
	}
	worth := func(m model.MachineID) float64 { return f.cost[m] - f.fee[m] }
	var closed, open [][]model.MachineID
	total := 0
	for _, class := range s.Quotas {
		var c, o []model.MachineID
		for _, m := range class.Payers {
			if s.Closed(m) {
				c = append(c, m)
			} else {
				o = append(o, m)
			}
		}
		slices.SortStableFunc(o, func(a, b model.MachineID) int { return cmp.Compare(worth(b), worth(a)) })
		closed, open, total = append(closed, c), append(open, o), total+len(c)
	}
	tracef("  net before %.0f %.0f", net[0]*f.price[0], net[1]*f.price[1])
	const sweeps = 2000
	gain := 0.0
	for sweep := range sweeps {
		temperature := 0.3 * s.Measure.MeanSize() * math.Pow(0.001, float64(sweep)/sweeps)
		for c := range closed {
			pool := int(s.Quotas[c].Pool) * f.width
			for i, e := range closed[c] {
				if len(open[c]) == 0 {
					break
				}
				u := s.Rand.Float64()
				j := int(u * u * u * float64(len(open[c])))
				a := open[c][j]
				change := worth(e) - worth(a)
				for r := range f.width {
					n := net[pool+r]
					change += f.price[pool+r] * (math.Abs(n+f.holds(a, r)-f.holds(e, r)) - math.Abs(n))
				}
				if change < temperature*s.Rand.ExpFloat64() {
					for r := range f.width {
						net[pool+r] += f.holds(a, r) - f.holds(e, r)
					}
					closed[c][i], open[c][j] = a, e
					gain += change
				}
			}
		}
	}
	tracef("  net after %.0f %.0f forecast change %.0f", net[0]*f.price[0], net[1]*f.price[1], gain)
	return slices.Concat(closed...)
}
