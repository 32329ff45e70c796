package datasets

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

// Sort puts p in canonical form: everything in the order of its name, labels sorted, and no group,
// index, requirement, zone or pool that is unused. It renumbers them all, so a plan made before
// no longer fits.
func Sort(p *model.Problem) { sortProblem(p, shardOrder(p)) }

func shardOrder(p *model.Problem) []int32 {
	return sortedOrder(len(p.Shards), func(s int) string { return p.Shards[s].ID })
}

func sortProblem(p *model.Problem, shardOrder []int32) {
	sortResources(p)
	permute(shardOrder, func(a, b int) {
		p.Shards[a], p.Shards[b] = p.Shards[b], p.Shards[a]
		swapRows(a, b, p.Demand)
		if p.PrimaryDemand.Values != nil {
			swapRows(a, b, p.PrimaryDemand)
		}
	})
	sortMachines(p)
	for i, labels := range p.Requirements {
		p.Requirements[i] = sortedSet(labels)
	}
	shards, machines := p.Shards, p.Machines
	p.Groups = renumber(p.Groups, 1, func(g model.Group) string { return g.Name }, false,
		len(shards), func(s int) *model.GroupID { return &shards[s].Group })
	p.Indexes = renumber(p.Indexes, 1, func(x model.Index) string { return x.Name }, false,
		len(shards), func(s int) *model.IndexID { return &shards[s].Index })
	p.Requirements = renumber(p.Requirements, 1, func(labels []string) string { return strings.Join(labels, "\x00") }, true,
		len(shards), func(s int) *model.RequirementID { return &shards[s].Requires })
	if len(machines) == 0 {
		return
	}
	p.Zones = renumber(p.Zones, 0, strings.Clone, true, len(machines), func(m int) *model.ZoneID { return &machines[m].Zone })
	p.Pools = renumber(p.Pools, 0, strings.Clone, true, len(machines)+len(shards), func(i int) *model.PoolID {
		if i < len(machines) {
			return &machines[i].Pool
		}
		return &shards[i-len(machines)].Pool
	})
}

func sortResources(p *model.Problem) {
	permute(sortedOrder(len(p.Resources), func(r int) string { return p.Resources[r].Name }), func(a, b int) {
		p.Resources[a], p.Resources[b] = p.Resources[b], p.Resources[a]
		swapChanges(p, a, b)
		for _, matrix := range []model.Matrix{p.Capacity, p.Reserved, p.FillLimit, p.Demand, p.PrimaryDemand} {
			for at := 0; at < len(matrix.Values); at += matrix.Width {
				matrix.Values[at+a], matrix.Values[at+b] = matrix.Values[at+b], matrix.Values[at+a]
			}
		}
	})
}

func sortMachines(p *model.Problem) {
	order := sortedOrder(len(p.Machines), func(m int) string { return p.Machines[m].ID })
	numbers := make([]model.MachineID, len(order))
	for number, m := range order {
		numbers[m] = model.MachineID(number)
		p.Machines[m].Labels = sortedSet(p.Machines[m].Labels)
	}
	for s := range p.Shards {
		if home := &p.Shards[s].Home; *home != model.Unassigned {
			*home = numbers[*home]
		}
	}
	permute(order, func(a, b int) {
		p.Machines[a], p.Machines[b] = p.Machines[b], p.Machines[a]
		swapRows(a, b, p.Capacity, p.Reserved, p.FillLimit)
	})
}

// renumber returns the items that are referred to, sorted by name, and updates the references. The
// first fixed items stay. With merge, items of one name become one.
func renumber[T any, ID ~int32](items []T, fixed int, name func(T) string, merge bool, references int, reference func(int) *ID) []T {
	used, numbers := make([]bool, len(items)), make([]ID, len(items))
	for i := range references {
		used[*reference(i)] = true
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	kept, last := append(make([]T, 0, len(items)), items[:fixed]...), ""
	for _, i := range sortedOrder(len(items), func(i int) string { return names[i] }) {
		if int(i) < fixed || !used[i] {
			continue
		}
		if !merge || len(kept) == 0 || names[i] != last {
			kept, last = append(kept, items[i]), names[i]
		}
		numbers[i] = ID(len(kept) - 1)
	}
	for i := range references {
		*reference(i) = numbers[*reference(i)]
	}
	return kept
}

// sortedOrder returns 0 to n-1 by rising name, and by number among equal names.
func sortedOrder(n int, name func(int) string) []int32 {
	order := make([]int32, n)
	sorted, shared := true, ""
	for i := range order {
		order[i] = int32(i)
		if i == 0 {
			shared = name(0)
			continue
		}
		sorted = sorted && name(i-1) <= name(i)
		for !strings.HasPrefix(name(i), shared) {
			shared = shared[:len(shared)-1]
		}
	}
	if sorted {
		return order
	}
	// Most comparisons end at the 12 bytes after the shared prefix, and then touch no string.
	type key struct {
		high   uint64
		low    uint32
		number int32
	}
	keys := make([]key, n)
	for i := range keys {
		var start [12]byte
		copy(start[:], name(i)[len(shared):])
		keys[i] = key{binary.BigEndian.Uint64(start[:]), binary.BigEndian.Uint32(start[8:]), int32(i)}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.high != b.high {
			return cmp.Compare(a.high, b.high)
		}
		if a.low != b.low {
			return cmp.Compare(a.low, b.low)
		}
		return cmp.Or(strings.Compare(name(int(a.number)), name(int(b.number))), cmp.Compare(a.number, b.number))
	})
	for i := range keys {
		order[i] = keys[i].number
	}
	return order
}

// permute brings item order[i] to place i by swaps, with no second copy. It uses up order.
func permute(order []int32, swap func(a, b int)) {
	for start := range order {
		at := start
		for int(order[at]) != start {
			next := int(order[at])
			swap(at, next)
			order[at], at = int32(at), next
		}
		order[at] = int32(at)
	}
}

func swapRows(a, b int, matrices ...model.Matrix) {
	for _, matrix := range matrices {
		x, y := matrix.Row(a), matrix.Row(b)
		for r := range x {
			x[r], y[r] = y[r], x[r]
		}
	}
}

// sortedSet returns the distinct names in order, or nil if there are none.
func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
