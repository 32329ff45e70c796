package series

import (
	"math"
	"slices"
	"time"

	"golang.org/x/exp/stats"

	"github.com/sra/sra/internal/engine/importing"
)

const (
	// finished is the share of its period from which an index counts as complete.
	finished = 0.95
	// leastPeers is how many series it takes to tell what is common to them from what is a series' own.
	leastPeers = 5
	// A series is out of step with its peers from outlier times their usual distance from the median.
	outlier = 5
)

// expectGrowth works out how large the newest index of each series will be, and when.
func expectGrowth(all []*series, now time.Time, notes *importing.Notes) {
	peers := map[time.Duration][]*series{}
	for _, s := range all {
		if !s.bySize() && s.usual(len(s.members)-1) > 0 && len(s.members) > 2 && s.usual(len(s.members)-2) > 0 {
			period := s.period.Round(time.Hour)
			peers[period] = append(peers[period], s)
		}
	}
	factors := map[*series]float64{}
	for _, list := range peers {
		for i, factor := range todaysFactors(list) {
			factors[list[i]] = factor
		}
	}
	for _, s := range all {
		s.grow(s.expected()*math.Exp(factors[s]), now)
		if s.newest().growsFor > 0 {
			notes.Add("these indexes are taken to be still written, and to grow as their predecessors did", s.newest().Name)
		}
	}
}

// usual returns the size that the predecessors of member i foretell, or 0.
func (s *series) usual(i int) float64 {
	sizes := sizesOf(s.before(i))
	if sizes == nil {
		return 0
	}
	return stats.Median(sizes)
}

// expected returns the size at which the newest member is likely to end.
func (s *series) expected() float64 {
	usual, stated := s.usual(len(s.members)-1), float64(s.newest().ShardSize)*float64(s.newest().shards)
	if usual > 0 && stated > 0 {
		return min(usual, stated)
	}
	return max(1, usual, stated)
}

// surprise returns the logarithm of the size of member i over that of its predecessors.
func (s *series) surprise(i int) float64 { return math.Log(max(1, s.members[i].size) / s.usual(i)) }

// todaysFactors returns, for series of one period, the logarithm of how much busier than usual each is.
//
// Where all roll over together, an index that is a fifth ahead of the others will end a fifth larger. Where
// each has its own hour, being ahead only means being older. The spread tells the two apart: in the first
// case, today's sizes scatter no more than yesterday's did.
func todaysFactors(peers []*series) []float64 {
	if len(peers) < leastPeers {
		return nil
	}
	var today, yesterday []float64
	for _, s := range peers {
		today, yesterday = append(today, s.surprise(len(s.members)-1)), append(yesterday, s.surprise(len(s.members)-2))
	}
	usual, spread := centre(yesterday), centre(today)
	if spread == 0 {
		return nil
	}
	trust := min(1, 2*usual*usual/(spread*spread)) // the 2 allows for the noise of so small a sample
	for i, surprise := range today {
		today[i] = trust * surprise
		if math.Abs(surprise) > outlier*spread {
			today[i] = 0
		}
	}
	return today
}

// centre takes the median from each value, and returns the median of the distances that are left.
func centre(values []float64) float64 {
	median, distances := stats.Median(slices.Clone(values)), make([]float64, len(values))
	for i := range values {
		values[i] -= median
		distances[i] = math.Abs(values[i])
	}
	return stats.Median(distances)
}

// grow goes by the clock where the series rolls over at an age, and otherwise by how full the index is.
func (s *series) grow(expected float64, now time.Time) {
	newest := s.newest()
	done, period := newest.size/expected, s.period
	age, known := s.age(now)
	switch byClock := float64(age) / float64(s.period); {
	case known && byClock < 1 && !s.bySize() && len(s.members) > 1:
		done = byClock
	case known && done > 0 && done < 1:
		// Its own pace counts for more, the more of it has been written.
		period = scaled(s.period, 1-done) + age
	}
	s.left = scaled(period, 1-min(done, finished))
	if done < finished {
		newest.growth, newest.growsFor = (1-done)*expected, s.left
	}
}
