package series

import (
	"slices"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/model"
)

const (
	// leastRetention is the fewest indexes of which the oldest is taken to be deleted next.
	leastRetention = 3
	// anyRetention is the days up to which every length is a likely retention. People choose longer ones
	// in weeks or in fives, and an archive has such a length on only some of its days.
	anyRetention = 32
)

// expectDepartures takes each series to keep its length in every pool: when the next index is created,
// the oldest in each pool moves on or is deleted.
func expectDepartures(all []*series, notes *importing.Notes) {
	for _, s := range all {
		tiers := s.tiers()
		last := len(tiers) - 1
		for _, members := range tiers[:last] {
			s.leave(members, s.left)
			notes.Add("these series are taken to keep as many indexes in each tier as they have now", s.newest().pattern)
		}
		if tiers[last][0] == s.members[0] && s.deletes(all) {
			// A job that deletes has its own hour, and this may be an archive after all.
			s.leave(tiers[last], max(s.left, s.period/2))
			notes.Add("these series are taken to delete their oldest index for each new one", s.newest().pattern)
		}
	}
}

// expectOldestToGo is for a cluster that may have stopped. Its plans must be good whether or not anything
// leaves, so each oldest index is given as long as it can have, and the others stay.
func expectOldestToGo(all []*series, notes *importing.Notes) {
	for _, s := range all {
		if s.deletes(all) {
			s.members[0].staysFor = s.period
			notes.Add("nothing shows that these series are still written, so only their oldest index is taken to go", s.newest().pattern)
		}
	}
}

// tiers splits the members by pool, the newest pool first. It ends before an old index that is back in an
// early tier, as after a backfill.
func (s *series) tiers() (tiers [][]*member) {
	end := len(s.members)
	for i, m := range slices.Backward(s.members) {
		if slices.ContainsFunc(tiers, func(tier []*member) bool { return tier[0].pool == m.pool }) {
			break
		}
		if i == 0 || s.members[i-1].pool != m.pool {
			tiers, end = append(tiers, s.members[i:end]), i
		}
	}
	return tiers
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
	case s.period <= model.Day && !likelyRetention(s.span()) && !likelyRetention(s.span()+s.period):
		return false
	}
	longer := func(other *series) bool { return other.span() > s.span() }
	asLong := func(other *series) bool { return other != s && (other.span()-s.span()).Abs() <= s.period }
	return slices.ContainsFunc(all, asLong) || !slices.ContainsFunc(all, longer)
}

func likelyRetention(length time.Duration) bool {
	days := length / model.Day
	return days <= anyRetention || days%5 == 0 || days%7 == 0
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
