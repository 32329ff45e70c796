package testcluster

import (
	"cmp"
	"math"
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
	endings, routes := allEndings(l, func(end *ending) float64 { return l.Measure.Imbalance(end.at.loads, p.Kept(end.returned)) })
	evenest, _ := firstReached(l, routes, endings)
	if evenest < 0 {
		return nil
	}
	endings = endings[evenest:]
	least := endings[0].value
	slices.SortStableFunc(endings, func(a, b ending) int { return a.severity.Compare(&b.severity) })
	best, plan := firstReached(l, routes, endings)
	return &Optimum{Plan: plan, Severity: endings[best].severity, Imbalance: endings[best].value, LeastImbalance: least}
}

// Least returns the least value of any way in which a valid plan can end, or +Inf. The value is asked of
// the plan that goes there directly, which need not be valid, and of the violations that it leaves.
func Least(l *constraints.Limits, value func(direct *model.Plan, left *model.Severity) float64) float64 {
	endings, routes := allEndings(l, func(end *ending) float64 {
		direct := model.Plan{Waves: make([][]model.Move, 1), Returned: end.returned}
		for s, to := range end.at.machines {
			if home := l.Problem.Shards[s].Home; to != home {
				direct.Waves[0] = append(direct.Waves[0], model.Move{Shard: model.ShardID(s), From: home, To: to})
			}
		}
		return value(&direct, &end.severity)
	})
	if best, _ := firstReached(l, routes, endings); best >= 0 {
		return endings[best].value
	}
	return math.Inf(1)
}

// allEndings lists the endings by rising value, and the routes from which a last wave may lead to them.
func allEndings(l *constraints.Limits, value func(*ending) float64) (endings []ending, routes []*route) {
	placements := allPlacements(l)
	for _, at := range placements {
		for _, returned := range allReturns(l, at) {
			end := ending{at: at, returned: returned, severity: constraints.Severity(l, at.machines, l.Problem.Kept(returned))}
			end.value = value(&end)
			if !math.IsInf(end.value, 1) {
				endings = append(endings, end)
			}
		}
	}
	slices.SortStableFunc(endings, func(a, b ending) int { return cmp.Compare(a.value, b.value) })
	return endings, routesWithin(l, placements, l.Rules.Waves-1)
}

type placement struct {
	machines []model.MachineID // of each shard
	loads    model.Matrix
}

// ending is a way for a plan to end.
type ending struct {
	at       *placement
	returned []model.MachineID
	severity model.Severity
	value    float64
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
