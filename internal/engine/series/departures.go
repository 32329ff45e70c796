package series

import (
	"slices"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/model"
)

// leastRetention is the fewest indexes of which the oldest is taken to be deleted next.
const leastRetention = 3

// expectDepartures takes each series to keep its length in every pool: when the next index is created,
// the oldest in each pool moves on or is deleted.
func expectDepartures(all []*series, notes *importing.Notes) {
	for _, s := range all {
		byPool := map[model.PoolID][]*member{}
		for _, m := range s.members {
			byPool[m.pool] = append(byPool[m.pool], m)
		}
		last := s.members[0].pool
		for pool, members := range byPool {
			if pool != last {
				s.leave(members, s.left)
			}
		}
		if len(byPool) > 1 {
			notes.Add("these series are taken to keep as many indexes in each tier as they have now", s.newest().pattern)
		}
		if s.deletes(all) {
			// A job that deletes has its own hour, and this may be an archive after all.
			s.leave(byPool[last], max(s.left, s.period/2))
			notes.Add("these series are taken to delete their oldest index for each new one", s.newest().pattern)
		}
	}
}

// leave lets the first of the members go after so long, and the others at the same age.
func (s *series) leave(members []*member, first time.Duration) {
	for _, m := range members {
		m.staysFor = first + s.between(members[0], m)
	}
}

// deletes reports whether the series seems to have reached its retention. An index that has outlived a
// long gap shows that nothing deletes, and so does the first of a rollover. A series with dates
// is more likely young than short-lived if others are longer and none is as long.
func (s *series) deletes(all []*series) bool {
	switch {
	case len(s.earlier) > 0 || len(s.members) < leastRetention:
		return false
	case !s.byDate():
		return s.members[0].number > 1
	}
	longer := func(other *series) bool { return other.span() > s.span() }
	asLong := func(other *series) bool { return other != s && (other.span()-s.span()).Abs() <= s.period }
	return slices.ContainsFunc(all, asLong) || !slices.ContainsFunc(all, longer)
}

func (s *series) span() time.Duration { return s.between(s.members[0], s.newest()) }

// followPolicy puts what the cluster says in place of the guess.
func (m *member) followPolicy(now time.Time, notes *importing.Notes) {
	switch policy := m.Policy; {
	case policy == nil:
		return
	case policy.Kept:
		m.staysFor = 0
	case policy.Since.IsZero() && m.growsFor == 0:
		return // nothing tells when it will roll over
	case policy.Since.IsZero():
		m.staysFor = m.growsFor + policy.Stay
	default:
		m.staysFor = policy.Since.Add(policy.Stay).Sub(now)
		if m.staysFor < -model.Day {
			m.staysFor = 0
			notes.Add("these indexes are more than a day late for the next step of their policy, so they are taken to stay", m.Name)
			return
		}
		m.staysFor = max(m.staysFor, time.Minute)
	}
	notes.Add("these indexes are taken to follow their lifecycle policy", m.Name)
}
