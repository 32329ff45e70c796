package bundle

import (
	"math"

	"github.com/sra/sra/internal/pace"
)

// Precisions to which prices are sought, as shares of the bound.
const (
	Rough = 1e-3
	Fine  = 1e-10
)

// Rounds runs a master until its prices converge or the time is nearly up.
type Rounds struct {
	Stage    pace.Stage
	Master   *Master
	Round    func()  // offers the master one new column for each block
	Reserve  float64 // rounds' worth of time to leave for proving the bound
	Machines float64 // for the precision of a bound near 0

	done      int     // rounds so far
	RoundTime float64 // of the last one, as work
}

// Run returns when the last rounds changed the estimate by less than that share of it, when the
// time is up, or when so many rounds have run in all.
func (r *Rounds) Run(precision float64, most int) {
	const leastPerMachine = 0.05
	m := r.Master
	for ; r.done < most && r.Stage.Left() > r.Reserve*r.RoundTime; r.done++ {
		if r.done > 0 && m.change < precision*max(math.Abs(m.Estimate()), leastPerMachine*r.Machines) {
			return
		}
		left, damping := r.Stage.Left(), min(3+r.done/8, 12)
		r.Round()
		if r.Stage.Pace.Interrupted() {
			return
		}
		m.endRound(most-r.done <= damping || r.Stage.Left() <= (r.Reserve+float64(damping))*r.RoundTime)
		r.Stage.Pace.Spend(int64(m.Steps))
		m.Steps, r.RoundTime = 0, left-r.Stage.Left()
	}
}
