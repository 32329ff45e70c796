package execute

import (
	"slices"

	"github.com/sra/sra/model"
)

// commitment is the moves that must follow those that have started, or a machine would stay above its
// ceiling: the other halves of swaps, and whatever those need.
type commitment struct {
	*peaks
	tasks      []*task // in the order in which they were found
	has        map[*task]bool
	loads      model.Matrix // once they have all been made
	departures map[model.MachineID][]*task
	refused    map[Move]*attempts
}

// commitments finds what the moves that have started commit the run to.
func (r *runner) commitments() *commitment {
	c := &commitment{
		peaks: r.rest.peaks, has: map[*task]bool{}, loads: r.rest.peaks.loads.Clone(),
		departures: map[model.MachineID][]*task{}, refused: r.attempts,
	}
	for _, t := range r.rest.tasks {
		if t.isPending() {
			c.departures[t.live.From] = append(c.departures[t.live.From], t)
		} else {
			c.shift(c.loads, t, 1)
		}
	}
	for m := range model.MachineID(len(c.problem.Machines)) {
		c.relieve(m)
	}
	return c
}

// with returns t and the further moves to which starting it would commit the run.
func (c *commitment) with(t *task) []*task {
	before := len(c.tasks)
	c.add(t)
	added := slices.Clone(c.tasks[before:])
	for _, t := range added {
		c.shift(c.loads, t, -1)
		delete(c.has, t)
	}
	c.tasks = c.tasks[:before]
	return added
}

func (c *commitment) add(t *task) {
	if !t.isPending() || c.has[t] {
		return
	}
	c.has[t], c.tasks = true, append(c.tasks, t)
	c.shift(c.loads, t, 1)
	for _, earlier := range slices.Concat(t.needs, t.after) {
		c.add(earlier)
	}
	c.relieve(t.live.To)
}

// above returns by how much a load would put machine m above its ceiling, or above its end if that is higher.
func (c *commitment) above(m model.MachineID, r int, load int64) int64 {
	return load - max(c.ceiling.Row(int(m))[r], c.end.Row(int(m))[r])
}

// relieve adds departures from machine m until it is under its ceiling. It prefers those that can go
// now and bring no further moves with them.
func (c *commitment) relieve(m model.MachineID) {
	for r := range c.problem.Resources {
		size := func(t *task) int64 { return c.demand(t)[r] }
		for c.above(m, r, c.loads.Row(int(m))[r]) > 0 {
			open := only(c.departures[m], func(t *task) bool { return !c.has[t] && size(t) > 0 })
			if len(open) == 0 {
				break
			}
			open = prefer(open, func(t *task) bool { return c.refused[t.Move] == nil })
			open = prefer(open, func(t *task) bool { return c.above(t.live.To, r, c.loads.Row(int(t.live.To))[r]+size(t)) <= 0 })
			open = prefer(open, (*task).ready)
			c.add(covering(open, size, c.above(m, r, c.loads.Row(int(m))[r])))
		}
	}
}
