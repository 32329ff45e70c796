package drivertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sra/sra/internal/execute"
)

// A has room for wide only once big has left. The move of tiny concerns neither.
func changedIndex(t *testing.T, engine Engine) {
	for name, change := range map[string]func(*Scene){
		"its tier": func(s *Scene) { s.Bar("big", "D") },
		"made again": func(s *Scene) {
			s.Delete("big")
			s.Add("big", 300, "C")
			s.Add("other", 300, "A")
		},
	} {
		s := Standard(t, engine)
		s.Add("wide", 620, "B")
		s.Plan("", "big A>D, tiny B>C", "wide B>A")
		change(s)
		s.MustDrop("big", "wide")
		s.Want("tiny:C wide:B")
		if !strings.Contains(fmt.Sprint(s.Notes), "dropped the move of wide") {
			t.Errorf("%s: the notes are %q", name, s.Notes)
		}
	}
}

// Swap has A{large 300, 200} and B{small 200, 200}, and the plan to trade large for small. Either half
// alone leaves a node above the 500 of the start.
func Swap(t *testing.T, engine Engine) *Scene {
	s := NewScene(t, engine(t, 1000, "A", "B"))
	for index, node := range map[string]string{"restA": "A", "restB": "B", "small": "B"} {
		s.Add(index, 200, node)
	}
	s.Add("large", 300, "A")
	s.Plan("", "large A>B, small B>A")
	s.Caps.Total = 1
	return s
}

// The other half is barred only when the first is in flight, so the first must go back.
func halfSwap(t *testing.T, engine Engine) {
	s := Swap(t, engine)
	s.Midway(func() {
		if _, receiving := s.Holders("large"); len(receiving) > 0 {
			s.Bar("small", "A")
		} else {
			s.Bar("large", "B")
		}
	})
	if outcome := s.MustApply(); outcome.TakenBack != 1 || outcome.Moves != 2 || len(outcome.Dropped) != 1 {
		t.Errorf("got %+v", outcome)
	}
	s.Want("large:A small:B")
}

func budget(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Rules.MaxMoved = map[string]float64{"disk": 40}
	s.Plan("", "tiny B>D, small C>D")
	s.Resize("small", 35)
	if outcome := s.MustDrop("tiny"); outcome.Bytes != 35 || !strings.Contains(outcome.Dropped[0].Reason, "--max-moved allows 40 B") {
		t.Errorf("got %+v", outcome)
	}
}

// The source, the target or a bystander is away for a while: in mid-copy, or when the run begins.
func restart(t *testing.T, engine Engine) {
	for _, node := range []string{"A", "D", "C"} {
		for _, atStart := range []bool{false, true} {
			s, polls := Standard(t, engine), 0
			s.Plan("", "big A>D", "tiny B>C")
			s.Caps.Total = 1
			if atStart {
				s.Stop(node)
				if status := s.Status(); !status.Passing || status.Runnable {
					t.Errorf("without %s, the status is %+v", node, status)
				}
			}
			s.Options.Observe = func(execute.Progress) {
				polls++
				if polls == 1 && !atStart {
					s.Stop(node)
				} else if polls == 5 {
					s.Rejoin()
				}
			}
			s.MustDrop()
			s.Want("big:D tiny:C small:C pair:AB")
		}
	}
}
