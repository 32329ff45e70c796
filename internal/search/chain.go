package search

import (
	"math/rand/v2"

	"github.com/sra/sra/model"
)

// Chain makes an unsafe edit safe by ejection: it moves a shard that is in the way, in an earlier
// wave if need be, then one that is in that shard's way, and so on. This is how the search looks
// ahead, makes room for a repair, and uses a machine that it returns as a way station.
type Chain struct {
	edit *Edit
	st   *State
	rng  *rand.Rand
}

const (
	chainLinks     = 5   // ejections in one chain, besides those that empty a machine
	chainEvacuates = 100 // the most shards that a chain takes off a machine to return it
	chainProbes    = 6   // machines looked at for room, for each ejection
)

// Close ejects until the edit is safe and strands no more shards than before, and judges it. If it
// gives up, it rolls the edit back and returns false.
func (c *Chain) Close() bool {
	e := c.edit
	for links, flips := chainLinks, 0; len(e.touched) > 0; links-- {
		for ; flips < len(e.flipped); flips++ {
			links += 2 * min(c.st.EndCount(e.flipped[flips]), chainEvacuates)
		}
		e.Judged++
		f := e.fault()
		if f.kind == noFault {
			f = c.strandedFault()
		}
		if f.kind == noFault {
			e.rate()
			return true
		}
		if e.Work += workPerMachine; links == 0 || !c.eject(f) {
			break
		}
	}
	e.Rollback()
	return false
}

func (c *Chain) strandedFault() fault {
	for i := range c.edit.touched {
		m := c.edit.touched[i].machine
		if c.st.closed[m] && c.st.EndCount(m) > c.st.standing[m].severity.Stranded {
			return fault{kind: stranded, machine: m, wave: c.st.Waves()}
		}
	}
	return fault{}
}

func (c *Chain) eject(f fault) bool {
	st, e := c.st, c.edit
	if f.kind == overBudget {
		s := model.ShardID(c.rng.IntN(len(st.Problem.Shards)))
		e.Direct(s, 1, st.At(0, s))
		return true
	}
	if f.kind == stranded && c.keep(f.machine) {
		return true
	}
	s, found := c.blocker(f)
	if !found {
		return false
	}
	m := st.At(f.wave, s)
	inTheWay := func(at model.MachineID) bool {
		return at == f.machine || f.kind == zoneCrowded && st.zoneOf(at) == st.zoneOf(f.machine)
	}
	switch {
	case f.kind == stranded: // it may leave at any time
		w := c.Wave()
		e.Route(s, w, c.Destination(s, w))
	case !inTheWay(st.At(f.wave-1, s)): // it arrives in this wave
		c.redirect(s, f.wave)
	case f.kind == noRoom && !st.Problem.Resources[f.resource].Transient:
		w := 1 + c.rng.IntN(f.wave)
		e.Route(s, w, c.Destination(s, w))
	case f.wave == 1:
		return false
	case !inTheWay(m) && c.rng.IntN(2) == 0: // it leaves too late
		e.Route(s, 1+c.rng.IntN(f.wave-1), m)
	default:
		w := 1 + c.rng.IntN(f.wave-1)
		e.Route(s, w, c.Destination(s, w))
	}
	return true
}

// keep may decide to keep the closed machine m, which a chain has filled, and to return another: one
// that the chain has touched, or the emptiest of a few.
func (c *Chain) keep(m model.MachineID) bool {
	st, e := c.st, c.edit
	if len(e.flipped) > 0 || st.Rules.NoExchange || st.Waves() > 1 && c.rng.IntN(2) == 0 {
		return false
	}
	leaving, payers := e.touched[c.rng.IntN(len(e.touched))].machine, st.Quotas[st.class[m]].Payers
	pays := func(m2 model.MachineID) bool { return st.class[m2] == st.class[m] && !st.closed[m2] }
	for probes := chainProbes / 2; probes > 0 && (probes < chainProbes/2 || !pays(leaving)); probes-- {
		if next := payers[c.rng.IntN(len(payers))]; pays(next) && (!pays(leaving) || st.counts[next] < st.counts[leaving]) {
			leaving = next
		}
	}
	if !pays(leaving) {
		return false
	}
	e.Exchange(leaving, m)
	return true
}

// redirect cancels the move of shard s in wave w, delays it, or sends it elsewhere.
func (c *Chain) redirect(s model.ShardID, w int) {
	st, e := c.st, c.edit
	to := st.At(w, s)
	switch c.rng.IntN(3) {
	case 0:
		e.Route(s, w, st.At(w-1, s))
	case 1:
		if w < st.Waves() {
			e.Route(s, w, st.At(w-1, s))
			e.Route(s, w+1, to)
			return
		}
		fallthrough
	default:
		e.Route(s, w, c.Destination(s, w))
	}
}

// blocker draws one of the shards that share in a fault, sparing the one that began the chain.
func (c *Chain) blocker(f fault) (chosen model.ShardID, found bool) {
	st, p, seen := c.st, c.st.Problem, 0
	consider := func(s model.ShardID) {
		began := f.kind != stranded && len(c.edit.steps) > 0 && s == c.edit.steps[0].shard
		if !began && !p.Shards[s].Pinned {
			if seen++; c.rng.IntN(seen) == 0 {
				chosen = s
			}
		}
	}
	switch f.kind {
	case hopeless:
	case zoneCrowded:
		for _, s := range st.members[p.Shards[f.shard].Group] {
			if z := st.zoneOf(f.machine); st.layers[f.wave-1].zone[s] == z || st.layers[f.wave].zone[s] == z {
				consider(s)
			}
		}
	default:
		c.edit.Work += workPerProbe * int64(len(st.visitors[f.machine]))
		for i := range st.visitors[f.machine] {
			if v := &st.visitors[f.machine][i]; st.blocks(v, f) {
				consider(v.Shard)
			}
		}
	}
	return chosen, seen > 0
}

// blocks reports whether a visitor of the fault's machine has a part in it that a move can remove.
func (st *State) blocks(v *Visitor, f fault) bool {
	p := st.Problem
	// What is there when the first wave starts cannot make way in time.
	present := v.In(f.wave) && !v.In(f.wave-1) || f.wave > 1 && v.In(f.wave-1)
	switch f.kind {
	case groupCrowded:
		return present && v.Group == p.Shards[f.shard].Group
	case indexCrowded:
		return present && p.Shards[v.Shard].Index == p.Shards[f.shard].Index
	case noRoom:
		if !p.Resources[f.resource].Transient {
			present = v.In(f.wave)
		}
		return present && p.Demand.Row(int(v.Shard))[f.resource] > 0
	default:
		return v.In(f.wave)
	}
}

// Wave draws one of the open waves.
func (c *Chain) Wave() int { return 1 + c.rng.IntN(c.st.Waves()) }

// Destination draws a machine for shard s in wave w, with a taste for those that have room and for
// those that the chain has left a gap on.
func (c *Chain) Destination(s model.ShardID, w int) model.MachineID {
	st, touched := c.st, c.edit.touched
	pool, m := st.hosts(s), st.At(w, s)
	for probe := 0; probe < chainProbes && len(pool) > 0; probe++ {
		c.edit.Work += workPerProbe
		next := pool[c.rng.IntN(len(pool))]
		if len(touched) > 0 && c.rng.IntN(2+probe) == 0 {
			next = touched[c.rng.IntN(len(touched))].machine
		} else if len(st.Quotas) > 0 && c.rng.IntN(8) == 0 {
			borrowed := st.Quotas[c.rng.IntN(len(st.Quotas))].Borrowed
			next = borrowed[c.rng.IntN(len(borrowed))]
		}
		if next == st.At(w, s) || next != st.At(w-1, s) && !st.MayArrive(s, next) || st.closed[next] && w == st.Waves() && len(c.edit.flipped) > 0 {
			continue
		}
		if m = next; st.HasRoom(w, s, m) || c.rng.IntN(4) == 0 {
			break
		}
	}
	return m
}

// Resident draws a shard that ends on machine m.
func (c *Chain) Resident(m model.MachineID) (model.ShardID, bool) {
	if m == model.Unassigned || len(c.st.visitors[m]) == 0 {
		return 0, false
	}
	v := &c.st.visitors[m][c.rng.IntN(len(c.st.visitors[m]))]
	return v.Shard, v.In(c.st.Waves())
}
