package model

import "slices"

type (
	// MachineID is an index into Problem.Machines.
	MachineID int32
	// ShardID is an index into Problem.Shards.
	ShardID int32
	// GroupID is an index into Problem.Groups.
	GroupID int32
	// IndexID is an index into Problem.Indexes.
	IndexID int32
	// ZoneID is an index into Problem.Zones.
	ZoneID int32
	// PoolID is an index into Problem.Pools.
	PoolID int32
	// RequirementID is an index into Problem.Requirements.
	RequirementID int32
)

// Unassigned is the place of a shard that is on no machine.
const Unassigned MachineID = -1

// Entry 0 of Problem.Groups, Problem.Indexes and Problem.Requirements is empty, so the zero Shard
// conflicts with nothing, belongs to no index and requires no label.
const (
	NoGroup       GroupID       = 0
	NoIndex       IndexID       = 0
	NoRequirement RequirementID = 0
)

// Problem is a snapshot of a cluster. Start one with NewProblem. A solver's plan depends on the
// order of the slices, so package datasets sorts machines, shards and resources by name.
type Problem struct {
	Resources []Resource
	Machines  []Machine // the cluster's own, and the borrowed ones
	Shards    []Shard

	Capacity  Matrix // per machine; of a balance-only resource only the proportions count
	Reserved  Matrix // per machine; at most Capacity
	FillLimit Matrix // per machine: the most that shards may hold once one arrives, or NoLimit
	Demand    Matrix // per shard; a primary's includes its PrimaryDemand
	// PrimaryDemand is, per shard, what the primary of its group carries beyond its own demand. It is 0
	// for a transient resource, and the matrix is empty if it is 0 throughout.
	PrimaryDemand Matrix
	NoPromotions  bool // the engine cannot safely make a replica the primary
	Elects        bool // the engine gives the role of a primary that moves to any copy, so only a promotion places it

	Groups       []Group
	Indexes      []Index
	Requirements [][]string // sets of labels, each sorted
	Zones        []string   // a single "" where the cluster has no zones
	Pools        []string   // a single "" where the cluster has no pools
}

// MachineState says whether a machine may receive shards and whether it must lose them.
type MachineState uint8

// The states of a machine.
const (
	Active MachineState = iota
	Cordon              // receives nothing
	Drain               // ends vacant, is not kept and pays no quota
)

// String returns the name that the state has in a snapshot.
func (s MachineState) String() string {
	return [...]string{Active: "active", Cordon: "cordon", Drain: "drain"}[s]
}

// Machine is one of the cluster's own or a borrowed, exchangeable one.
type Machine struct {
	ID           string
	Labels       []string // sorted
	Host         string   // shared by the machines that run on one server; "" if it is alone on its own
	Zone         ZoneID
	Pool         PoolID
	Count        CountRange // of all its shards when the plan ends, if it is kept
	Bandwidth    Rate
	HalfDuplex   bool // what it sends and what it receives share one bandwidth
	State        MachineState
	Borrowed     bool // never together with Drain
	Unreturnable bool // may not pay the quota

	// LighterIn lists, in order, the indexes of which it may hold one fewer than their Count.Most. No snapshot stores it.
	LighterIn []IndexID

	// HighWatermark, unless 0, is the percentage of the resource "disk" above which its capacity is
	// reserved so as to stay empty. It changes no plan, only what is reported as used.
	HighWatermark float64
}

// Serving reports whether the machine is the cluster's own, and not drained. Those alone set the target.
func (m *Machine) Serving() bool { return !m.Borrowed && m.State != Drain }

// Shard is one copy of a part of an index.
type Shard struct {
	ID       string
	Home     MachineID // where it starts, or Unassigned
	Group    GroupID
	Index    IndexID
	Pool     PoolID // where it belongs; a shard whose Home is in another pool is misplaced
	Requires RequirementID
	Pinned   bool      // stays where it is, even on a drained machine or unassigned
	Primary  bool      // of its group, which has at most one
	Forecast *Forecast // nil if it stays as it is, for good
}

// Group is a set of replicas, of which no two may share a machine.
type Group struct {
	Name       string
	MaxPerZone int32 // 0 asks for the default, ceil(size / zones)
}

// Index is a set of shards whose number on each machine is limited.
type Index struct {
	Name          string
	MaxPerMachine int32 // counted at both ends of a wave's moves; 0 is no limit
	// Count bounds its shards on each kept machine when the plan ends. The least applies only to
	// the machines that are eligible for the first of its shards.
	Count CountRange
	// BalancePrimaries asks for as many of its primaries on each machine as on any other.
	BalancePrimaries bool
}

// CountRange bounds a number of shards at the end of a plan. A cluster's own balancer leaves even
// counts alone, so these bounds make a plan last. The zero value allows any number.
type CountRange struct {
	Least int32
	Most  int32 // 0 is no limit, and NoneAllowed is a limit of 0
}

// NoneAllowed is the CountRange.Most that allows no shard.
const NoneAllowed = -1

// Limit returns the most shards allowed, and whether there is such a number.
func (c CountRange) Limit() (most int32, limited bool) { return max(0, c.Most), c.Most != 0 }

// Excess returns by how many shards count lies outside the range.
func (c CountRange) Excess(count int32) int32 {
	if most, limited := c.Limit(); limited && count > most {
		return count - most
	}
	return max(0, c.Least-count)
}

// Ranged reports whether some machine or index has a count range.
func (p *Problem) Ranged() bool {
	return slices.ContainsFunc(p.Machines, func(m Machine) bool { return m.Count != CountRange{} }) ||
		slices.ContainsFunc(p.Indexes, func(index Index) bool { return index.Count != CountRange{} })
}

// NewProblem returns a problem with the given resources, one zone, one pool, and no machine or shard.
func NewProblem(resources ...Resource) *Problem {
	empty := Matrix{Width: len(resources)}
	return &Problem{
		Resources: resources,
		Capacity:  empty, Reserved: empty, FillLimit: empty, Demand: empty,
		Groups: []Group{{}}, Indexes: []Index{{}}, Requirements: [][]string{nil},
		Zones: []string{""}, Pools: []string{""},
	}
}

// AddMachine appends a machine with one capacity per resource, nothing reserved and no fill limit.
func (p *Problem) AddMachine(m Machine, capacity ...int64) MachineID {
	p.Machines = append(p.Machines, m)
	p.Capacity.Values = append(p.Capacity.Values, capacity...)
	for range p.Resources {
		p.Reserved.Values = append(p.Reserved.Values, 0)
		p.FillLimit.Values = append(p.FillLimit.Values, NoLimit)
	}
	return MachineID(len(p.Machines) - 1)
}

// AddShard appends a shard with one demand per resource.
func (p *Problem) AddShard(s Shard, demand ...int64) ShardID {
	p.Shards = append(p.Shards, s)
	p.Demand.Values = append(p.Demand.Values, demand...)
	if p.PrimaryDemand.Values != nil {
		p.PrimaryDemand.Values = append(p.PrimaryDemand.Values, make([]int64, len(demand))...)
	}
	return ShardID(len(p.Shards) - 1)
}

// AddResource appends a resource with a capacity per machine and a demand per shard. The matrices are new ones.
func (p *Problem) AddResource(resource Resource, capacity func(MachineID) int64, demand func(ShardID) int64) {
	widen := func(x Matrix, rows int, amount func(row int) int64) Matrix {
		wider := NewMatrix(rows, x.Width+1)
		for i := range rows {
			copy(wider.Row(i), x.Row(i))
			wider.Row(i)[x.Width] = amount(i)
		}
		return wider
	}
	none := func(int) int64 { return 0 }
	p.Resources = append(p.Resources, resource)
	p.Capacity = widen(p.Capacity, len(p.Machines), func(m int) int64 { return capacity(MachineID(m)) })
	p.Reserved = widen(p.Reserved, len(p.Machines), none)
	p.FillLimit = widen(p.FillLimit, len(p.Machines), func(int) int64 { return NoLimit })
	p.Demand = widen(p.Demand, len(p.Shards), func(s int) int64 { return demand(ShardID(s)) })
	if p.PrimaryDemand.Values != nil {
		p.PrimaryDemand = widen(p.PrimaryDemand, len(p.Shards), none)
	}
}

// AddGroup appends a group of replicas.
func (p *Problem) AddGroup(g Group) GroupID {
	p.Groups = append(p.Groups, g)
	return GroupID(len(p.Groups) - 1)
}

// Usable returns the capacity of machine m in resource r that is not reserved.
func (p *Problem) Usable(m MachineID, r int) int64 {
	return p.Capacity.Row(int(m))[r] - p.Reserved.Row(int(m))[r]
}

// Occupied returns what fills machine m in resource r besides its shards: what is reserved, but for
// the room above its high watermark.
func (p *Problem) Occupied(m MachineID, r int) int64 {
	reserved := p.Reserved.Row(int(m))[r]
	if p.HasWatermarks(m, r) {
		reserved -= int64(float64(p.Capacity.Row(int(m))[r]) * (100 - p.Machines[m].HighWatermark) / 100)
	}
	return max(0, reserved)
}

// HasWatermarks reports whether the usable capacity of machine m in resource r ends at an engine's high
// watermark. Its own fill limit is then the low one.
func (p *Problem) HasWatermarks(m MachineID, r int) bool {
	return p.Machines[m].HighWatermark > 0 && p.Resources[r].Name == "disk"
}

// PoolMembers lists the machines of each pool.
func (p *Problem) PoolMembers() [][]MachineID {
	members := make([][]MachineID, len(p.Pools))
	for m, machine := range p.Machines {
		members[machine.Pool] = append(members[machine.Pool], MachineID(m))
	}
	return members
}

// Homes returns where each shard starts.
func (p *Problem) Homes() []MachineID {
	at := make([]MachineID, len(p.Shards))
	for s := range p.Shards {
		at[s] = p.Shards[s].Home
	}
	return at
}

// Loads returns what each machine holds when shard s is on at[s].
func (p *Problem) Loads(at []MachineID) Matrix {
	loads := NewMatrix(len(p.Machines), len(p.Resources))
	for s, m := range at {
		if m != Unassigned {
			loads.Add(int(m), p.Demand.Row(s))
		}
	}
	return loads
}

// Kept marks the machines that are neither drained nor among those returned.
func (p *Problem) Kept(returned []MachineID) []bool {
	kept := make([]bool, len(p.Machines))
	for m := range p.Machines {
		kept[m] = p.Machines[m].State != Drain
	}
	for _, m := range returned {
		kept[m] = false
	}
	return kept
}

// Borrowed lists the exchangeable machines.
func (p *Problem) Borrowed() []MachineID {
	var borrowed []MachineID
	for m := range p.Machines {
		if p.Machines[m].Borrowed {
			borrowed = append(borrowed, MachineID(m))
		}
	}
	return borrowed
}
