package schedule

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Moment is the cluster at one time of a schedule.
type Moment struct {
	Seconds float64
	// Peaks is, per resource, the highest percentage since the moment before. A transient
	// resource counts at both ends of a copy in flight; any other changes machines when the copy ends.
	Peaks []float64
}

// Timeline returns the start, and then the cluster after each of that many equal steps of time.
func (s *Schedule) Timeline(limits *constraints.Limits, steps int) []Moment {
	p, measure := limits.Problem, limits.Measure
	held := p.Loads(p.Homes())
	starts, ends := ascending(s.Start), ascending(s.End)
	timeline := make([]Moment, steps+1)
	for i := range timeline {
		now := Moment{Seconds: s.Duration * (float64(i) / float64(steps)), Peaks: make([]float64, len(p.Resources))}
		observe := func(m model.MachineID) {
			for r, load := range held.Row(int(m)) {
				now.Peaks[r] = max(now.Peaks[r], measure.Percent(m, r, load))
			}
		}
		for m := range p.Machines {
			observe(model.MachineID(m))
		}
		arrive := func(move model.Move, transient bool) {
			for r, amount := range p.Demand.Row(int(move.Shard)) {
				if p.Resources[r].Transient == transient {
					held.Row(int(move.To))[r] += amount
				}
			}
			observe(move.To)
		}
		for i > 0 && len(ends) > 0 {
			if len(starts) > 0 && s.Start[starts[0]] < min(s.End[ends[0]], now.Seconds) {
				arrive(s.Moves[starts[0]], true)
				starts = starts[1:]
				continue
			}
			if s.End[ends[0]] > now.Seconds {
				break
			}
			move := s.Moves[ends[0]]
			ends = ends[1:]
			if move.From != model.Unassigned {
				held.Subtract(int(move.From), p.Demand.Row(int(move.Shard)))
			}
			arrive(move, false)
		}
		timeline[i] = now
	}
	return timeline
}
