package model

import (
	"cmp"
	"math"
)

// Network says what copying costs: how large a copy is, which machine sends it, and how fast each
// machine is. It is read-only once built.
type Network struct {
	Copied        int // the resource that is a copy's size
	MaxPerNode    int
	MaxConcurrent int
	// Timed is false if no bandwidth is known. Every rate is then 1, which still compares traffic.
	Timed bool

	problem   *Problem
	rates     []float64 // per machine, in amounts of the copied resource a second
	primaries []ShardID // per group; nil if none is marked
}

// NewNetwork compiles a timing that is valid for p. A machine without a bandwidth of its own has
// Timing.Bandwidth or, failing that, the slowest that another machine has.
func NewNetwork(p *Problem, t *Timing) *Network {
	n := &Network{
		MaxPerNode: cmp.Or(t.MaxPerNode, DefaultMaxPerNode), MaxConcurrent: cmp.Or(t.MaxConcurrent, math.MaxInt), Timed: t.Timed(p),
		problem: p, rates: make([]float64, len(p.Machines)), primaries: p.Primaries(),
	}
	n.Copied, _ = t.copied(p)
	resource := &p.Resources[n.Copied]
	amounts := func(rate Rate) float64 {
		if rate.Bytes {
			rate.PerSecond /= resource.BytesPerUnit()
		}
		return rate.PerSecond * math.Pow10(resource.Decimals)
	}
	slowest := 0.0
	for m := range p.Machines {
		n.rates[m] = amounts(p.Machines[m].Bandwidth)
		if n.rates[m] > 0 && (slowest == 0 || n.rates[m] < slowest) {
			slowest = n.rates[m]
		}
	}
	fallback := cmp.Or(amounts(t.Bandwidth), slowest, 1)
	for m, rate := range n.rates {
		n.rates[m] = cmp.Or(rate, fallback)
	}
	return n
}

// Rate returns the traffic that machine m can carry in a second.
func (n *Network) Rate(m MachineID) float64 { return n.rates[m] }

// Traffic returns what counts against the rate of machine m when it sends and receives these amounts:
// the larger, or both if it is half duplex.
func (n *Network) Traffic(m MachineID, sent, received int64) int64 {
	if n.problem.Machines[m].HalfDuplex {
		return sent + received
	}
	return max(sent, received)
}

// Size returns the amount that a move of shard s copies.
func (n *Network) Size(s ShardID) int64 { return n.problem.Demand.Row(int(s))[n.Copied] }

// Primary returns the copy from which shard s is read, if that is another: its group's primary.
func (n *Network) Primary(s ShardID) (primary ShardID, other bool) {
	if n.primaries == nil {
		return NoShard, false
	}
	primary = n.primaries[n.problem.Shards[s].Group]
	return primary, primary != NoShard && primary != s
}

// Sender returns the machine from which a move is read while each shard s is on at[s]: that of the
// group's primary where one is marked and placed, and else the source, which may be Unassigned.
func (n *Network) Sender(move Move, at []MachineID) MachineID {
	if primary, other := n.Primary(move.Shard); other && at[primary] != Unassigned {
		return at[primary]
	}
	return move.From
}

// Allowance returns the most traffic that machine m can carry in that many seconds.
func (n *Network) Allowance(m MachineID, seconds float64) int64 {
	return int64(min(n.rates[m]*seconds, float64(MaxTotal)))
}
