package series

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/exp/stats"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/model"
)

const (
	// predecessors is how many of a series' latest indexes foretell the next.
	predecessors = 5
	// longGap is the periods between two indexes beyond which they are not of one run. A weekend is shorter.
	longGap = 3.5
	// overdue is the periods after which a series without a newer index has stopped. The half allows for
	// time zones, and for months of different lengths.
	overdue = 1.5
	// sameSize is the share by which shards may differ that were rolled over by size.
	sameSize = 0.05
	// similarSize is the same for indexes that only a plain number ties together, as it does tenants.
	similarSize = 0.7
	// emptyIndex is the bytes below which an index holds nothing.
	emptyIndex = 1 << 20
)

// series is the latest run of indexes with one pattern, oldest first.
type series struct {
	members []*member
	earlier []*member     // those before a long gap
	period  time.Duration // from the start of one member to that of the next
	// left is how long the newest member is still written.
	left time.Duration
}

func (s *series) newest() *member { return s.members[len(s.members)-1] }

// byDate tells a series whose names are its periods from one that is rolled over.
func (s *series) byDate() bool { return !s.newest().numbered && !s.newest().date.IsZero() }

// before lists the predecessors of member i.
func (s *series) before(i int) []*member { return s.members[max(0, i-predecessors):i] }

// between returns the time from the start of one member to that of a later one.
func (s *series) between(earlier, later *member) time.Duration {
	if s.byDate() {
		return later.date.Sub(earlier.date)
	}
	return scaled(s.period, float64(later.number-earlier.number))
}

func group(members []*member, now time.Time) (all []*series) {
	groups := map[string][]*member{}
	for _, m := range members {
		if m.Stream != "" && !m.rolled {
			groups[m.Stream] = append(groups[m.Stream], m)
		} else if m.pattern != "" {
			groups[m.pattern] = append(groups[m.pattern], m)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		s := &series{members: groups[key]}
		s.order()
		s.findPeriod()
		s.keepLatestRun(now)
		all = append(all, s)
	}
	guessPeriods(all)
	return all
}

// order goes by the names where it can, since a late event or a restore creates an old index anew.
func (s *series) order() {
	if first := s.members[0]; first.Stream != "" && !first.rolled {
		slices.SortFunc(s.members, func(x, y *member) int { return cmp.Or(x.Created.Compare(y.Created), cmp.Compare(x.Name, y.Name)) })
		for i, m := range s.members {
			m.name = name{pattern: m.Stream, number: int64(i + 1), numbered: true, rolled: true}
		}
	}
	slices.SortFunc(s.members, func(x, y *member) int {
		return cmp.Or(cmp.Compare(x.number, y.number), x.date.Compare(y.date), cmp.Compare(x.Name, y.Name))
	})
}

// findPeriod leaves the period at 0 if neither the names nor the cluster tell any time.
func (s *series) findPeriod() {
	var gaps []float64
	for i := max(1, len(s.members)-2*predecessors); i < len(s.members); i++ {
		earlier, later := s.members[i-1], s.members[i]
		gap := later.date.Sub(earlier.date)
		if !s.byDate() {
			gap = later.started().Sub(earlier.started())
		}
		if gap > 0 && (s.byDate() || !earlier.started().IsZero()) {
			gaps = append(gaps, float64(gap))
		}
	}
	first, last := s.members[0], s.newest()
	if len(gaps) > 0 {
		slices.Sort(gaps)
		s.period = time.Duration(gaps[(len(gaps)-1)/2])
	} else if last.number > first.number && !last.date.IsZero() {
		s.period = max(last.date.Sub(first.date), model.Day/2) / time.Duration(last.number-first.number)
	}
}

// started returns when the index was created, unless its name has quite another date, as after a restore.
func (m *member) started() time.Time {
	if !m.date.IsZero() && m.Created.Sub(m.date).Abs() > 2*model.Day {
		return time.Time{}
	}
	return m.Created
}

// keepLatestRun also leaves out single indexes far ahead of the rest, which events with a wrong time create,
// and an empty one that has been created ahead of its time.
func (s *series) keepLatestRun(now time.Time) {
	apart := func(i int) bool {
		if s.byDate() {
			return s.between(s.members[i-1], s.members[i]) > scaled(s.period, longGap)
		}
		return float64(s.members[i].number-s.members[i-1].number) > longGap
	}
	for s.byDate() && len(s.members) > 2 && apart(len(s.members)-1) {
		s.members = s.members[:len(s.members)-1]
	}
	if n := len(s.members); n > 2 && s.newest().date.After(now) && s.members[n-2].date.Before(now) && s.newest().size < emptyIndex {
		s.members = s.members[:n-1]
	}
	first := len(s.members) - 1
	for first > 0 && !apart(first) {
		first--
	}
	s.earlier, s.members = s.members[:first], s.members[first:]
}

// guessPeriods takes a series that tells no time for a daily one. Those that roll over by size are taken
// to be kept equally long, so that one with twice the members is written twice as fast.
func guessPeriods(all []*series) {
	var lengths []float64
	var bySize []*series
	for _, s := range all {
		if s.period > 0 {
			continue
		}
		s.period = model.Day
		if s.bySize() {
			bySize, lengths = append(bySize, s), append(lengths, float64(len(s.members)))
		}
	}
	for _, s := range bySize {
		s.period = scaled(model.Day, stats.Median(lengths)/float64(len(s.members)))
	}
}

// bySize reports whether the series rolls over when its shards reach a size, and not at an age.
func (s *series) bySize() bool { return !s.byDate() && s.alike(sameSize) }

// alike reports whether the newest member has several predecessors, whose sizes differ by at most that share.
func (s *series) alike(share float64) bool {
	sizes := sizesOf(s.before(len(s.members) - 1))
	return len(sizes) >= 3 && slices.Min(sizes) >= (1-share)*slices.Max(sizes)
}

// sizesOf leaves out the sizes that are unknown.
func sizesOf(members []*member) (sizes []float64) {
	for _, m := range members {
		if m.size > 0 {
			sizes = append(sizes, m.size)
		}
	}
	return sizes
}

// doubtful reports whether there is too little to call it a series. A number that no rollover gave may be a
// tenant's. It needs indexes of similar sizes, of which the first have been deleted and the last has just begun.
func (s *series) doubtful() bool {
	newest := s.newest()
	switch {
	case !newest.numbered || newest.rolled && !newest.Unaliased:
		return len(s.members) < 2 && newest.ShardSize == 0
	case s.members[0].number <= 1 || len(s.earlier) > 0:
		return true
	}
	return !newest.rolled && (!s.begun() || !s.alike(similarSize))
}

// begun reports whether the newest member is less than half written.
func (s *series) begun() bool { return s.newest().size < s.usual(len(s.members)-1)/2 }

// age returns how long the newest member has been written, if that is known.
func (s *series) age(now time.Time) (age time.Duration, known bool) {
	start := s.newest().started()
	if s.byDate() {
		start = cmp.Or(s.newest().Created, s.newest().date)
	}
	return max(0, now.Sub(start)), !now.IsZero() && !start.IsZero()
}

// withoutStopped leaves out the series that are no longer written. Nothing is expected of those, since
// what deletes their indexes may have stopped too. Without a clock, the other series tell the date.
func withoutStopped(all []*series, now time.Time, notes *importing.Notes) []*series {
	var dates []time.Time
	for _, s := range all {
		if date := s.newest().date; !date.IsZero() {
			dates = append(dates, date)
		}
	}
	today := time.Time{}
	if len(dates) > 0 {
		today = slices.MaxFunc(dates, time.Time.Compare)
	}
	return slices.DeleteFunc(all, func(s *series) bool {
		newest := s.newest()
		age, known := s.age(now)
		if !known && !newest.date.IsZero() {
			age = today.Sub(newest.date)
		}
		patience := scaled(s.period, overdue)
		if !s.byDate() { // a rollover comes late when the writes are slow, and its name has only the day
			patience = max(scaled(s.period, longGap), scaled(model.Day, overdue))
		}
		stopped := newest.Sealed || age > patience && !newest.Busy
		if stopped {
			notes.Add("these series seem to have stopped, so nothing is expected of them", newest.pattern)
		}
		return stopped
	})
}
