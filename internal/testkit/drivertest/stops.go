package drivertest

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/execute"
)

// eachKill runs an exchange once for each request, with a cluster that fails from that request on.
// That leaves what a kill at that moment would, as the run can then undo nothing.
func eachKill(t *testing.T, engine Engine, then func(*Scene)) {
	for kill := 0; ; kill++ {
		s, requests := Standard(t, engine), 0
		s.Plan("D>B", "pair A>C, tiny B>D", "pair B>A")
		s.Intercept(func() bool {
			requests++
			return requests > kill
		})
		_, err := s.Apply(t.Context())
		s.Intercept(nil)
		then(s)
		if t.Failed() {
			t.Fatalf("after a kill at request %d, which gave: %v", kill, err)
		}
		if err == nil {
			return
		}
	}
}

func killed(t *testing.T, engine Engine) {
	eachKill(t, engine, func(s *Scene) {
		if outcome := s.MustApply(); s.Started() != 3 || outcome.Retries > 0 || len(outcome.Released) != 1 {
			t.Errorf("%d moves started, and the outcome is %+v", s.Started(), outcome)
		}
		s.Want("pair:AC tiny:D")
	})
}

func aborted(t *testing.T, engine Engine) {
	eachKill(t, engine, func(s *Scene) {
		driver := s.Driver()
		leftovers, err := execute.FindLeftovers(t.Context(), driver)
		s.Check(err)
		s.Check(leftovers.Abort(t.Context(), driver, s.Options.Audit))
		s.WantClean()
		if again, err := execute.FindLeftovers(t.Context(), s.Driver()); err != nil || !again.None() {
			t.Errorf("a second abort finds %+v, %v", again, err)
		}
		if serving, _ := s.Holders("pair"); len(serving) != 2 {
			t.Errorf("pair is on %q", serving)
		}
	})
}

func interrupted(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("", "big A>D", "big D>C")
	s.Stall("big", true)
	if said := s.Interrupt(1); !strings.Contains(said, "Still in flight") || !strings.Contains(said, "from A to D") {
		t.Errorf("the run said: %s", said)
	}
	s.WantClean()
	if status := s.Status(); status.Running != 1 || status.Done != 0 || !status.Resuming {
		t.Errorf("the status is %+v", status)
	}
	s.Stall("big", false)
	s.MustApply()
	if s.Started() != 2 {
		t.Errorf("%d moves started", s.Started())
	}
	s.Want("big:C")
}

// A copy that the plan moves is fetched from where a balancer has put it, but only to finish a plan
// that has really begun. No other copy is ever moved back.
func strayedCopies(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("", "big A>D")
	s.Refuse("D")
	_ = s.MustFail("refuses")
	s.Move("big", "A", "B")
	if status := s.Status(); status.Resuming || !errors.As(status.Obstacle, new(*execute.StaleError)) {
		t.Errorf("after a run that sent nothing, the status is %+v", status)
	}

	s = Standard(t, engine)
	s.Plan("", "big A>D, tiny B>C")
	s.Caps.Total = 1
	s.Interrupt(1)
	if _, receiving := s.Holders("tiny"); len(receiving) == 0 {
		s.Move("tiny", "B", "A")
	} else {
		s.Move("big", "A", "B")
	}
	s.Move("small", "C", "B")
	if status := s.Status(); status.Corrective != 1 || status.Obstacle != nil {
		t.Errorf("the status is %+v", status)
	}
	s.MustApply()
	s.Want("big:D tiny:C small:B")
}

func lostNode(t *testing.T, engine Engine) {
	for node, left := range map[string]string{"D": "big:A", "C": "small:"} {
		s := Standard(t, engine)
		s.Plan("", "big A>D", "big D>B")
		s.Options.Stall = 20 * time.Millisecond
		s.Midway(func() { s.Stop(node) })
		_ = s.MustFail(`node "` + node + `" has left the cluster`)
		if s.Started() != 1 {
			t.Errorf("without %s, the run went on to start %d moves", node, s.Started())
		}
		s.Want(left)
	}
}

func refusal(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("", "big A>D")
	s.Refuse("D")
	_ = s.MustFail("the cluster refuses the move of")
	s.Want("big:A")
}

func stalledCopy(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("", "big A>D")
	s.Stall("big", true)
	s.Options.Stall = 20 * time.Millisecond
	_ = s.MustFail("from A to D has made no progress")
	s.Want("big:A")
}
