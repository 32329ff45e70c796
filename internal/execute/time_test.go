package execute_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
)

// advance shares each node's rate fairly: in small steps, every copy whose two nodes have some left
// takes a little more.
func (m *memory) advance() {
	const steps = 12
	flying := slices.DeleteFunc(slices.Clone(m.copies), func(r *replica) bool { return r.target == "" || r.whole() || m.stalled[r.index] })
	used := map[string]int{}
	for range steps {
		for _, r := range flying {
			sender := m.copies[slices.IndexFunc(m.copies, func(p *replica) bool { return p.index == r.index && p.primary })].node
			if m.rate == 0 {
				r.copied += float64(r.bytes) / (2*steps - 1)
			} else if used[sender] < steps && used[r.target] < steps {
				used[sender], used[r.target] = used[sender]+1, used[r.target]+1
				r.copied += time.Since(m.polled).Seconds() * m.rate / steps
			}
		}
	}
	m.polled = time.Now()
}

// The run follows the schedule closely enough for its estimate to hold, however the plan is knotted.
func TestRunTakesAboutItsEstimate(t *testing.T) {
	for seed := range uint64(12) {
		synctest.Test(t, func(t *testing.T) {
			s, _ := wandering(t, rand.New(rand.NewPCG(seed, 2)), func(m *memory) { m.rate, m.stated = 1, 1 })
			s.Options.Poll = time.Second
			estimate := s.Status().SecondsLeft
			took := s.MustApply().Seconds
			t.Logf("%.2f", took/estimate)
			if math.Abs(took-estimate) > 0.25*estimate {
				t.Errorf("seed %d: the estimate was %.0f s, and the run took %.0f s", seed, estimate, took)
			}
		})
	}
}

// timed has six copies of 600 bytes to bring to B at 1 byte a second: ten minutes each, one hour in
// all. The cluster claims the stated rate, or none. It needs the virtual time of synctest.
func timed(t *testing.T, stated float64) *drivertest.Scene {
	cluster := newMemory(t, 10_000, "A", "B").(*memory)
	cluster.rate, cluster.stated = 1, stated
	s := drivertest.NewScene(t, cluster)
	var moves []string
	for i := range 6 {
		s.Add(fmt.Sprint("i", i), 600, "A")
		moves = append(moves, fmt.Sprintf("i%d A>B", i))
	}
	s.Plan("", strings.Join(moves, ", "))
	s.Options.Poll = 5 * time.Second
	return s
}

func TestTimeLeftFollowsTheMeasuredSpeed(t *testing.T) {
	for _, stated := range []float64{0, 1, 4} {
		synctest.Test(t, func(t *testing.T) {
			s, began := timed(t, stated), time.Now()
			ends := map[time.Duration]time.Duration{} // as foreseen at each moment
			s.Options.Observe = func(p execute.Progress) { ends[time.Since(began)] = time.Since(began) + p.TimeLeft }
			s.MustApply()
			for at, end := range ends {
				if took := time.Since(began); at > 3*time.Minute && math.Abs(float64(end-took)) > 0.05*float64(took) {
					t.Fatalf("with a stated rate of %v, after %v the run was to take %v, and took %v", stated, at, end, took)
				}
			}
		})
	}
}

// Two copies fit a window of 25 minutes, so the plan takes three nights.
func TestWindowIsKeptAndTheNextRunGoesOn(t *testing.T) {
	for _, stated := range []float64{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			s := timed(t, stated)
			s.Options.Window = 25 * time.Minute
			for _, left := range []int{4, 2, 0} {
				began := time.Now()
				outcome, err := s.Apply(t.Context())
				s.Check(err)
				if took := time.Since(began); took > s.Options.Window || outcome.Moves != 2 || outcome.MovesLeft != left || outcome.Finished != (left == 0) {
					t.Fatalf("with a stated rate of %v, a run took %v and gave %+v", stated, took, outcome)
				}
				if status := s.Status(); status.Running > 0 {
					t.Fatalf("the run left %d copies in flight", status.Running)
				}
			}
		})
	}
}

// A nightly job would otherwise succeed for ever, and move nothing.
func TestWindowTooShortForAnyCopyIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := timed(t, 1)
		s.Options.Window = 9 * time.Minute
		_ = s.MustFail("give a longer one")
		if s.Started() > 0 {
			t.Errorf("%d moves started", s.Started())
		}
	})
}

// On a full disk a copy starts over for ever, and so is always changing.
func TestCopyThatKeepsStartingOverHasStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := timed(t, 1)
		s.Intercept(func() bool {
			for _, r := range s.Cluster.(*memory).copies {
				r.copied = math.Mod(r.copied, 50)
			}
			return false
		})
		_ = s.MustFail("has made no progress")
		s.Want("i0:A i1:A i2:A i3:A i4:A i5:A")
	})
}

// The halves take 300 and 200 seconds, one after the other. Either would fit alone.
func TestWindowStartsNoHalfOfASwap(t *testing.T) {
	for _, stated := range []float64{1, 0} {
		synctest.Test(t, func(t *testing.T) {
			s := drivertest.Swap(t, newMemory)
			cluster := s.Cluster.(*memory)
			cluster.rate, cluster.stated = 1, stated
			s.Options.Poll, s.Options.Window = time.Second, 400*time.Second
			if stated > 0 {
				_ = s.MustFail("give a longer one")
				s.Want("large:A small:B")
				s.Options.Window = 600 * time.Second
			}
			s.MustApply() // without a stated rate the first half measures it, and the second follows late
			s.Want("large:B small:A")
		})
	}
}

// Only the small half tells the speed. The large one would end an hour after the window.
func TestSmallHalfIsTakenBackWhenTheLargeOneCannotFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := newMemory(t, 10_000, "A", "B").(*memory)
		cluster.rate = 1
		s := drivertest.NewScene(t, cluster)
		s.Add("large", 4000, "A")
		s.Add("rest", 4000, "A")
		s.Add("small", 100, "B")
		s.Plan("", "large A>B, small B>A")
		s.Options.Poll, s.Options.Window = time.Second, 400*time.Second
		_ = s.MustFail("give a longer one")
		s.Want("large:A small:B")
		if s.Started() != 2 {
			t.Errorf("%d moves started", s.Started())
		}
	})
}

// The copy needs two polls. The one that takes five seconds says nothing of the cluster's size.
func TestOneSlowPollDoesNotDelayTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, slow := drivertest.Standard(t, newMemory), true
		s.Plan("", "big A>D")
		s.Options.Poll = 500 * time.Millisecond
		s.Intercept(func() bool {
			if slow && s.Started() > 0 {
				slow = false
				time.Sleep(5 * time.Second)
			}
			return false
		})
		if took := s.MustApply().Seconds; took > 8 {
			t.Errorf("the run took %.1f s", took)
		}
	})
}
