package drivertest

import (
	"slices"
	"testing"
)

func released(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("D>C", "small C>D")
	if status := s.Status(); len(status.Released) > 0 || !slices.Equal(status.Exclude, []string{"C"}) {
		t.Errorf("the status is %+v", status)
	}
	if outcome := s.MustApply(); !slices.Equal(outcome.Released, []string{"C"}) {
		t.Errorf("got %+v", outcome)
	}
	for range 2 { // before and after it is given back
		if status := s.Status(); !status.Finished() || !slices.Equal(status.Released, []string{"C"}) {
			t.Errorf("the status is %+v", status)
		}
		s.Stop("C")
	}
}

// A new index goes to the emptiest node first, which is the one being emptied. It can leave only
// for D, and only without the ceiling.
func newIndex(t *testing.T, engine Engine) {
	for _, ceiling := range []map[string]float64{nil, {"disk": 50}} {
		s := Standard(t, engine)
		s.Rules.MaxUtilization = ceiling
		s.Plan("D>C", "small C>D")
		s.Midway(func() {
			s.Add("new", 200, "C", "A", "B")
			s.Add("other", 350, "D")
		})
		if ceiling != nil {
			_ = s.MustFail("node C cannot be given back: it holds shard")
			s.Want("new:ABC")
		} else {
			outcome := s.MustApply()
			if outcome.Moves != 2 || len(outcome.Released) != 1 {
				t.Errorf("got %+v", outcome)
			}
			s.Want("new:ABD")
		}
	}
}

// Whoever gives C back now destroys the only copy of a shard.
func notReleased(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("D>C", "small C>D")
	s.Stop("C")
	if status := s.Status(); len(status.Released) > 0 || status.Finished() {
		t.Errorf("before its move, the status is %+v", status)
	}

	s = Standard(t, engine)
	s.Plan("D>C", "small C>D")
	s.Move("small", "C", "D")
	s.Add("new", 50, "C")
	s.Stop("C")
	if status := s.Status(); len(status.Released) > 0 {
		t.Errorf("with a newer index, the status is %+v", status)
	}
}
