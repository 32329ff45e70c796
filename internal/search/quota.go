package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// quotaDraws is how many random sets of machines are tried where no obvious one pays a quota.
const quotaDraws = 2000

// firstReturned chooses machines that pay the quota and are easy to empty. In the usual snapshot
// those are the borrowed ones.
func firstReturned(l *constraints.Limits) ([]model.MachineID, error) {
	p := l.Problem
	burden := make([]int, len(p.Machines)) // shards to move; a pinned one outweighs all
	for _, shard := range p.Shards {
		if shard.Home != model.Unassigned {
			burden[shard.Home]++
			if shard.Pinned {
				burden[shard.Home] += len(p.Shards)
			}
		}
	}
	own := func(m model.MachineID) int {
		if p.Machines[m].Borrowed {
			return 0
		}
		return 1
	}
	orders := []func(a, b model.MachineID) int{
		func(a, b model.MachineID) int { return cmp.Or(burden[a]-burden[b], own(a)-own(b)) },
		func(a, b model.MachineID) int { return cmp.Or(own(a)-own(b), burden[a]-burden[b]) },
		func(a, b model.MachineID) int { return slices.Compare(p.Capacity.Row(int(b)), p.Capacity.Row(int(a))) },
	}
	var returned []model.MachineID
	for c := range l.Quotas {
		class := &l.Quotas[c]
		payers := slices.DeleteFunc(slices.Clone(class.Payers), func(m model.MachineID) bool { return burden[m] > len(p.Shards) })
		if !choosePayers(l, class, payers, orders) {
			return nil, fmt.Errorf("%w: %s and %d more borrowed in its pool and zone, where too few machines are returnable, free of pinned shards and large enough",
				model.ErrQuota, p.Machines[class.Borrowed[0]].ID, len(class.Borrowed)-1)
		}
		returned = append(returned, payers[:len(class.Borrowed)]...)
	}
	return returned, nil
}

// choosePayers reorders payers so that the first of them pay the quota, if it can.
func choosePayers(l *constraints.Limits, class *constraints.QuotaClass, payers []model.MachineID, orders []func(a, b model.MachineID) int) bool {
	owed := len(class.Borrowed)
	if len(payers) < owed {
		return false
	}
	rng := rand.New(rand.NewPCG(0, 0))
	for try := range quotaDraws {
		if try < len(orders) {
			slices.SortStableFunc(payers, orders[try])
		} else {
			for i := range owed {
				j := i + rng.IntN(len(payers)-i)
				payers[i], payers[j] = payers[j], payers[i]
			}
		}
		if l.Pays(class, payers[:owed]) {
			return true
		}
	}
	return false
}
