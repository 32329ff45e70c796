package testcluster

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sra/sra/model"
)

var (
	machinePattern  = regexp.MustCompile(`([^\s\[\]{}]+)(?:\[([^\]]*)\])?\{([^}]*)\}`)
	amountsPattern  = regexp.MustCompile(`[\d.]+(?:/[\d.]+)+`)
	fractionPattern = regexp.MustCompile(`\.(\d+)`)
)

// Parse builds a problem from a line such as
//
//	A{45/40, 30/10 pinned} B[cap=400 zone=b]{r1=10 group=r} D[drain]{50} X[borrowed]{} -{20}
//
// A machine is NAME[settings]{shards}, and "-" holds the unassigned shards. Its settings are drain,
// cordon, borrowed, unreturnable, cap= (100 by default), reserved=, fill=, host=, zone=, pool=, labels=a+b,
// bandwidth=, and min= and max= for its count.
//
// A shard is its demand, then any of pinned, primary, role= (its PrimaryDemand), balance_primaries,
// group=, index=, pool= (by default its machine's),
// requires=a+b, max_per_zone=, max_per_machine=, end_min= and end_max=. Its id is A1, A2 and so on
// after its machine (U1 if unassigned), unless given as in r1=10.
//
// Amounts are disk, which is transient, then cpu and further resources, which are not. A single
// amount stands for every resource.
func Parse(text string) *model.Problem {
	if rest := strings.TrimSpace(machinePattern.ReplaceAllString(text, "")); rest != "" {
		panic("testcluster: cannot read " + rest)
	}
	b := builder{model.NewProblem(resourcesOf(text)...)}
	b.Zones, b.Pools = nil, nil
	for _, match := range machinePattern.FindAllStringSubmatch(text, -1) {
		home, prefix := model.Unassigned, "U"
		if match[1] != "-" {
			home, prefix = b.machine(match[1], strings.Fields(match[2])), match[1]
		}
		for i, shard := range strings.Split(match[3], ",") {
			if words := strings.Fields(shard); len(words) > 0 {
				b.shard(model.Shard{ID: prefix + strconv.Itoa(i+1), Home: home}, words)
			}
		}
	}
	return b.Problem
}

func resourcesOf(text string) []model.Resource {
	width, decimals := 1, 0
	for _, amounts := range amountsPattern.FindAllString(text, -1) {
		width = max(width, strings.Count(amounts, "/")+1)
	}
	for _, match := range fractionPattern.FindAllStringSubmatch(text, -1) {
		decimals = max(decimals, len(match[1]))
	}
	resources := make([]model.Resource, width)
	for r := range resources {
		resources[r] = model.Resource{Name: resourceName(r), Weight: 1, Decimals: decimals, Transient: r == 0}
	}
	return resources
}

func resourceName(r int) string {
	if names := []string{"disk", "cpu", "memory"}; r < len(names) {
		return names[r]
	}
	return fmt.Sprint("resource", r+1)
}

type builder struct{ *model.Problem }

func (b builder) machine(id string, settings []string) model.MachineID {
	m := b.AddMachine(model.Machine{ID: id}, b.amounts("100")...)
	machine, zone, pool := &b.Machines[m], "", ""
	for _, setting := range settings {
		switch key, value, _ := strings.Cut(setting, "="); key {
		case "drain":
			machine.State = model.Drain
		case "cordon":
			machine.State = model.Cordon
		case "borrowed":
			machine.Borrowed = true
		case "unreturnable":
			machine.Unreturnable = true
		case "cap":
			copy(b.Capacity.Row(int(m)), b.amounts(value))
		case "reserved":
			copy(b.Reserved.Row(int(m)), b.amounts(value))
		case "fill":
			copy(b.FillLimit.Row(int(m)), b.amounts(value))
		case "bandwidth":
			machine.Bandwidth.PerSecond = number(value)
		case "host":
			machine.Host = value
		case "zone":
			zone = value
		case "pool":
			pool = value
		case "labels":
			machine.Labels = labels(value)
		case "min":
			machine.Count.Least = int32(number(value))
		case "max":
			machine.Count.Most = int32(number(value))
		default:
			panic("testcluster: unknown machine setting " + setting)
		}
	}
	machine.Zone, machine.Pool = model.ZoneID(intern(&b.Zones, zone)), model.PoolID(intern(&b.Pools, pool))
	return m
}

func (b builder) shard(shard model.Shard, words []string) {
	demand, role := words[0], []int64(nil)
	if id, amounts, named := strings.Cut(demand, "="); named {
		shard.ID, demand = id, amounts
	}
	if shard.Home != model.Unassigned {
		shard.Pool = b.Machines[shard.Home].Pool
	}
	for _, setting := range words[1:] {
		switch key, value, _ := strings.Cut(setting, "="); key {
		case "pinned":
			shard.Pinned = true
		case "primary":
			shard.Primary = true
		case "role":
			role = b.amounts(value)
		case "balance_primaries":
			b.Indexes[shard.Index].BalancePrimaries = true
		case "group":
			named := func(g model.Group) bool { return g.Name == value }
			shard.Group = model.GroupID(findOrAdd(&b.Groups, named, model.Group{Name: value}))
		case "index":
			named := func(i model.Index) bool { return i.Name == value }
			shard.Index = model.IndexID(findOrAdd(&b.Indexes, named, model.Index{Name: value}))
		case "pool":
			shard.Pool = model.PoolID(intern(&b.Pools, value))
		case "requires":
			same := func(set []string) bool { return slices.Equal(set, labels(value)) }
			shard.Requires = model.RequirementID(findOrAdd(&b.Requirements, same, labels(value)))
		case "max_per_zone":
			b.Groups[shard.Group].MaxPerZone = int32(number(value))
		case "max_per_machine":
			b.Indexes[shard.Index].MaxPerMachine = int32(number(value))
		case "end_min":
			b.Indexes[shard.Index].Count.Least = int32(number(value))
		case "end_max":
			b.Indexes[shard.Index].Count.Most = int32(number(value))
		default:
			panic("testcluster: unknown shard setting " + setting)
		}
	}
	if b.Groups[model.NoGroup] != (model.Group{}) || b.Indexes[model.NoIndex] != (model.Index{}) {
		panic("testcluster: give the group or index of shard " + shard.ID + " before its limit")
	}
	s := b.AddShard(shard, b.amounts(demand)...)
	if role != nil && b.PrimaryDemand.Values == nil {
		b.PrimaryDemand = model.NewMatrix(len(b.Shards), len(b.Resources))
	}
	copy(b.RoleDemand(s), role)
	if shard.Primary {
		b.Demand.Add(int(s), role)
	}
}

func (b builder) amounts(text string) []int64 {
	parts := strings.Split(text, "/")
	amounts := make([]int64, len(b.Resources))
	for r := range amounts {
		amounts[r] = int64(math.Round(number(parts[min(r, len(parts)-1)]) * math.Pow10(b.Resources[r].Decimals)))
	}
	return amounts
}

func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(err)
	}
	return value
}

func labels(text string) []string { return slices.Sorted(strings.SplitSeq(text, "+")) }

func intern(names *[]string, name string) int {
	return findOrAdd(names, func(known string) bool { return known == name }, name)
}

func findOrAdd[T any](list *[]T, matches func(T) bool, fresh T) int {
	if i := slices.IndexFunc(*list, matches); i >= 0 {
		return i
	}
	*list = append(*list, fresh)
	return len(*list) - 1
}
