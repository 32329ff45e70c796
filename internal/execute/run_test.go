package execute_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
)

func TestEngineThatAddsThenDeletes(t *testing.T) { drivertest.Run(t, newMemory) }

func TestSecondRunOfOneResultIsRefused(t *testing.T) {
	s := drivertest.Standard(t, newMemory)
	s.Plan("", "big A>D")
	s.Midway(func() {
		if _, err := s.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "another run is applying") {
			t.Errorf("got %v", err)
		}
	})
	s.MustApply()
}

func TestBatchesKeepWavesAndCopiesOfAShardApart(t *testing.T) {
	s := drivertest.Standard(t, newMemory)
	s.Plan("", "pair A>C, pair B>D, small C>D", "tiny B>A")
	const want = "[[{pair A C} {small C D}] [{pair B D}] [{tiny B A}]]"
	if got := fmt.Sprint(s.Load().Batches()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The copy is bound for where it began, as if nothing had been done.
func TestCopyOnItsWayBackIsResumed(t *testing.T) {
	s := drivertest.Standard(t, newMemory)
	s.Plan("", "big A>D", "big D>A")
	s.Interrupt(2)
	s.MustApply()
	if s.Started() != 2 {
		t.Errorf("%d moves started", s.Started())
	}
	s.Want("big:A")
}

// Without C the cluster cannot get under the ceiling, so the plan was not held to it. With C
// it could, and C is still there while it runs.
func TestCeilingThatThePlanCouldNotMeetDoesNotStopIt(t *testing.T) {
	s := drivertest.Standard(t, newMemory)
	s.Rules.MaxUtilization = map[string]float64{"disk": 15}
	s.Plan("D>C", "small C>D, big A>D")
	s.MustApply()
	s.Want("big:D small:D")
}

// A has disk for tiny all along, but only the snapshot knows that it lacks the processors.
func TestLimitOnLoadOrdersTheMoves(t *testing.T) {
	s, polls := drivertest.Standard(t, newMemory), 0
	s.Cluster.(*memory).cpu = map[string]int64{"big": 50, "tiny": 40}
	s.Rules.MaxUtilization = map[string]float64{"cpu": 80}
	s.Plan("", "big A>D", "tiny B>A")
	s.Stall("big", true)
	s.Options.Observe = func(execute.Progress) {
		polls++
		if polls == 5 {
			s.Want("big:A>D tiny:B")
			s.Stall("big", false)
		}
	}
	s.MustApply()
	s.Want("big:D tiny:A")
}

// The drain alone would leave A at 500 and B at 300, and one more move levels them at the 400 of the
// others. Then their shards grow by a twentieth, which puts both above the plan's own outcome.
func TestGrowthCostsADrainNoMove(t *testing.T) {
	s := drivertest.NewScene(t, newMemory(t, 1000, "A", "B", "C", "D", "E"))
	sizes := map[string]int64{"a": 200, "level": 100, "b": 300, "c": 400, "drained": 200, "e": 400}
	for index, node := range map[string]string{"a": "A", "level": "A", "b": "B", "c": "C", "drained": "D", "e": "E"} {
		s.Add(index, sizes[index], node)
	}
	s.Plan("E>D", "drained D>A, level A>B")
	for _, index := range []string{"a", "level", "b", "drained"} {
		s.Resize(index, sizes[index]*21/20)
	}
	s.MustDrop()
	s.Want("drained:A level:B")
}

func TestRestartIsWaitedForBeforeAPlanIsMade(t *testing.T) {
	s, polls := drivertest.Standard(t, newMemory), 0
	s.Stop("B")
	s.Intercept(func() bool {
		polls++
		if polls == 3 {
			s.Rejoin()
		}
		return false
	})
	s.Check(execute.AwaitRestart(t.Context(), s.Driver(), s.Options))
	if polls != 3 || len(s.Notes) != 1 {
		t.Errorf("after %d polls the notes are %q", polls, s.Notes)
	}
}

// after/ still has both copies of pair moved, and a resumed run brings strayed copies to where that has them.
func TestMoveThatWasDeletedByHandIsNotMade(t *testing.T) {
	s := drivertest.Standard(t, newMemory)
	s.Plan("", "pair A>C, pair B>D, tiny B>A")
	table := filepath.Join(s.Dir, "plan.csv")
	text, err := os.ReadFile(table)
	s.Check(err)
	s.Check(os.WriteFile(table, regexp.MustCompile(`.*pair@B.*\n`).ReplaceAll(text, nil), 0o666))
	s.Interrupt(1)
	s.MustDrop()
	s.Want("pair:BC tiny:A")
}
