package constraints

import (
	"slices"

	"github.com/sra/sra/model"
)

// Crowding is a rule that limits the shards of a set in a place, such as a group on a machine or in
// a zone. Verify, the search and the diagnosis apply every rule that compileCrowdings lists.
type Crowding struct {
	Rule Rule
	Rank model.Rank // of its violations
	// ByIndex makes the sets indexes instead of groups. The places must then be machines.
	ByIndex bool
	// Domain is the kind of place where that is a set of machines, and nil where it is one machine.
	Domain *Domain

	problem *model.Problem
	limits  []int32 // per set; 0 is no limit
}

// Domain divides the machines into failure domains, such as zones.
type Domain struct {
	Kind  string   // as it stands in a sentence
	Names []string // per domain
	Of    []int32  // per machine
	// BothEnds counts a shard twice while it moves between two machines of one domain. The limit must
	// then be 1, so that such a move is never allowed.
	BothEnds bool
}

func (l *Limits) compileCrowdings() {
	l.crowdings = []Crowding{conflictRule(l.Problem), l.zoneRule(), indexSpreadRule(l.Problem), hostRule(l.Problem)}
	for i := range l.crowdings {
		l.crowdings[i].problem = l.Problem
	}
}

// Crowdings returns every rule of this kind, whether the snapshot uses it or not.
func (l *Limits) Crowdings() []Crowding { return l.crowdings }

// Crowding returns one of those rules.
func (l *Limits) Crowding(rule Rule) Crowding {
	return l.crowdings[slices.IndexFunc(l.crowdings, func(c Crowding) bool { return c.Rule == rule })]
}

// Binds reports whether the rule limits any set.
func (c Crowding) Binds() bool {
	return slices.ContainsFunc(c.limits, func(limit int32) bool { return limit > 0 })
}

// Sets returns the number of groups or indexes.
func (c Crowding) Sets() int { return len(c.limits) }

// Places returns the number of machines or domains.
func (c Crowding) Places() int {
	if c.Domain != nil {
		return len(c.Domain.Names)
	}
	return len(c.problem.Machines)
}

// Set returns the group or index of shard s.
func (c Crowding) Set(s model.ShardID) int32 {
	if c.ByIndex {
		return int32(c.problem.Shards[s].Index)
	}
	return int32(c.problem.Shards[s].Group)
}

// Place returns machine m or its domain, and -1 for model.Unassigned.
func (c Crowding) Place(m model.MachineID) int32 {
	if c.Domain != nil && m != model.Unassigned {
		return c.Domain.Of[m]
	}
	return int32(m)
}

// PlaceName returns a place as it stands in a sentence, such as "zone a".
func (c Crowding) PlaceName(place int32) string {
	if c.Domain == nil {
		return c.problem.MachineName(model.MachineID(place))
	}
	return c.Domain.Kind + " " + model.Printable(c.Domain.Names[place])
}

// Enters reports whether a shard that goes from one machine to another adds to the count of the
// second's place.
func (c Crowding) Enters(from, to model.MachineID) bool {
	return c.Place(from) != c.Place(to) || from != to && c.Domain.BothEnds
}

// Limit returns the most shards of a set in one place, or 0 for any number.
func (c Crowding) Limit(set int32) int32 { return c.limits[set] }

// Crowded applies a crowding rule to one place in one wave. The place holds before shards of the set
// when the wave starts, and arriving more come from outside it. Those that leave still count, as
// they may leave last. A place that is over its limit may stay there, but gains nothing. A limit of
// 0 is none.
func Crowded(before, arriving, limit int32) bool {
	return limit > 0 && arriving > 0 && before+arriving > limit
}

// Excess returns how many of count shards are beyond limit. A limit of 0 is none.
func Excess(count, limit int32) int32 {
	return model.CountRange{Most: limit}.Excess(count)
}

// Describe reports count shards of a set in a place. The verb is such as "holds".
func (c Crowding) Describe(set, place, count int32, verb string) Violation {
	p := c.problem
	v := Violation{Rule: c.Rule}.counting(int(count), int(c.Limit(set)))
	switch {
	case c.Domain == nil:
		v.Machine = p.Machines[place].ID
	case c.Rule == RuleZone:
		v.Zone = c.Domain.Names[place]
	case c.Rule == RuleHost:
		v.Host = c.Domain.Names[place]
	}
	var what string
	if c.ByIndex {
		v.Index = p.Indexes[set].Name
		what = "index " + model.Printable(v.Index)
	} else {
		v.Group = p.Groups[set].Name
		what = "group " + model.Printable(v.Group)
	}
	return v.saying("%s %s %d shards of %s; the limit is %d", c.PlaceName(place), verb, count, what, c.Limit(set))
}
