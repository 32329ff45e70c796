package lagrange

import (
	"github.com/sra/sra/internal/bound/bundle"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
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

// Bound adds up the bounds of the pool's planes, which share the work of the stage.
func Bound(p *relax.Pool, stage pace.Stage) (sum float64) {
	all := planes(p.Problem)
	for n, v := range all {
		sum += boundInPlane(p, v, stage.Rest(1/float64(len(all)-n)))
	}
	return sum
}

// boundInPlane finds prices on finer and finer grids until the stage ends, and returns the best bound.
func boundInPlane(p *relax.Pool, v plane, stage pace.Stage) (best float64) {
	if stage.Left() <= passCost(p, coarsest/2) {
		return 0
	}
	f, size := newFrame(p, v), coarsest
	if len(p.Machines) > leastSample && stage.Left() <= shortBudget+2*passCost(p, size) {
		size /= 2
	}
	var coarser *relaxation
	for last := false; !last && best <= p.Worst && !stage.Pace.Interrupted(); size *= 2 {
		left, step := stage.Left(), float64(coldStep)
		x := newRelaxation(p, &f, size, stage.Pace)
		if coarser != nil {
			x.warmStart(coarser)
			step = warmStep
		}
		a := newAscent(x, stride(p, size, stage.Left()), step)
		rounds := bundle.Rounds{Stage: stage, Master: &a.master, Reserve: 0.5 + 1.2/a.share, Machines: float64(len(a.blockOf)), Round: a.round}
		rounds.Run(bundle.Rough, 3*wantedRounds/2)
		// The next grid takes longer: its table is larger, and with many items it needs more rounds.
		next := (left - stage.Left()) * max(2, float64(size)/16) * max(1, float64(len(x.items))/manyItems)
		last = size == finest || stage.Left() <= next
		if last {
			rounds.Run(bundle.Fine, 4*wantedRounds)
		}
		x.setPrices(a.master.Mean)
		best = max(best, x.prove(func() bool { return stage.Left() <= -overrun }))
		if coarser == nil && best < a.master.Estimate()/a.share/2 && last {
			// The prices had no time to converge. None at all still prove what each machine forces alone.
			x.setPrices(make([]float64, len(a.master.Mean)))
			best = max(best, x.prove(func() bool { return true }))
		}
		coarser = x
	}
	return best
}
