package mip

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// deviations lists the continuous columns: the points by which each machine is over and under each target.
func (g *program) deviations(column func(name string) entryFunc) {
	p := g.Problem
	for m := range p.Machines {
		for r, perUnit := range g.Measure.PerUnit(model.MachineID(m)) {
			if perUnit == 0 || p.Machines[m].State == model.Drain {
				continue
			}
			over, under := column(name("over", m, r)), column(name("under", m, r))
			over("imbalance", p.Resources[r].Weight)
			over(name("target", m, r), -1)
			under("imbalance", p.Resources[r].Weight)
			under(name("target", m, r), 1)
		}
	}
}

// binaries lists the other columns, each with a function that lists its entries. It stops early if ctx ends.
func (g *program) binaries(ctx context.Context, column func(name string, entries func(entryFunc))) {
	p := g.Problem
	for s := 0; s < len(p.Shards) && ctx.Err() == nil; s++ {
		for m := range p.Machines {
			if g.mayEnd(model.ShardID(s), model.MachineID(m)) {
				column(name("x", s, m), func(entry entryFunc) { g.placement(s, m, entry) })
			}
		}
	}
	for q, class := range g.Quotas {
		for _, m := range class.Payers {
			column(name("return", int(m)), func(entry entryFunc) { g.giveBack(q, int(m), entry) })
		}
	}
}

func (g *program) mayEnd(s model.ShardID, m model.MachineID) bool {
	if m == g.Problem.Shards[s].Home {
		return !g.MustLeave(s, m)
	}
	return g.Admits(s, m) && !slices.ContainsFunc(g.Crowdings(), func(c constraints.Crowding) bool { return g.start.Crowds(c, s, m) })
}

// placement lists the entries of "shard s ends on machine m".
func (g *program) placement(s, m int, entry entryFunc) {
	shard, machine := &g.Problem.Shards[s], model.MachineID(m)
	moves := machine != shard.Home
	entry(name("place", s), 1)
	for r, amount := range g.Problem.Demand.Row(s) {
		entry(name("target", m, r), g.Measure.Utilization(machine, r, amount))
		if top := g.Most.Row(m)[r]; top < model.MaxTotal {
			entry(name("capacity", m, r), scaled(amount, top))
		}
		if moves && g.OneWay(r) {
			entry(name("transient", m, r), scaled(amount, g.Arrivals.Row(m)[r]))
		}
		if moves && g.MaxMoved[r] != model.NoLimit {
			entry(name("moved", r), scaled(amount, g.MaxMoved[r]))
		}
	}
	if moves && g.Rules.MaxMoves != model.Unlimited {
		entry("moves", 1)
	}
	if _, pays := g.class[machine]; pays {
		entry(name("vacant", m), 1)
	}
	for _, c := range g.Crowdings() {
		// A row counts the arrivals where there is space, and those that stay where there is none.
		set, place := c.Set(model.ShardID(s)), c.Place(machine)
		if space, hasRow := g.space(c, set, place); hasRow && (space > 0) == (place != c.Place(shard.Home)) {
			entry(rowName(c, set, place), 1)
		}
	}
	for _, index := range slices.Compact([]int{int(model.NoIndex), int(shard.Index)}) {
		count := g.count(index, m)
		if count.Least > 0 {
			entry(name("least", m, index), 1)
		}
		if _, limited := count.Limit(); limited {
			entry(name("most", m, index), 1)
		}
	}
}

// giveBack lists the entries of "machine m is returned", which pays the quota of class q.
func (g *program) giveBack(q, m int, entry entryFunc) {
	p, machine := g.Problem, model.MachineID(m)
	entry(name("quota", q), 1)
	entry(name("vacant", m), float64(len(p.Shards)))
	for r, perUnit := range g.Measure.PerUnit(machine) {
		if perUnit > 0 {
			entry(name("target", m, r), g.Measure.Target(p.Machines[m].Pool)[r])
		}
		if top := g.Most.Row(m)[r]; top < model.MaxTotal {
			entry(name("capacity", m, r), scaled(top, top)) // implied, but it tightens the relaxation
		}
		if owed := g.owed(q, r); owed > 0 {
			entry(name("owed", q, r), scaled(p.Usable(machine, r), owed))
		}
	}
	for index := range p.Indexes {
		entry(name("least", m, index), float64(g.count(index, m).Least))
	}
}
