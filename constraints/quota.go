package constraints

import "github.com/sra/sra/model"

// QuotaClass is a pool and zone in which machines were borrowed, and in which they are paid back.
type QuotaClass struct {
	Pool     model.PoolID
	Zone     model.ZoneID
	Borrowed []model.MachineID
	// Payers may be returned, once vacant. They include the returnable borrowed machines.
	Payers []model.MachineID
	// Owed is the usable capacity borrowed, per resource; 0 for a balance-only one.
	Owed []int64
}

func (l *Limits) compileQuotas() {
	p := l.Problem
	classes := map[[2]int32]int{}
	key := func(m *model.Machine) [2]int32 { return [2]int32{int32(m.Pool), int32(m.Zone)} }
	for _, m := range p.Borrowed() {
		machine := &p.Machines[m]
		if _, known := classes[key(machine)]; !known {
			classes[key(machine)] = len(l.Quotas)
			l.Quotas = append(l.Quotas, QuotaClass{Pool: machine.Pool, Zone: machine.Zone, Owed: make([]int64, len(p.Resources))})
		}
		class := &l.Quotas[classes[key(machine)]]
		class.Borrowed = append(class.Borrowed, m)
		for r := range p.Resources {
			if !p.Resources[r].BalanceOnly {
				class.Owed[r] += p.Usable(m, r)
			}
		}
	}
	for m := range p.Machines {
		if class, known := classes[key(&p.Machines[m])]; known && l.MayReturn(model.MachineID(m)) {
			l.Quotas[class].Payers = append(l.Quotas[class].Payers, model.MachineID(m))
		}
	}
}

// MayReturn reports whether machine m, once vacant, counts towards the quota of its pool and zone.
func (l *Limits) MayReturn(m model.MachineID) bool {
	machine := &l.Problem.Machines[m]
	return !machine.Unreturnable && machine.State != model.Drain && (machine.Borrowed || !l.Rules.NoExchange)
}

// Covers reports whether returning that much usable capacity of resource r satisfies the class.
func (l *Limits) Covers(class *QuotaClass, r int, returned int64) bool {
	return l.Rules.Quota != model.QuotaCapacity || l.Problem.Resources[r].Allowance(returned) >= class.Owed[r]
}

// Pays reports whether returned, which are vacant payers of the class, settle its quota.
func (l *Limits) Pays(class *QuotaClass, returned []model.MachineID) bool {
	for r := range l.Problem.Resources {
		var capacity int64
		for _, m := range returned {
			capacity += l.Problem.Usable(m, r)
		}
		if !l.Covers(class, r, capacity) {
			return false
		}
	}
	return len(returned) == len(class.Borrowed)
}
