package state

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// domainRules are the crowding rules whose place is a set of machines, such as a zone. Only those
// that limit some group are listed, so that a snapshot pays nothing for the others.
type domainRules struct {
	rules   []constraints.Crowding
	members [][]model.ShardID // of each group that a rule limits
	// owner is, per group, the one block that may move its shards between domains. Two threads could
	// otherwise fill the same place.
	owner []int32
}

func newDomainRules(l *constraints.Limits) domainRules {
	var d domainRules
	for _, rule := range l.Crowdings() {
		if rule.Domain != nil && rule.Binds() {
			d.rules = append(d.rules, rule)
		}
	}
	if len(d.rules) == 0 {
		return d
	}
	p := l.Problem
	d.members, d.owner = make([][]model.ShardID, len(p.Groups)), make([]int32, len(p.Groups))
	for s := range p.Shards {
		g := p.Shards[s].Group
		if slices.ContainsFunc(d.rules, func(rule constraints.Crowding) bool { return rule.Limit(int32(g)) > 0 }) {
			d.members[g] = append(d.members[g], model.ShardID(s))
		}
	}
	return d
}

// of returns, for each rule, the domain of each shard of a placement.
func (d *domainRules) of(at []model.MachineID) [][]int32 {
	domains := make([][]int32, len(d.rules))
	for i := range d.rules {
		domains[i] = make([]int32, len(at))
		for s, m := range at {
			domains[i][s] = d.rules[i].Place(m)
		}
	}
	return domains
}

// DomainRules lists the rules over zones and other sets of machines that limit some group.
func (st *State) DomainRules() []constraints.Crowding { return st.domains.rules }

// AssignGroups lets each group change domains in one block only: that of one of its shards, which
// take turns from round to round.
func (st *State) AssignGroups(blockOf []int32, round int) {
	for g, members := range st.domains.members {
		if len(members) == 0 {
			continue
		}
		if m := st.End(members[round%len(members)]); m != model.Unassigned {
			st.domains.owner[g] = blockOf[m]
		}
	}
}

func (e *Edit) owns(g model.GroupID) bool {
	return e.block == wholeCluster || e.st.domains.owner[g] == e.block
}

// inDomain counts the shards of group g in a place of rule d in layer w.
func (st *State) inDomain(d int, g model.GroupID, place int32, w int) (count int32) {
	for _, s := range st.domains.members[g] {
		if st.layers[w].domain[d][s] == place {
			count++
		}
	}
	return count
}

// changesForeignDomain reports whether a path takes a shard of another block's group to another domain.
func (e *Edit) changesForeignDomain(s model.ShardID, path []model.MachineID) bool {
	st := e.st
	for d := range st.domains.rules {
		rule, g := &st.domains.rules[d], st.Problem.Shards[s].Group
		if rule.Limit(int32(g)) == 0 || e.owns(g) {
			continue
		}
		for w, m := range path {
			if rule.Place(m) != st.layers[w].domain[d][s] {
				return true
			}
		}
	}
	return false
}

// setDomains records that shard s is on machine m in layer w.
func (e *Edit) setDomains(s model.ShardID, w int, m model.MachineID) {
	st := e.st
	for d := range st.domains.rules {
		rule, places, g := &st.domains.rules[d], st.layers[w].domain[d], st.Problem.Shards[s].Group
		from, to, limit := places[s], rule.Place(m), rule.Limit(int32(g))
		if from == to {
			continue
		}
		places[s] = to
		if w < st.Waves() || limit == 0 {
			continue
		}
		if from >= 0 && st.inDomain(d, g, from, w) >= limit {
			e.pending.Severity.Rules[rule.Rank]--
		}
		if to >= 0 && st.inDomain(d, g, to, w) > limit {
			e.pending.Severity.Rules[rule.Rank]++
		}
	}
}

// domainCrowded returns the first wave in which group g breaks a rule in a domain of machine m, or 0.
func (e *Edit) domainCrowded(g model.GroupID, m model.MachineID) (wave, rule int) {
	st := e.st
	for d := range st.domains.rules {
		limit, place := st.domains.rules[d].Limit(int32(g)), st.domains.rules[d].Place(m)
		// An edit that does not own the group has not changed its domains, and may not read them.
		if limit == 0 || !e.owns(g) {
			continue
		}
		for w := 1; w < len(st.layers); w++ {
			var before, arriving int32
			for _, s := range st.domains.members[g] {
				if st.layers[w-1].domain[d][s] == place {
					before++
				} else if st.layers[w].domain[d][s] == place {
					arriving++
				}
			}
			if constraints.Crowded(before, arriving, limit) {
				return w, d
			}
		}
	}
	return 0, 0
}

// meetsItself reports whether a move stays within a domain that counts both of its ends.
func (st *State) meetsItself(s model.ShardID, from, to model.MachineID) bool {
	for d := range st.domains.rules {
		if rule := &st.domains.rules[d]; rule.Domain.BothEnds && from != to && rule.Place(from) == rule.Place(to) && rule.Limit(rule.Set(s)) > 0 {
			return true
		}
	}
	return false
}

// domainBars reports whether a rule, or another block's hold on the shard's group, keeps shard s from
// moving to machine m in wave w, if nothing else moves.
func (e *Edit) domainBars(w int, s model.ShardID, m model.MachineID) bool {
	st := e.st
	for d := range st.domains.rules {
		rule, g := &st.domains.rules[d], st.Problem.Shards[s].Group
		limit, place := rule.Limit(int32(g)), rule.Place(m)
		if limit == 0 || st.layers[w].domain[d][s] == place {
			continue
		}
		if !e.owns(g) || st.layers[w-1].domain[d][s] != place && constraints.Crowded(st.inDomain(d, g, place, w-1), 1, limit) {
			return true
		}
	}
	return false
}

// EachDomainCount calls visit for every domain of rule d in which a limited group ends with shards.
func (st *State) EachDomainCount(d int, visit func(size int, count, limit int32)) {
	rule, places := &st.domains.rules[d], st.layers[st.Waves()].domain[d]
	counts := make([]int32, rule.Places())
	for g, members := range st.domains.members {
		limit := rule.Limit(int32(g))
		if limit == 0 {
			continue
		}
		for _, s := range members {
			if places[s] >= 0 {
				counts[places[s]]++
			}
		}
		for _, s := range members {
			if place := places[s]; place >= 0 && counts[place] > 0 {
				visit(len(members), counts[place], limit)
				counts[place] = 0
			}
		}
	}
}
