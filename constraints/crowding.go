package constraints

import (
	"fmt"

	"github.com/sra/sra/model"
)

// Crowding is one of the rules that limit the shards of a set in a place: a group on a machine, a
// group in a zone, or an index on a machine.
type Crowding struct {
	Rule   Rule
	limits *Limits
}

// Crowdings returns the conflict, zone and index-spread rules.
func (l *Limits) Crowdings() [3]Crowding {
	return [3]Crowding{{RuleConflict, l}, {RuleZone, l}, {RuleIndexSpread, l}}
}

// Crowding returns one of those rules.
func (l *Limits) Crowding(rule Rule) Crowding { return Crowding{rule, l} }

// Set returns the group or index of shard s.
func (c Crowding) Set(s model.ShardID) int32 {
	if c.Rule == RuleIndexSpread {
		return int32(c.limits.Problem.Shards[s].Index)
	}
	return int32(c.limits.Problem.Shards[s].Group)
}

// Place returns machine m or its zone, and -1 for model.Unassigned.
func (c Crowding) Place(m model.MachineID) int32 {
	if c.Rule == RuleZone && m != model.Unassigned {
		return int32(c.limits.Problem.Machines[m].Zone)
	}
	return int32(m)
}

// Limit returns the most shards of a set in one place, or 0 for any number.
func (c Crowding) Limit(set int32) int32 {
	switch {
	case set == 0:
		return 0
	case c.Rule == RuleConflict:
		return MaxPerMachine
	case c.Rule == RuleZone:
		return c.limits.MaxPerZone[set]
	}
	return c.limits.Problem.Indexes[set].MaxPerMachine
}

// Describe reports count shards of a set in a place. The verb is such as "holds".
func (c Crowding) Describe(set, place, count int32, verb string) Violation {
	p := c.limits.Problem
	v := Violation{Rule: c.Rule}.counting(int(count), int(c.Limit(set)))
	var where, what string
	if c.Rule == RuleZone {
		v.Zone = p.Zones[place]
		where = "zone " + model.Printable(v.Zone)
	} else {
		v.Machine = p.Machines[place].ID
		where = model.Printable(v.Machine)
	}
	if c.Rule == RuleIndexSpread {
		v.Index = p.Indexes[set].Name
		what = "index " + model.Printable(v.Index)
	} else {
		v.Group = p.Groups[set].Name
		what = "group " + model.Printable(v.Group)
	}
	v.Message = fmt.Sprintf("%s %s %d shards of %s; the limit is %d", where, verb, count, what, c.Limit(set))
	return v
}
