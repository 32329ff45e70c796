package lagrange

import (
	"github.com/sra/sra/internal/bound/bundle"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/model"
)

const (
	coarsest, finest   = 32, 256 // cells each way
	shortBudget        = 60e6    // a budget below this starts a large pool on a grid half as fine
	coldStep, warmStep = 30, 2   // from no prices, and from those of a coarser grid
	manyItems          = 150
	overrun            = 50e6 // by which a proof may run late before it is hurried
)

// Planes returns into how many pairs Bound splits the resources.
func Planes(p *model.Problem) int { return len(planes(p)) }

// Bound adds up the bounds of the pool's planes, which share the work until end.
func Bound(p *relax.Pool, meter *bundle.Meter, end float64) (sum float64) {
	all := planes(p.Problem)
	for n, v := range all {
		sum += boundInPlane(p, v, meter, meter.Share(end, 1/float64(len(all)-n)))
	}
	return sum
}

// boundInPlane finds prices on finer and finer grids until end, and returns the best bound.
func boundInPlane(p *relax.Pool, v plane, meter *bundle.Meter, end float64) (best float64) {
	if !meter.Before(end - passCost(p, coarsest/2)) {
		return 0
	}
	f, size := newFrame(p, v), coarsest
	if len(p.Machines) > leastSample && !meter.Before(end-shortBudget-2*passCost(p, size)) {
		size /= 2
	}
	var coarser *relaxation
	for last := false; !last && best <= p.Worst && !meter.Interrupted(); size *= 2 {
		began, step := meter.Now(), float64(coldStep)
		x := newRelaxation(p, &f, size, meter)
		if coarser != nil {
			x.warmStart(coarser)
			step = warmStep
		}
		a := newAscent(x, stride(p, size, end-meter.Now()), step)
		rounds := bundle.Rounds{Meter: meter, Master: &a.master, End: end, Reserve: 0.5 + 1.2/a.share, Machines: float64(len(a.blockOf)), Round: a.round}
		rounds.Run(bundle.Rough, 3*wantedRounds/2)
		// The next grid takes longer: its table is larger, and with many items it needs more rounds.
		next := (meter.Now() - began) * max(2, float64(size)/16) * max(1, float64(len(x.items))/manyItems)
		last = size == finest || !meter.Before(end-next)
		if last {
			rounds.Run(bundle.Fine, 4*wantedRounds)
		}
		x.setPrices(a.master.Mean)
		best = max(best, x.prove(end+overrun))
		if coarser == nil && best < a.master.Estimate()/a.share/2 && last {
			// The prices had no time to converge. None at all still prove what each machine forces alone.
			x.setPrices(make([]float64, len(a.master.Mean)))
			best = max(best, x.prove(0))
		}
		coarser = x
	}
	return best
}
