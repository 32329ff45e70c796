package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sra/sra/model"
)

// readPrimaries needs the groups and the indexes. A group may have no primary, but not two.
func (r *reader) readPrimaries() {
	t, p := r.shards, r.problem
	if t.isUsed("balance_primaries") {
		t.require("index", "; balance_primaries is a setting of an index")
		t.require("primary", "; balance_primaries needs it")
	}
	t.bools("balance_primaries", func(row int, balance bool) {
		if x := p.Shards[row].Index; balance && x != model.NoIndex {
			p.Indexes[x].BalancePrimaries = true
		}
	})
	if !t.has("primary") {
		return
	}
	marked := make([]int32, len(p.Groups)) // the row of each group's primary, from 1
	t.bools("primary", func(row int, primary bool) {
		shard := &p.Shards[row]
		shard.Primary = primary
		if !primary || shard.Group == model.NoGroup {
			return
		}
		if first := marked[shard.Group]; first > 0 {
			t.fault(row, "primary", fmt.Errorf("is also true in %s; mark one copy of each group", t.place(int(first-1))))
			return
		}
		marked[shard.Group] = int32(row + 1)
	})
}

var errNoPrimary = errors.New("belongs to the group's primary, and no copy is marked as that; mark one in the primary column")

// addPrimaryDemands spreads each group's primary demand, which any of its rows may give, to all of them,
// and adds it to the demand of the primary.
func (r *reader) addPrimaryDemands() {
	t, p := r.shards, r.problem
	if p.PrimaryDemand.Values == nil {
		return
	}
	primaries := p.Primaries()
	primaryOf := func(row int) int {
		switch shard := &p.Shards[row]; {
		case shard.Primary || shard.Group == model.NoGroup:
			return row
		case primaries != nil:
			return int(primaries[shard.Group])
		}
		return -1
	}
	for _, name := range t.resources(primaryPrefix) {
		column, i := primaryPrefix+name, p.ResourceNamed(name)
		if i < 0 {
			t.require(demandPrefix+name, "; "+model.Printable(column)+" adds to it")
			continue
		}
		for row := range p.Shards {
			amount, primary := p.PrimaryDemand.Row(row)[i], primaryOf(row)
			switch {
			case amount == 0:
			case p.Resources[i].Transient:
				t.fault(row, column, fmt.Errorf("is for a transient resource, which a promotion cannot move; set transient to false for %s in the resources table", p.ResourceName(i)))
			case primary < 0:
				t.fault(row, column, errNoPrimary)
			case !slices.Contains([]int64{0, amount}, p.PrimaryDemand.Row(primary)[i]):
				t.fault(row, column, errors.New("differs from another row of its group; give the same in all, or give it in the primary's row alone"))
			default:
				p.PrimaryDemand.Row(primary)[i] = amount
			}
		}
	}
	for row := range p.Shards {
		if primary := primaryOf(row); p.Shards[row].Primary {
			p.Demand.Add(row, p.PrimaryDemand.Row(row))
		} else if primary >= 0 {
			copy(p.PrimaryDemand.Row(row), p.PrimaryDemand.Row(primary))
		}
	}
	if !slices.ContainsFunc(p.PrimaryDemand.Values, func(amount int64) bool { return amount != 0 }) {
		p.PrimaryDemand = model.Matrix{}
	}
}

func (l *layout) optionalPrimaries(p *model.Problem) {
	l.optionalBool("primary", func(s int) bool { return p.Shards[s].Primary })
	l.optionalBool("balance_primaries", func(s int) bool { return p.Indexes[p.Shards[s].Index].BalancePrimaries })
	for r := 0; r < len(p.Resources) && p.PrimaryDemand.Values != nil; r++ {
		amount := func(s int) int64 { return p.PrimaryDemand.Row(s)[r] }
		l.addIf(func(s int) bool { return amount(s) != 0 }, l.amounts(primaryPrefix+p.Resources[r].Name, &p.Resources[r], amount))
	}
}
