package execute

import (
	"errors"
	"slices"
	"time"

	"github.com/sra/sra/model"
)

// errWindow ends a run whose window has no time for another copy.
var errWindow = errors.New("the window is over")

func (r *runner) windowOver() bool { return !r.deadline.IsZero() && time.Now().After(r.deadline) }

// windowReserve is the share by which a copy may be slower than measured and still end in time.
const windowReserve = 0.1

// fitsWindow reports whether a copy would end in time, with all that must follow it.
func (s *sender) fitsWindow(t *task) bool {
	if s.deadline.IsZero() {
		return true
	}
	// Finishing a swap late is better than taking its first half back, unless that half is far smaller.
	if s.owed.has[t] && t.bytes <= 2*s.largestArrival(t.live.From) {
		return true
	}
	left := time.Until(s.deadline)
	if !s.speed.known() { // the smallest copy measures it
		return left > 0 && len(s.flights) == 0 &&
			!slices.ContainsFunc(s.rest.tasks, func(other *task) bool { return other.bytes < t.bytes && other.ready() && s.attempts[other.Move] == nil })
	}
	if !s.endsWithin(t, left) {
		return false
	}
	swap := s.owed.with(t)
	return len(swap) <= 1 || s.timeFor(append(swap, s.owed.tasks...)) <= left
}

// largestArrival returns the bytes of the largest copy that the run has sent to machine m.
func (s *sender) largestArrival(m model.MachineID) (bytes int64) {
	for _, t := range slices.Concat(s.rest.tasks, s.rest.peaks.made) {
		if !t.isPending() && t.live.To == m {
			bytes = max(bytes, s.rest.peaks.demand(t)[s.rest.disk])
		}
	}
	return bytes
}

// endsWithin is true of a copy that would end in time, as would those that it slows down. It takes each
// to keep the share of bandwidth that it would have now, which can only grow: later copies pass the
// same test.
func (s *sender) endsWithin(t *task, left time.Duration) bool {
	p := s.placement
	added := p.route(t.Move)
	s.inFlight.add(added, 1)
	defer s.inFlight.add(added, -1)
	ends := func(move Move, bytes int64) bool {
		return s.speed.duration((1+windowReserve)*float64(bytes)/s.speed.rate(p.route(move), s.inFlight), 1) <= left
	}
	for move, f := range s.flights {
		shares := slices.ContainsFunc(p.route(move).nodes(), func(node string) bool { return node == added.To || node == added.sender })
		if shares && !ends(move, f.bytes-f.seen.Copied) {
			return false
		}
	}
	return ends(t.Move, t.bytes)
}

// timeFor estimates how long these moves would take, on top of those in flight. Each begins when its
// two nodes are free and the moves that it needs have ended.
func (s *sender) timeFor(tasks []*task) time.Duration {
	type port struct {
		node    string
		sending bool // false for both directions of a node that is half duplex
	}
	free, ends, idle := map[port]time.Duration{}, map[Move]time.Duration{}, trafficOf(&Placement{})
	var longest, sum time.Duration
	run := func(move Move, bytes int64, begin time.Duration) {
		route := s.placement.route(move)
		m, known := s.speed.machines[route.sender]
		from, to := port{route.sender, known && !s.rest.Problem.Machines[m].HalfDuplex}, port{move.To, false}
		takes := s.speed.duration((1+windowReserve)*float64(bytes)/s.speed.rate(route, idle), 1)
		end := max(begin, free[from], free[to]) + takes
		free[from], free[to], ends[move], longest, sum = end, end, end, max(longest, end), sum+takes
	}
	for _, t := range s.rest.tasks { // the schedule's order has each task after those that it needs
		if f := s.flights[t.Move]; t.state == running {
			run(t.Move, f.bytes-f.seen.Copied, 0)
		} else if t.isPending() && slices.Contains(tasks, t) {
			var begin time.Duration
			for _, need := range t.needs {
				begin = max(begin, ends[need.Move])
			}
			run(t.Move, t.bytes, begin)
		}
	}
	return max(longest, sum/time.Duration(s.caps.Total))
}
