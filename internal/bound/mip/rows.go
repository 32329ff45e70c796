package mip

import (
	"math"
	"sort"
	"strconv"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/model"
)

// program is the one-wave integer program. It stores no row and no column: it lists them on demand.
type program struct {
	*relax.End
	start *constraints.Placement
	class map[model.MachineID]int // of each machine that may pay a quota
}

type (
	rowFunc   func(name, sense string, limit float64)
	entryFunc func(row string, value float64)
)

// The senses of a row.
const atMost, atLeast, exactly = "L", "G", "E"

func newProgram(limits *constraints.Limits) *program {
	p := limits.Problem
	g := &program{End: relax.NewEnd(limits), start: constraints.NewPlacement(limits, p.Homes()), class: map[model.MachineID]int{}}
	for i, ceiling := range limits.AskedCeiling.Values { // one that is out of reach leaves no solution
		g.Most.Values[i] = min(g.Most.Values[i], ceiling)
	}
	for q, class := range limits.Quotas {
		for _, m := range class.Payers {
			g.class[m] = q
		}
	}
	return g
}

func name(kind string, numbers ...int) string {
	for _, n := range numbers {
		kind += "_" + strconv.Itoa(n)
	}
	return kind
}

// scaled divides an amount by a power of two, which is exact, so that the limit of its row is at
// most about a million. Solvers lose their way among coefficients such as a disk's size in bytes.
func scaled(amount, limit int64) float64 {
	_, exponent := math.Frexp(float64(limit))
	return math.Ldexp(float64(amount), min(0, 20-exponent))
}

// space returns how many shards of a set may arrive in a place. If that is negative none may, and
// so many must leave. The place has a row unless that is 0, or the set is too small to matter.
func (g *program) space(c constraints.Crowding, set, place int32) (space int32, hasRow bool) {
	limit := c.Limit(set)
	if limit == 0 || len(g.start.Members(c, set)) <= int(limit) {
		return math.MaxInt32, false
	}
	space = limit - g.start.CountIn(c, set, place)
	return space, space != 0
}

func rowName(c constraints.Crowding, set, place int32) string {
	return name(string(c.Rule), int(set), int(place))
}

// owed returns the least capacity of resource r that pays the quota of a class, or 0 if any does.
func (g *program) owed(q, r int) int64 {
	class := &g.Quotas[q]
	return int64(sort.Search(int(class.Owed[r]), func(returned int) bool { return g.Covers(class, r, int64(returned)) }))
}

func (g *program) rows(row rowFunc) {
	p := g.Problem
	for s := range p.Shards {
		row(name("place", s), exactly, 1)
	}
	for m := range p.Machines {
		if p.Machines[m].State != model.Drain {
			g.machineRows(m, row)
		}
	}
	for _, c := range g.Crowdings() {
		for set := range int32(c.Sets()) {
			for place := int32(0); c.Limit(set) > 0 && place < int32(c.Places()); place++ {
				if space, hasRow := g.space(c, set, place); hasRow && space > 0 {
					row(rowName(c, set, place), atMost, float64(space))
				} else if hasRow {
					row(rowName(c, set, place), atMost, float64(c.Limit(set)))
				}
			}
		}
	}
	for q, class := range g.Quotas {
		row(name("quota", q), exactly, float64(len(class.Borrowed)))
		for r := range p.Resources {
			if owed := g.owed(q, r); owed > 0 {
				row(name("owed", q, r), atLeast, scaled(owed, owed))
			}
		}
	}
	if g.Rules.MaxMoves != model.Unlimited {
		row("moves", atMost, float64(g.Rules.MaxMoves))
	}
	for r, limit := range g.MaxMoved {
		if limit != model.NoLimit {
			row(name("moved", r), atMost, scaled(limit, limit))
		}
	}
}

func (g *program) machineRows(m int, row rowFunc) {
	p := g.Problem
	for r := range p.Resources {
		if g.Measure.PerUnit(model.MachineID(m))[r] > 0 {
			row(name("target", m, r), exactly, g.Measure.Target(p.Machines[m].Pool)[r])
		}
		if top := g.Most.Row(m)[r]; top < model.MaxTotal {
			row(name("capacity", m, r), atMost, scaled(top, top))
		}
		if room := g.Arrivals.Row(m)[r]; g.OneWay(r) {
			row(name("transient", m, r), atMost, scaled(room, room))
		}
	}
	if _, pays := g.class[model.MachineID(m)]; pays {
		row(name("vacant", m), atMost, float64(len(p.Shards)))
	}
	for index := range p.Indexes {
		count := g.count(index, m)
		if count.Least > 0 {
			row(name("least", m, index), atLeast, float64(count.Least))
		}
		if most, limited := count.Limit(); limited {
			row(name("most", m, index), atMost, float64(most))
		}
	}
}

// count returns the range for the shards of an index on machine m. Index 0 stands for all shards.
func (g *program) count(index, m int) model.CountRange {
	if model.IndexID(index) == model.NoIndex {
		return g.Problem.Machines[m].Count
	}
	return g.IndexCount(model.IndexID(index), model.MachineID(m))
}
