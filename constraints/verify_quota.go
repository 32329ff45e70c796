package constraints

import "github.com/sra/sra/model"

func (v *verifier) checkQuota(returned []model.MachineID) {
	p := v.Problem
	shards := make([]int, len(p.Machines))
	for _, m := range v.at {
		if m != model.Unassigned {
			shards[m]++
		}
	}
	classOf := map[model.MachineID]int{}
	for i := range v.Quotas {
		for _, m := range v.Quotas[i].Payers {
			classOf[m] = i
		}
	}
	paid, listed := make([][]model.MachineID, len(v.Quotas)), make([]bool, len(p.Machines))
	for _, m := range returned {
		fault, name := Violation{Rule: RuleQuota, Machine: p.Machines[m].ID}, p.MachineName(m)
		class, pays := classOf[m]
		switch {
		case listed[m]:
			v.fault(0, fault.saying("%s is returned twice", name))
		case !pays:
			v.fault(0, fault.saying("%s is returned, but %s", name, v.whyNoPayer(m)))
		default:
			paid[class] = append(paid[class], m)
		}
		if shards[m] > 0 && !listed[m] {
			fault.Rule = RuleVacant
			v.fault(0, fault.counting(shards[m], 0).saying("%s is returned, but is not vacant: it ends with %d of the shards", name, shards[m]))
		}
		listed[m] = true
	}
	for i := range v.Quotas {
		v.checkClass(&v.Quotas[i], paid[i])
	}
}

func (v *verifier) whyNoPayer(m model.MachineID) string {
	switch machine := &v.Problem.Machines[m]; {
	case v.MayReturn(m):
		return "nothing was borrowed in its pool and zone"
	case machine.Unreturnable:
		return "is not returnable"
	case machine.State == model.Drain:
		return "a drained machine pays no quota"
	}
	return "--no-exchange returns only the borrowed machines"
}

func (v *verifier) checkClass(class *QuotaClass, paid []model.MachineID) {
	p := v.Problem
	fault, where := Violation{Rule: RuleQuota, Pool: p.Pools[class.Pool], Zone: p.Zones[class.Zone]}, ""
	if fault.Pool != "" {
		where += " in pool " + model.Printable(fault.Pool)
	}
	if fault.Zone != "" {
		where += " in zone " + model.Printable(fault.Zone)
	}
	if len(paid) != len(class.Borrowed) {
		v.fault(0, fault.counting(len(paid), len(class.Borrowed)).
			saying("machines%s: %d borrowed, but %d returned", where, len(class.Borrowed), len(paid)))
		return
	}
	for r := range p.Resources {
		var capacity int64
		for _, m := range paid {
			capacity += p.Usable(m, r)
		}
		if !v.Covers(class, r, capacity) {
			format := p.Resources[r].FormatApart(class.Owed[r], capacity)
			v.fault(0, v.measuring(fault, r, capacity, class.Owed[r]).
				saying("%s capacity%s: %s borrowed, but %s returned", p.ResourceName(r), where, format(class.Owed[r]), format(capacity)))
		}
	}
}
