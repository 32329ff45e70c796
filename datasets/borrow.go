package datasets

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/sra/sra/model"
)

// Borrow returns a copy of p with count exchangeable machines. Those that p lists come first, and
// any more are assumed: empty, and like the serving ones in size, labels, zone and pool. A listed one that
// holds shards always stays. The machines of a smaller count are among those of a larger one, so
// borrowing more never takes a choice away.
func Borrow(p *model.Problem, count int) *model.Problem {
	stays := make([]bool, len(p.Machines))
	for m := range p.Machines {
		stays[m] = !p.Machines[m].Borrowed
	}
	for _, m := range InUse(p) {
		stays[m] = true
		count--
	}
	for _, m := range representative(p, p.Borrowed()) {
		if count > 0 && !stays[m] {
			stays[m] = true
			count--
		}
	}

	q := *p
	empty := model.Matrix{Width: len(p.Resources)}
	q.Machines, q.Capacity, q.Reserved, q.FillLimit = nil, empty, empty, empty
	renumbered, taken := make([]model.MachineID, len(p.Machines)), map[string]bool{}
	for m, machine := range p.Machines {
		taken[machine.ID] = true
		if stays[m] {
			renumbered[m] = addLike(&q, machine, p, m)
		}
	}
	patterns := representative(p, Serving(p))
	for i, number := 0, 1; i < count && len(patterns) > 0; number++ {
		m, id := patterns[i%len(patterns)], fmt.Sprintf("borrowed-%05d", number)
		if machine := p.Machines[m]; !taken[id] {
			machine.ID, machine.State, machine.Borrowed, machine.Unreturnable = id, model.Active, true, false
			machine.Host = ""
			addLike(&q, machine, p, int(m))
			i++
		}
	}
	q.Shards, q.Demand = slices.Clone(p.Shards), p.Demand.Clone()
	q.Resources, q.Requirements = slices.Clone(p.Resources), slices.Clone(p.Requirements) // Sort writes to them
	for s := range q.Shards {
		if home := &q.Shards[s].Home; *home != model.Unassigned {
			*home = renumbered[*home]
		}
	}
	Sort(&q)
	return &q
}

// addLike adds a machine to q with the amounts of machine m of p.
func addLike(q *model.Problem, machine model.Machine, p *model.Problem, m int) model.MachineID {
	added := q.AddMachine(machine, p.Capacity.Row(m)...)
	copy(q.Reserved.Row(int(added)), p.Reserved.Row(m))
	copy(q.FillLimit.Row(int(added)), p.FillLimit.Row(m))
	return added
}

// representative orders machines so that the first few, however many, hold each pool, zone and
// size in about its share. It sorts them by kind, and then picks those at 0, 1/2, 1/4, 3/4, 1/8 and so on
// of the list, which are the bits of a counter in reverse.
func representative(p *model.Problem, machines []model.MachineID) []model.MachineID {
	slices.SortStableFunc(machines, func(a, b model.MachineID) int {
		x, y := &p.Machines[a], &p.Machines[b]
		return cmp.Or(cmp.Compare(x.Pool, y.Pool), cmp.Compare(x.Zone, y.Zone), slices.Compare(p.Capacity.Row(int(b)), p.Capacity.Row(int(a))))
	})
	ordered, seen := make([]model.MachineID, 0, len(machines)), make([]bool, len(machines))
	for i := uint32(0); len(ordered) < len(machines); i++ {
		if at := uint64(bits.Reverse32(i)) * uint64(len(machines)) >> 32; !seen[at] {
			seen[at], ordered = true, append(ordered, machines[at])
		}
	}
	return ordered
}

// InUse lists the borrowed machines that start with shards.
func InUse(p *model.Problem) []model.MachineID {
	counts := shardCounts(p, p.Homes())
	return slices.DeleteFunc(p.Borrowed(), func(m model.MachineID) bool { return counts[m] == 0 })
}

// Serving lists the machines that are neither drained nor borrowed.
func Serving(p *model.Problem) []model.MachineID { return machinesWhere(p, (*model.Machine).Serving) }

func machinesWhere(p *model.Problem, test func(*model.Machine) bool) (machines []model.MachineID) {
	for m := range p.Machines {
		if test(&p.Machines[m]) {
			machines = append(machines, model.MachineID(m))
		}
	}
	return machines
}

// MachinesFor converts a percentage of the serving machines to a number, at least one.
func MachinesFor(p *model.Problem, percent int) int {
	return max(1, int(math.Round(float64(percent*len(Serving(p)))/100)))
}
