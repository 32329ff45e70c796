package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Validate reports the first way in which p breaks what the types of this package promise: shapes,
// ranges of indices, signs and totals. Broken placement rules are no error. Names are not checked,
// as no solver reads them. It takes one pass over p.
func (p *Problem) Validate() error {
	for _, check := range []func() error{p.validateShape, p.validateResources, p.validateMachines, p.validateShards, p.validateSets, p.validatePrimaries, p.validateForecasts} {
		if err := check(); err != nil {
			return fmt.Errorf("invalid problem: %w", err)
		}
	}
	return nil
}

func (p *Problem) validateShape() error {
	switch {
	case len(p.Resources) == 0:
		return errors.New("it has no resource")
	case len(p.Machines) == 0:
		return errors.New("it has no machine")
	case max(len(p.Machines), len(p.Shards)) > math.MaxInt32:
		return errors.New("it has more machines or shards than an int32 can number")
	case min(len(p.Groups), len(p.Indexes), len(p.Requirements), len(p.Zones), len(p.Pools)) == 0:
		return errors.New("it lacks entry 0 of Groups, Indexes, Requirements, Zones or Pools; start from NewProblem")
	case p.Groups[NoGroup] != Group{} || p.Indexes[NoIndex] != Index{} || len(p.Requirements[NoRequirement]) > 0:
		return errors.New("entry 0 of Groups, Indexes and Requirements must be empty")
	}
	width := len(p.Resources)
	for _, x := range []struct {
		name   string
		matrix Matrix
		rows   int
	}{
		{"Capacity", p.Capacity, len(p.Machines)}, {"Reserved", p.Reserved, len(p.Machines)},
		{"FillLimit", p.FillLimit, len(p.Machines)}, {"Demand", p.Demand, len(p.Shards)},
	} {
		if x.matrix.Width != width || len(x.matrix.Values) != x.rows*width {
			return fmt.Errorf("%s has %d amounts in rows of %d; it needs %d rows of %d", x.name, len(x.matrix.Values), x.matrix.Width, x.rows, width)
		}
	}
	return nil
}

func (p *Problem) validateResources() error {
	for _, r := range p.Resources {
		if r.BalanceOnly && r.Transient && r.Slice == nil {
			return fmt.Errorf("resource %q is both balance-only and transient", r.Name)
		}
		if err := errors.Join(checkNumber("its weight", r.Weight), checkNumber("its tolerance", r.Tolerance), checkNumber("its penalty", r.Penalty)); err != nil {
			return fmt.Errorf("resource %q: %w", r.Name, err)
		}
	}
	return nil
}

func (p *Problem) validateMachines() error {
	totals := make([]int64, len(p.Resources))
	for i := range p.Machines {
		m := &p.Machines[i]
		var err error
		switch {
		case outside(m.Zone, p.Zones) || outside(m.Pool, p.Pools) || m.State > Drain:
			err = fmt.Errorf("zone %d, pool %d or state %d does not exist", m.Zone, m.Pool, uint8(m.State))
		case m.Borrowed && m.State == Drain:
			err = errors.New("it is both borrowed and drained")
		case !slices.IsSorted(m.Labels):
			err = errors.New("its labels are not sorted")
		case checkNumber("", m.Bandwidth.PerSecond) != nil:
			err = fmt.Errorf("its bandwidth is %v", m.Bandwidth.PerSecond)
		case !m.Count.valid():
			err = fmt.Errorf("no count lies in %+v", m.Count)
		default:
			err = p.addAmounts(totals, p.Capacity.Row(i), "capacity")
		}
		for r := 0; err == nil && r < len(totals); r++ {
			if reserved := p.Reserved.Row(i)[r]; reserved < 0 || reserved > p.Capacity.Row(i)[r] {
				err = fmt.Errorf("it reserves %d of %q, outside 0 to its capacity", reserved, p.Resources[r].Name)
			} else if limit := p.FillLimit.Row(i)[r]; limit < 0 {
				err = fmt.Errorf("its fill limit of %q is %d", p.Resources[r].Name, limit)
			}
		}
		if err != nil {
			return fmt.Errorf("machine %d (%q): %w", i, m.ID, err)
		}
	}
	return nil
}

func (p *Problem) validateShards() error {
	totals := make([]int64, len(p.Resources))
	for i := range p.Shards {
		s := &p.Shards[i]
		var err error
		switch {
		case s.Home != Unassigned && outside(s.Home, p.Machines):
			err = fmt.Errorf("machine %d does not exist", s.Home)
		case outside(s.Group, p.Groups) || outside(s.Index, p.Indexes) || outside(s.Pool, p.Pools) || outside(s.Requires, p.Requirements):
			err = fmt.Errorf("group %d, index %d, pool %d or requirement %d does not exist", s.Group, s.Index, s.Pool, s.Requires)
		default:
			err = p.addAmounts(totals, p.Demand.Row(i), "demand")
		}
		if err != nil {
			return fmt.Errorf("shard %d (%q): %w", i, s.ID, err)
		}
	}
	return nil
}

func (p *Problem) validateSets() error {
	for _, g := range p.Groups {
		if g.MaxPerZone < 0 {
			return fmt.Errorf("group %q: MaxPerZone is %d", g.Name, g.MaxPerZone)
		}
	}
	for _, x := range p.Indexes {
		if x.MaxPerMachine < 0 || !x.Count.valid() {
			return fmt.Errorf("index %q: MaxPerMachine is %d and Count %+v", x.Name, x.MaxPerMachine, x.Count)
		}
	}
	return nil
}

func (p *Problem) addAmounts(totals, amounts []int64, kind string) error {
	for r, amount := range amounts {
		if amount < 0 {
			return fmt.Errorf("its %s of %q is %d", kind, p.Resources[r].Name, amount)
		}
		if amount > MaxTotal-totals[r] {
			return fmt.Errorf("it takes the total %s of %q past %d; use a larger unit", kind, p.Resources[r].Name, MaxTotal)
		}
		totals[r] += amount
	}
	return nil
}

func outside[ID ~int32, T any](id ID, items []T) bool { return id < 0 || int(id) >= len(items) }

func (c CountRange) valid() bool { return c.Least >= 0 && (c.Most == 0 || c.Most >= c.Least) }
