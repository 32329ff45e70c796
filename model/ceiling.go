package model

import "slices"

// CeilingOutOfReach marks the pools in which no plan can meet the ceiling on resource r: their demand does not
// fit under it, even if they kept their largest borrowed machines and returned their smallest own.
func (e *Measure) CeilingOutOfReach(rules *Rules, r int) []bool {
	p := e.problem
	out := make([]bool, len(p.Pools))
	percent, set := rules.MaxUtilization[p.Resources[r].Name]
	if !set {
		return out
	}
	rooms, demand, owed := make([][]float64, len(p.Pools)), make([]float64, len(p.Pools)), make([]int, len(p.Pools))
	for m := range MachineID(len(p.Machines)) {
		machine, room := &p.Machines[m], 0.0
		if perUnit := e.PerUnit(m)[r]; perUnit > 0 {
			room = e.Limit(rules, m, r, percent)
			if machine.Serving() {
				demand[machine.Pool] += e.Target(machine.Pool)[r] / perUnit
			}
		}
		if machine.State != Drain {
			rooms[machine.Pool] = append(rooms[machine.Pool], room)
		}
		if machine.Borrowed {
			owed[machine.Pool]++
		}
	}
	for pool := range out {
		most := 0.0
		slices.Sort(rooms[pool])
		for _, room := range rooms[pool][owed[pool]:] {
			most += room
		}
		const rounding = 1 + 1e-8 // beyond a resource's allowance
		out[pool] = most*rounding < demand[pool]
	}
	return out
}
