package execute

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
