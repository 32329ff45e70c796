package bound

import "math"

// Precisions to which prices are sought, as shares of the bound.
const rough, polished = 1e-3, 1e-10

// schedule holds rounds for a master until its prices settle or the time is nearly up.
type schedule struct {
	meter   *meter
	master  *master
	round   func() // offers the master one new option for each block
	end     float64
	reserve float64 // rounds' worth of time to leave for proving the bound
	scale   float64 // machines, for the precision of a bound near 0

	held      int     // rounds so far
	roundTime float64 // of the last one, by the meter
}

// run returns when the last rounds changed the estimate by less than that share of it, when the
// time is up, or when so many rounds have been held in all.
func (s *schedule) run(precision float64, most int) {
	const leastPerMachine = 0.05
	m := s.master
	for ; s.held < most && s.meter.before(s.end-s.reserve*s.roundTime); s.held++ {
		if s.held > 0 && m.calm < precision*max(math.Abs(m.estimate()), leastPerMachine*s.scale) {
			return
		}
		began, cooling := s.meter.now(), min(3+s.held/8, 12)
		s.round()
		m.endRound(most-s.held <= cooling || !s.meter.before(s.end-(s.reserve+float64(cooling))*s.roundTime))
		s.meter.count(m.steps)
		m.steps, s.roundTime = 0, s.meter.now()-began
	}
}
