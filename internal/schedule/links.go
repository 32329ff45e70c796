package schedule

import "github.com/sra/sra/model"

// leastShare is the part of its route's full speed that a copy must get to start. It keeps that speed
// to its end, so it would otherwise trickle on long after the bandwidth has come free.
const leastShare = 0.3

// link is a machine's use of its bandwidth.
type link struct {
	rate, sending, receiving float64
	copies                   int32 // in flight
	halfDuplex               bool
}

// spare returns the rate that is left in a direction, given its use and that of the other.
func (l *link) spare(used, other float64) float64 {
	if l.halfDuplex {
		used += other
	}
	return l.rate - used
}

func (l *lister) full(m model.MachineID) bool {
	return m != model.Unassigned && int(l.links[m].copies) >= l.network.MaxPerNode
}

// hasSpare reports whether the machine of a port could take another copy there.
func (l *lister) hasSpare(port int32) bool {
	m := model.MachineID(port / 2)
	link := &l.links[m]
	used, other := link.sending, link.receiving
	if port == receivingPort(m) {
		used, other = other, used
	}
	const rounding = 1e-9
	return !l.full(m) && link.spare(used, other) > rounding*link.rate
}

// speed returns the speed at which a copy could start on a route now, or 0.
func (l *lister) speed(r route) float64 {
	if l.full(r.target) || l.full(r.sender) {
		return 0
	}
	target := &l.links[r.target]
	top, spare := target.rate, target.spare(target.receiving, target.sending)
	if r.sender != model.Unassigned {
		sender := &l.links[r.sender]
		top, spare = min(top, sender.rate), min(spare, sender.spare(sender.sending, sender.receiving))
	}
	if spare < leastShare*top {
		return 0
	}
	return spare
}

// occupy adds a flight to its machines, or with a sign of -1 takes it off.
func (l *lister) occupy(f flight, sign int32) {
	r, speed := l.all[l.ofRow[f.row]], float64(float64(sign)*f.speed)
	l.links[r.target].receiving += speed
	if r.sender != model.Unassigned {
		l.links[r.sender].sending += speed
	}
	for _, m := range l.machines(f.row) {
		if m != model.Unassigned {
			l.links[m].copies += sign
		}
	}
}
