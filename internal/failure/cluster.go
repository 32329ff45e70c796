package failure

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// examples bounds Outcome.Examples.
const examples = 10

// cluster is a placement, with what every loss needs to know of it.
type cluster struct {
	p          *model.Problem
	limits     *constraints.Limits
	at         []model.MachineID
	loads      model.Matrix
	on, groups model.Buckets
	// A loss only adds to the load of survivors, so those that it leaves alone can be read from these.
	byPercent  [][]model.MachineID // per resource, the hottest first
	overloaded []model.MachineID

	// During a loss.
	lost   []bool
	group  takeover
	seen   []int32   // per group: the last loss that took a copy
	losses int32     // so far
	extra  []float64 // machine × resource: the demand that fails over to it
	// receivers lists the machines with extra demand, and receiving marks them.
	receivers []model.MachineID
	receiving []bool
}

func newCluster(limits *constraints.Limits, at []model.MachineID) *cluster {
	p := limits.Problem
	c := &cluster{
		p: p, limits: limits, at: at, loads: p.Loads(at),
		on:     p.ShardsBy(len(p.Machines), func(s model.ShardID) int32 { return int32(at[s]) }),
		groups: p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 { return int32(p.Shards[s].Group) }),
		lost:   make([]bool, len(p.Machines)), receiving: make([]bool, len(p.Machines)),
		seen: make([]int32, len(p.Groups)), extra: make([]float64, len(p.Machines)*len(p.Resources)),
	}
	all := make([]model.MachineID, len(p.Machines))
	for m := range all {
		all[m] = model.MachineID(m)
		if c.overCapacity(all[m]) {
			c.overloaded = append(c.overloaded, all[m])
		}
	}
	for r := range p.Resources {
		c.byPercent = append(c.byPercent, slices.SortedFunc(slices.Values(all), func(a, b model.MachineID) int { return c.hotter(a, b, r) }))
	}
	return c
}

func (c *cluster) mark(loss Loss, lost bool) {
	for _, m := range loss.Machines {
		c.lost[m] = lost
	}
}

func (c *cluster) survives(m model.MachineID) bool { return m != model.Unassigned && !c.lost[m] }

func (c *cluster) extraOn(m model.MachineID) []float64 {
	return c.extra[int(m)*c.loads.Width:][:c.loads.Width]
}

func (c *cluster) percent(m model.MachineID, r int) float64 {
	measure := c.limits.Measure
	return measure.Whole(m, r, float64((float64(c.loads.Row(int(m))[r])+c.extraOn(m)[r])*measure.PerUnit(m)[r]))
}

// hotter orders machines by falling percentage, and then by number.
func (c *cluster) hotter(a, b model.MachineID, r int) int {
	return cmp.Or(cmp.Compare(c.percent(b, r), c.percent(a, r)), cmp.Compare(a, b))
}

func (c *cluster) overCapacity(m model.MachineID) bool {
	for r := range c.p.Resources {
		if c.over(m, r) {
			return true
		}
	}
	return false
}

func (c *cluster) over(m model.MachineID, r int) bool {
	const rounding = 1 - 1e-12 // so that three thirds fit where a whole does
	return c.extraOn(m)[r]*rounding > float64(c.limits.Capacity.Row(int(m))[r]-c.loads.Row(int(m))[r])
}

// fail returns the outcome of the loss that is marked, and the lost copies whose group has another.
func (c *cluster) fail(loss Loss) (outcome Outcome, recoverable []model.ShardID) {
	outcome.Lost = loss.Name
	c.losses++
	for _, m := range loss.Machines {
		for _, s := range c.on.Of(int32(m)) {
			outcome.Copies++
			group := c.p.Shards[s].Group
			if group != model.NoGroup {
				if c.seen[group] == c.losses {
					continue
				}
				c.seen[group] = c.losses
				known := len(recoverable)
				recoverable = c.failOver(group, recoverable)
				if len(recoverable) > known {
					continue
				}
			}
			outcome.GroupsLost++
			if outcome.GroupsLost <= examples {
				outcome.Examples = append(outcome.Examples, cmp.Or(c.p.Groups[group].Name, c.p.Shards[s].ID))
			}
		}
	}
	outcome.Overloads = slices.ContainsFunc(c.overloaded, c.survives) || slices.ContainsFunc(c.receivers, c.overCapacity)
	for r := range c.p.Resources {
		outcome.Hottest = append(outcome.Hottest, c.hottest(r, loss))
	}
	c.forget()
	return outcome, recoverable
}

// failOver passes the demand of a group's lost copies to its survivors and, if it has any, appends
// the lost copies.
func (c *cluster) failOver(group model.GroupID, recoverable []model.ShardID) []model.ShardID {
	t := &c.group
	t.split(c.groups.Of(int32(group)), c.at, func(m model.MachineID) bool { return c.lost[m] })
	if len(t.survivors) == 0 {
		return recoverable
	}
	for r := range c.p.Resources {
		extra := t.share(c.p, r)
		for i := 0; extra > 0 && i < len(t.survivors); i++ {
			c.add(c.at[t.survivors[i]], r, extra)
		}
	}
	return append(recoverable, t.lost...)
}

func (c *cluster) add(m model.MachineID, r int, amount float64) {
	c.extraOn(m)[r] += amount
	if !c.receiving[m] {
		c.receiving[m], c.receivers = true, append(c.receivers, m)
	}
}

func (c *cluster) hottest(r int, loss Loss) Survivor {
	survivor := Survivor{Resource: c.p.Resources[r].Name, Lost: loss.Name}
	first := slices.IndexFunc(c.byPercent[r], c.survives)
	if first < 0 {
		return survivor
	}
	hottest := c.byPercent[r][first]
	for _, m := range c.receivers {
		if c.hotter(m, hottest, r) < 0 {
			hottest = m
		}
	}
	survivor.Machine, survivor.Percent = c.p.Machines[hottest].ID, c.percent(hottest, r)
	survivor.Over = c.over(hottest, r)
	survivor.Before = c.limits.Measure.Percent(hottest, r, c.loads.Row(int(hottest))[r])
	return survivor
}

func (c *cluster) forget() {
	for _, m := range c.receivers {
		clear(c.extraOn(m))
		c.receiving[m] = false
	}
	c.receivers = c.receivers[:0]
}
