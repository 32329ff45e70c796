package testcluster

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Optimum is a plan with the least severity, and among those the least imbalance.
type Optimum struct {
	Plan      model.Plan
	Severity  model.Severity
	Imbalance float64
	// LeastImbalance is the least of any valid plan, whatever violations it leaves.
	LeastImbalance float64
}

// Exhaustive finds the best of all plans that constraints.Verify accepts, or returns nil if none
// pays the quota. Its time grows as machines^shards for one wave and at worst as the square of that
// for more, so keep to about 4 machines and 6 shards.
func Exhaustive(p *model.Problem, rules model.Rules) *Optimum {
	l := constraints.NewLimits(p, rules)
	placements := allPlacements(l)
	routes := routesWithin(l, placements, rules.Waves-1)
	var endings []ending
	for _, at := range placements {
		for _, returned := range allReturns(l, at) {
			kept := p.Kept(returned)
			endings = append(endings, ending{at, returned, constraints.Severity(l, at.machines, kept), l.Measure.Imbalance(at.loads, kept)})
		}
	}
	slices.SortStableFunc(endings, func(a, b ending) int { return cmp.Compare(a.imbalance, b.imbalance) })
	evenest, _ := firstReached(l, routes, endings)
	if evenest < 0 {
		return nil
	}
	endings = endings[evenest:]
	least := endings[0].imbalance
	slices.SortStableFunc(endings, func(a, b ending) int { return a.severity.Compare(&b.severity) })
	best, plan := firstReached(l, routes, endings)
	return &Optimum{Plan: plan, Severity: endings[best].severity, Imbalance: endings[best].imbalance, LeastImbalance: least}
}

type placement struct {
	machines []model.MachineID // of each shard
	loads    model.Matrix
}

// ending is a way for a plan to end.
type ending struct {
	at        *placement
	returned  []model.MachineID
	severity  model.Severity
	imbalance float64
}

// firstReached returns the first ending to which one more wave leads, and the plan; or -1.
func firstReached(l *constraints.Limits, routes []*route, endings []ending) (int, model.Plan) {
	for i, end := range endings {
		for _, from := range routes {
			last := from.extend(l, end.at)
			if last == nil {
				continue
			}
			plan := model.Plan{Waves: last.waves(), Returned: end.returned}
			if _, err := constraints.Verify(l.Problem, l.Rules, &plan); err == nil {
				return i, plan
			}
			break // the count ranges refuse this ending, by whatever route
		}
	}
	return -1, model.Plan{}
}

// allPlacements puts each shard at home or on any machine that may take it. The first is the start.
func allPlacements(l *constraints.Limits) []*placement {
	p := l.Problem
	all := []*placement{{p.Homes(), p.Loads(p.Homes())}}
	for s := range model.ShardID(len(p.Shards)) {
		for _, known := range all {
			for m := range model.MachineID(len(p.Machines)) {
				if m != p.Shards[s].Home && l.MayArrive(s, m) {
					at := slices.Clone(known.machines)
					at[s] = m
					all = append(all, &placement{at, p.Loads(at)})
				}
			}
		}
	}
	return all
}

// allReturns lists the sorted sets of vacant machines that pay every quota.
func allReturns(l *constraints.Limits, at *placement) [][]model.MachineID {
	sets := [][]model.MachineID{nil}
	for i := range l.Quotas {
		subsets := [][]model.MachineID{nil}
		for _, m := range l.Quotas[i].Payers {
			if !slices.Contains(at.machines, m) {
				for _, subset := range subsets {
					subsets = append(subsets, append(slices.Clone(subset), m))
				}
			}
		}
		var joined [][]model.MachineID
		for _, subset := range subsets {
			if l.Pays(&l.Quotas[i], subset) {
				for _, set := range sets {
					joined = append(joined, slices.Sorted(slices.Values(slices.Concat(set, subset))))
				}
			}
		}
		sets = joined
	}
	return sets
}
