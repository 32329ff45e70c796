package drivertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/internal/execute"
)

// Run puts an engine's driver through every scenario.
func Run(t *testing.T, engine Engine) {
	for name, scenario := range map[string]func(*testing.T, Engine){
		"moves wait for what they need":    movesWait,
		"moves wait for nothing else":      noBarrier,
		"the caps hold":                    capsHold,
		"a deleted index is skipped":       deletedIndex,
		"a changed index loses its moves":  changedIndex,
		"half a swap is not left":          halfSwap,
		"a budget outlasts growth":         budget,
		"a restart is waited for":          restart,
		"routine at random moments":        routine,
		"a stale plan is refused":          stalePlan,
		"a kill at any request is resumed": killed,
		"a kill at any request is aborted": aborted,
		"an interrupt is resumed":          interrupted,
		"only planned shards are moved":    strayedCopies,
		"a lost node stops the run":        lostNode,
		"a refusal stops the run":          refusal,
		"a stalled copy is given up":       stalledCopy,
		"an emptied node is released":      released,
		"a new index is moved off it":      newIndex,
		"a node with shards is not":        notReleased,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, engine)
		})
	}
}

// The second wave refills a source of the first, so no move of it can be judged alone. And A has
// room for wide only once big has left.
func movesWait(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Add("wide", 620, "C")
	s.Plan("", "pair A>C, big A>D", "pair B>A, wide C>A")
	if status := s.Status(); len(status.Left) != 4 || status.BytesLeft != 1120 || status.Obstacle != nil || s.Started() > 0 {
		t.Fatalf("the status is %+v", status)
	}
	s.Intercept(func() bool {
		big, _ := s.Holders("big")
		if _, receiving := s.Holders("wide"); len(receiving) > 0 && slices.Contains(big, "A") {
			t.Error("wide set out before big had left")
		}
		if pair, receiving := s.Holders("pair"); len(pair) < 2 || len(receiving) > 1 {
			t.Errorf("pair is on %q, and on its way to %q", pair, receiving)
		}
		return false
	})
	if outcome := s.MustApply(); outcome.Moves != 4 || outcome.Bytes != 1120 || outcome.Retries > 0 {
		t.Errorf("got %+v", outcome)
	}
	s.Want("big:D pair:AC wide:A")
	if status := s.Status(); !status.Finished() || status.Done != 4 {
		t.Errorf("afterwards the status is %+v", status)
	}
	if entries, _ := os.ReadDir(filepath.Dir(s.Dir)); len(entries) != 1 {
		t.Errorf("the run left %v", entries)
	}
}

// The first wave cannot end until both later ones have.
func noBarrier(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("", "big A>D", "tiny B>C", "tiny C>A")
	s.Stall("big", true)
	s.Options.Observe = func(p execute.Progress) { s.Stall("big", p.Landed < 2) }
	s.MustApply()
	s.Want("big:D tiny:A")
}

// Every replica leaves B and is read from A, so the cap on a node bounds them all.
func capsHold(t *testing.T, engine Engine) {
	for _, caps := range []execute.Caps{{PerNode: 1, Total: 8}, {PerNode: 3, Total: 8}, {PerNode: 8, Total: 2}} {
		s, most := Standard(t, engine), 0
		var moves []string
		for i := range 6 {
			s.Add(fmt.Sprint("many", i), 10, "A", "B")
			moves = append(moves, fmt.Sprintf("many%d B>%c", i, "CD"[i%2]))
		}
		s.Plan("", strings.Join(moves, ", "))
		s.Intercept(func() bool {
			flying := 0
			for i := range moves {
				_, receiving := s.Holders(fmt.Sprint("many", i))
				flying += len(receiving)
			}
			most = max(most, flying)
			return false
		})
		s.Caps = caps
		s.MustApply()
		if most != min(caps.PerNode, caps.Total) {
			t.Errorf("%+v: %d copies were in flight at once", caps, most)
		}
	}
}

func deletedIndex(t *testing.T, engine Engine) {
	s := Standard(t, engine)
	s.Plan("", "big A>D, small C>B", "big D>C", "pair A>D")
	s.Caps.Total = 1
	s.Midway(func() {
		s.Delete("big")
		s.Delete("small")
	})
	s.MustApply()
	if !strings.Contains(fmt.Sprint(s.Notes), "skipped the move of") {
		t.Errorf("the notes are %q", s.Notes)
	}
	s.Want("pair:BD")
}

// A ceiling is as much a rule as a disk. A plan that has nothing left does not start, and one that
// has begun only loses the move.
func stalePlan(t *testing.T, engine Engine) {
	for reason, change := range map[string]func(*Scene){
		"wave 2: C would go": func(s *Scene) { s.Fill("C", 700) },
		"over its ceiling":   func(s *Scene) { s.Add("new", 250, "C") },
	} {
		for _, begun := range []bool{false, true} {
			s := Standard(t, engine)
			if strings.Contains(reason, "ceiling") {
				s.Rules.MaxUtilization = map[string]float64{"disk": 50}
			}
			s.Plan("", "big A>D", "big D>C")
			if begun {
				s.Midway(func() { change(s) })
				if dropped := s.MustDrop("big").Dropped; !strings.Contains(fmt.Sprint(dropped), reason) {
					t.Errorf("%s: the run dropped %+v", reason, dropped)
				}
				continue
			}
			change(s)
			if err := s.MustFail(reason); !errors.As(err, new(*execute.StaleError)) || s.Started() > 0 {
				t.Errorf("%s: %d moves started, and the error is a %T", reason, s.Started(), err)
			}
		}
	}
}
