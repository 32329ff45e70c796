package execute

import (
	"math"
	"time"

	"github.com/sra/sra/model"
)

const (
	// trustedSeconds is the weight of the cluster's stated rates against what is measured.
	trustedSeconds = 2
	// memorySeconds of copying halve the weight of a measurement, as an operator may change the limit.
	memorySeconds = 600
)

// speed compares the copies of a run with the network's rates. Those are all 1 if the cluster states
// none, and the comparison is then the speed itself.
type speed struct {
	network  *model.Network
	machines map[string]model.MachineID

	expected, taken float64 // seconds, for the bytes that were measured
	streamed        bool    // some copy has been seen halfway
	// A copy also takes time to set up and to hand over, which says nothing of the speed of large ones.
	overhead, landed float64
}

// gauge is the measurement of one copy.
type gauge struct {
	polled  time.Time
	total   span // since it set out
	pending span // since its bytes last grew
	sampled bool
	recent  span // with the bytes that it did copy, the older fading
	adopted bool // it set out before this run
}

// span is a time in flight, with the bytes that the network's rates would have copied in it.
type span struct{ seconds, bytes float64 }

func (s *speed) use(rest *remainder) {
	if rest.network != nil {
		s.network, s.machines = rest.network, rest.cluster.machines()
	}
}

// rate returns the share of the network that one of the copies in flight gets.
func (s *speed) rate(r route, inFlight *traffic) float64 {
	share := func(node string) float64 {
		m, known := s.machines[node]
		if !known {
			return math.Inf(1)
		}
		return s.network.Rate(m) / float64(max(1, s.network.Traffic(m, int64(inFlight.sending[node]), int64(inFlight.receiving[node]))))
	}
	return min(share(r.To), share(r.sender))
}

// measure takes the bytes that a copy has reached, and its rate since the last poll.
func (s *speed) measure(f *flight, copied int64, rate float64) {
	seconds := time.Since(f.polled).Seconds()
	f.polled = time.Now()
	for _, span := range []*span{&f.total, &f.pending} {
		span.seconds, span.bytes = span.seconds+seconds, span.bytes+seconds*rate
	}
	kept := math.Exp2(-seconds / settleSeconds)
	f.recent = span{kept*f.recent.seconds + seconds, kept*f.recent.bytes + float64(max(0, copied-f.seen.Copied))}
	if copied == f.seen.Copied {
		return
	}
	if f.seen.Copied > 0 && copied > f.seen.Copied && copied < f.bytes {
		s.sample(copied-f.seen.Copied, f.pending)
		f.sampled, s.streamed = true, true
	}
	f.pending = span{}
}

func (s *speed) sample(bytes int64, in span) {
	if in.bytes == 0 { // the clock has not ticked
		return
	}
	kept := math.Exp2(-in.seconds / memorySeconds)
	s.expected, s.taken = kept*s.expected+in.seconds*float64(bytes)/in.bytes, kept*s.taken+in.seconds
}

// land measures a copy that has ended. If it was never seen halfway, its whole time has to do for
// the speed, unless something better is known and it was merely short.
func (s *speed) land(f *flight, rate float64, unmeasured bool) {
	s.measure(f, f.seen.Copied, rate)
	if !f.sampled && (unmeasured || !s.network.Timed && !s.streamed) {
		s.sample(f.bytes, f.total)
		return
	}
	if !f.adopted && f.total.bytes > 0 {
		copying := f.total.seconds * float64(f.bytes) / f.total.bytes * s.slowness()
		s.overhead, s.landed = s.overhead+max(0, f.total.seconds-copying), s.landed+1
	}
}

func (s *speed) known() bool { return s.network != nil && (s.network.Timed || s.expected > 0) }

// slowness is the time that copying takes, over the time at the network's rates.
func (s *speed) slowness() float64 {
	if s.network.Timed {
		return (s.taken + trustedSeconds) / (s.expected + trustedSeconds)
	}
	return s.taken / s.expected
}

// duration returns the time for so many seconds at the network's rates, in that many copies in a row.
func (s *speed) duration(seconds, copies float64) time.Duration {
	const year = 365 * 24 * 3600
	return time.Duration(min(year, seconds*s.slowness()+copies*s.overhead/max(1, s.landed)) * float64(time.Second))
}

const (
	// A node whose copies use busyShare of its bandwidth is given no other.
	busyShare = 0.7
	// settleSeconds is how long a copy runs before its own speed is believed.
	settleSeconds = 5
)

// hasRoom reports whether the caps and the bandwidth let a move start. Where a node is at its limit,
// a second copy would only slow the more urgent one down, and keep a third node half idle.
func (r *runner) hasRoom(t *task, p *Placement, inFlight *traffic) bool {
	added := p.route(t.Move)
	if !inFlight.admits(added, r.caps) {
		return false
	}
	if !r.speed.network.Timed {
		return true
	}
	sent, received := map[string]float64{}, map[string]float64{}
	for move, f := range r.flights {
		if f.seen.Unmeasured {
			continue
		}
		flying := p.route(move)
		speed := r.speed.rate(flying, inFlight)
		if f.total.seconds > settleSeconds {
			speed = f.recent.bytes / f.recent.seconds
		}
		// The next copy is set up while this one ends.
		if lead := 2*r.Poll + r.speed.duration(0, 1); float64(f.bytes-f.seen.Copied) > speed*lead.Seconds() {
			sent[flying.sender], received[flying.To] = sent[flying.sender]+speed, received[flying.To]+speed
		}
	}
	busy := func(node string, used, other float64) bool {
		m, known := r.speed.machines[node]
		if known && r.rest.Problem.Machines[m].HalfDuplex {
			used += other
		}
		return known && used > busyShare*r.speed.network.Rate(m)
	}
	return !busy(added.sender, sent[added.sender], received[added.sender]) && !busy(added.To, received[added.To], sent[added.To])
}
