package schedule

import (
	"cmp"
	"slices"
)

// supply decides whether a ledger's limit holds in every order. By the max-flow min-cut theorem it
// does exactly if each arrival can be given room of its own, from the departures among its ancestors
// and from what is free at the start. Arrivals and sources of room are indices into the ledger's lists.
type supply struct {
	*ledger
	ancestors *ancestry
	deep      bool      // whether to look beyond direct needs, which is slow
	spare     []int64   // per departure
	given     [][]grant // per departure
	// met marks the arrivals of the search under way, and those of one that found nothing: no later
	// search would find anything through them.
	met []bool
}

// grant is room that a source has given to an arrival.
type grant struct {
	arrival int
	amount  int64
}

func newSupply(l *ledger, ancestors *ancestry) *supply {
	s := &supply{ledger: l, ancestors: ancestors, given: make([][]grant, len(l.departures)), met: make([]bool, len(l.arrivals))}
	for _, departure := range l.departures {
		s.spare = append(s.spare, departure.amount)
	}
	return s
}

func find(entries []entry, row int32) (int, bool) {
	return slices.BinarySearchFunc(entries, row, func(e entry, row int32) int { return cmp.Compare(e.row, row) })
}

// short returns the row of an arrival that may pass the limit.
func (s *supply) short() (row int32, found bool) {
	lacks := make([]int64, len(s.arrivals))
	for a, arrival := range s.arrivals {
		lacks[a] = arrival.amount
	}
	for _, s.deep = range []bool{false, true} {
		clear(s.met)
		free := max(0, s.limit-s.held)
		found = false
		for a, arrival := range s.arrivals {
			lacks[a] = s.provide(a, lacks[a])
			free -= lacks[a]
			if free < 0 && !found {
				row, found = arrival.row, true
			}
		}
		if !found {
			return s.shortOfExcess()
		}
	}
	return row, true
}

// shortOfExcess checks a place that starts over its limit: whichever arrival is first there must find
// room for the excess too.
func (s *supply) shortOfExcess() (row int32, found bool) {
	excess := s.held - s.limit
	arrives := func(row int32) bool { _, found := find(s.arrivals, row); return found }
	for a, arrival := range s.arrivals {
		if excess <= 0 || slices.ContainsFunc(s.ancestors.needs(int(arrival.row)), arrives) {
			continue
		}
		lacks := excess
		for _, s.deep = range []bool{false, true} {
			clear(s.met)
			lacks = s.provide(a, lacks)
		}
		if lacks > 0 {
			return arrival.row, true
		}
		s.release(a, excess)
	}
	return 0, false
}

// provide finds room for an arrival among the departures, and returns what it still lacks.
func (s *supply) provide(a int, amount int64) (lacks int64) {
	for amount > 0 && !s.met[a] {
		amount -= s.augment(a, amount)
	}
	return amount
}

func (s *supply) release(a int, amount int64) {
	for source, grants := range s.given {
		for i := range grants {
			if grants[i].arrival == a {
				back := min(amount, grants[i].amount)
				grants[i].amount, s.spare[source], amount = grants[i].amount-back, s.spare[source]+back, amount-back
			}
		}
		s.given[source] = slices.DeleteFunc(grants, func(g grant) bool { return g.amount == 0 })
	}
}

// step is an arrival on an augmenting path. It can hand a grant to the arrival of the step before, if
// it gets as much from another source.
type step struct {
	arrival, before int
	source, grant   int
}

// augment finds up to amount for arrival a, by a shortest chain of such exchanges, and returns how much.
func (s *supply) augment(a int, amount int64) (found int64) {
	s.ancestors.forget()
	steps := []step{{arrival: a, before: -1}}
	s.met[a] = true
	for i := 0; i < len(steps) && found == 0; i++ {
		s.ancestors.walk(s.arrivals[steps[i].arrival].row, func(row int32) (beyond, done bool) {
			source, departs := find(s.departures, row)
			switch {
			case !departs:
			case s.spare[source] > 0:
				found += s.shift(steps, i, source, amount-found)
				done = i > 0 || found == amount // a itself takes from as many sources as it needs
			default:
				for g, grant := range s.given[source] {
					if grant.amount > 0 && !s.met[grant.arrival] {
						s.met[grant.arrival], steps = true, append(steps, step{grant.arrival, i, source, g})
					}
				}
			}
			return s.deep && row > s.departures[0].row, done
		})
	}
	for _, step := range steps {
		s.met[step.arrival] = found == 0
	}
	return found
}

// shift moves as much as it can, up to amount, from a source along the path that ends at step i.
func (s *supply) shift(steps []step, i, source int, amount int64) int64 {
	amount = min(amount, s.spare[source])
	for at := steps[i]; at.before >= 0; at = steps[at.before] {
		amount = min(amount, s.given[at.source][at.grant].amount)
	}
	s.spare[source] -= amount
	for at := steps[i]; ; at = steps[at.before] {
		s.given[source] = append(s.given[source], grant{at.arrival, amount})
		if at.before < 0 {
			return amount
		}
		source = at.source
		s.given[source][at.grant].amount -= amount
	}
}
