package testcluster

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// route is a series of safe waves from the start to a placement.
type route struct {
	at       *placement
	previous *route
	moves    int
	moved    []int64
}

// routesWithin returns the routes of at most that many waves, but for those that reach a placement
// no sooner and with no more budget left than another.
func routesWithin(l *constraints.Limits, placements []*placement, waves int) []*route {
	start := &route{at: placements[0], moved: make([]int64, len(l.Problem.Resources))}
	routes, known := []*route{start}, map[*placement][]*route{start.at: {start}}
	budgeted := l.Rules.MaxMoves != model.Unlimited || len(l.Rules.MaxMoved) > 0
	for done := 0; waves > 0; waves-- {
		frontier := routes[done:]
		done = len(routes)
		for _, to := range placements {
			for _, from := range frontier {
				if !budgeted && len(known[to]) > 0 {
					break
				}
				if next := from.extend(l, to); next != nil && !slices.ContainsFunc(known[to], next.spendsAsMuchAs) {
					routes, known[to] = append(routes, next), append(known[to], next)
				}
			}
		}
	}
	return routes
}

func (t *route) spendsAsMuchAs(other *route) bool {
	for r, amount := range t.moved {
		if amount < other.moved[r] {
			return false
		}
	}
	return t.moves >= other.moves
}

// extend adds the wave that leads to a placement, or returns nil if it is unsafe or over budget.
func (t *route) extend(l *constraints.Limits, to *placement) *route {
	for s, m := range to.machines {
		if m != t.at.machines[s] && !arrives(l, t.at, to, model.ShardID(s)) {
			return nil
		}
	}
	next := &route{at: to, previous: t, moves: t.moves, moved: slices.Clone(t.moved)}
	for s, m := range to.machines {
		if m != t.at.machines[s] {
			next.moves++
			for r, amount := range l.Problem.Demand.Row(s) {
				next.moved[r] += amount
			}
		}
	}
	if !l.WithinBudget(next.moves, next.moved) {
		return nil
	}
	return next
}

// arrives reports whether shard s may reach its machine in the wave between two placements.
// It is much quicker on a tiny problem than Verify, which has the last word.
func arrives(l *constraints.Limits, from, to *placement, s model.ShardID) bool {
	p, m := l.Problem, to.machines[s]
	if m == model.Unassigned || !l.MayArrive(s, m) {
		return false
	}
	for r := range p.Resources {
		var arriving int64
		for other, target := range to.machines {
			if target == m && from.machines[other] != m {
				arriving += p.Demand.Row(other)[r]
			}
		}
		if !l.Fits(m, r, from.loads.Row(int(m))[r], arriving, to.loads.Row(int(m))[r]) {
			return false
		}
	}
	for _, c := range l.Crowdings() {
		set, place := c.Set(s), c.Place(m)
		if c.Limit(set) == 0 {
			continue
		}
		var before, arriving int32
		for other := range model.ShardID(len(p.Shards)) {
			was, is := from.machines[other], to.machines[other]
			if c.Set(other) == set && c.Place(was) == place {
				before++
			}
			if c.Set(other) == set && c.Place(is) == place && c.Enters(was, is) {
				arriving++
			}
		}
		if constraints.Crowded(before, arriving, c.Limit(set)) {
			return false
		}
	}
	return true
}

func (t *route) waves() [][]model.Move {
	if t.previous == nil {
		return nil
	}
	var wave []model.Move
	for s, to := range t.at.machines {
		if from := t.previous.at.machines[s]; from != to {
			wave = append(wave, model.Move{Shard: model.ShardID(s), From: from, To: to})
		}
	}
	if len(wave) == 0 {
		return t.previous.waves()
	}
	return append(t.previous.waves(), wave)
}
