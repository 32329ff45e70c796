package operator

import (
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Start begins a chain with a random move of shard s: to machine to, or if that is Unassigned to one
// that it draws. Often it adds a move in return, to make a swap or a longer cycle.
func (c *Chain) Start(s model.ShardID, to model.MachineID) {
	st := c.st
	from := st.End(s)
	c.send(s, to)
	for range c.rng.IntN(3) {
		to = st.End(s)
		next, found := c.Resident(to)
		if !found || next == s {
			return
		}
		s = next
		if c.rng.IntN(3) > 0 {
			c.send(s, from)
			return
		}
		c.send(s, model.Unassigned)
	}
}

func (c *Chain) send(s model.ShardID, to model.MachineID) {
	st, w := c.st, c.wave()
	if to == model.Unassigned {
		to = c.destination(s, w)
		if st.End(s) != st.At(0, s) && c.rng.IntN(8) == 0 {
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

// StartExchange begins a chain that keeps a closed machine and returns another in its place. It is
// false if the draw found no such pair.
func (c *Chain) StartExchange() bool {
	st, quotas := c.st, c.st.Limits.Quotas
	if len(quotas) == 0 {
		return false
	}
	payers := quotas[c.rng.IntN(len(quotas))].Payers
	leaving, start := payers[c.rng.IntN(len(payers))], c.rng.IntN(len(payers))
	for i := range payers {
		if staying := payers[(start+i)%len(payers)]; st.Closed(staying) && !st.Closed(leaving) {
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
	for range 2 * min(len(c.st.Occupants(leaving)), chainEvacuates) {
		if s, found := c.Resident(leaving); found && c.rng.Float64() < share && c.st.Limits.MayArrive(s, staying) {
			c.edit.Direct(s, c.wave(), staying)
		}
	}
}

func (c *Chain) wave() int { return 1 + c.rng.IntN(c.st.Waves()) }

func (c *Chain) touched() model.MachineID { return c.edit.Touched(c.rng.IntN(c.edit.Touches())) }

// destination draws a machine for shard s in wave w, with a bias to those that have room and to those
// that the chain has left a gap on.
func (c *Chain) destination(s model.ShardID, w int) model.MachineID {
	st, e, quotas := c.st, c.edit, c.st.Limits.Quotas
	pool, m := st.Candidates(s), st.At(w, s)
	for probe := 0; probe < chainProbes && len(pool) > 0; probe++ {
		e.Work += state.WorkPerProbe
		next := pool[c.rng.IntN(len(pool))]
		if e.Touches() > 0 && c.rng.IntN(2+probe) == 0 {
			next = c.touched()
		} else if len(quotas) > 0 && c.rng.IntN(8) == 0 {
			borrowed := quotas[c.rng.IntN(len(quotas))].Borrowed
			next = borrowed[c.rng.IntN(len(borrowed))]
		}
		barred := next != st.At(w-1, s) && !st.Limits.MayArrive(s, next)
		if next == st.At(w, s) || barred || st.Closed(next) && w == st.Waves() && len(e.Exchanged()) > 0 {
			continue
		}
		m = next
		if st.HasRoom(w, s, m) || c.rng.IntN(4) == 0 {
			break
		}
	}
	return m
}

// Resident draws a shard that ends on machine m.
func (c *Chain) Resident(m model.MachineID) (model.ShardID, bool) {
	if m == model.Unassigned || len(c.st.Occupants(m)) == 0 {
		return 0, false
	}
	o := &c.st.Occupants(m)[c.rng.IntN(len(c.st.Occupants(m)))]
	return o.Shard, o.In(c.st.Waves())
}
