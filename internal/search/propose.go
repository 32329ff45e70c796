package search

import "github.com/sra/sra/model"

// Propose begins an edit with a random move of shard s: to machine to, or if that is Unassigned to
// one that it draws. Often it adds a move in return, to make a swap or a longer cycle.
func (c *Chain) Propose(s model.ShardID, to model.MachineID) {
	st := c.st
	from := st.End(s)
	c.send(s, to)
	for range c.rng.IntN(3) {
		to = st.End(s)
		next, found := c.Resident(to)
		if !found || next == s {
			return
		}
		if s = next; c.rng.IntN(3) > 0 {
			c.send(s, from)
			return
		}
		c.send(s, model.Unassigned)
	}
}

func (c *Chain) send(s model.ShardID, to model.MachineID) {
	st, w := c.st, c.Wave()
	if to == model.Unassigned {
		if to = c.Destination(s, w); st.End(s) != st.At(0, s) && c.rng.IntN(8) == 0 {
			to = st.At(0, s)
		}
	}
	// A second move of one shard seldom pays.
	if c.rng.IntN(4) == 0 {
		c.edit.Route(s, w, to)
	} else {
		c.edit.Direct(s, w, to)
	}
}

// ProposeExchange begins an edit that keeps a closed machine and returns another in its place.
// It is false if the draw found no such pair.
func (c *Chain) ProposeExchange() bool {
	st := c.st
	if len(st.Quotas) == 0 {
		return false
	}
	payers := st.Quotas[c.rng.IntN(len(st.Quotas))].Payers
	leaving, start := payers[c.rng.IntN(len(payers))], c.rng.IntN(len(payers))
	for i := range payers {
		if staying := payers[(start+i)%len(payers)]; st.closed[staying] && !st.closed[leaving] {
			c.edit.Work += int64(i)
			c.edit.Exchange(leaving, staying)
			c.handOver(leaving, staying)
			return true
		}
	}
	return false
}

// handOver sends some of the shards of one machine to the one that takes its place.
func (c *Chain) handOver(leaving, staying model.MachineID) {
	share := c.rng.Float64() * 1.5
	for range 2 * min(len(c.st.visitors[leaving]), chainEvacuates) {
		if s, found := c.Resident(leaving); found && c.rng.Float64() < share && c.st.MayArrive(s, staying) {
			c.edit.Direct(s, c.Wave(), staying)
		}
	}
}
