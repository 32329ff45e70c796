package driver

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
)

var big = execute.Move{Group: "big/shard1", From: "A", To: "D"}

// scene has the plan to move big, whose only replica is on A, to D.
func scene(t *testing.T) (*drivertest.Scene, *harness) {
	s := drivertest.Standard(t, engine("10.0.0"))
	s.Plan("", "big A>D")
	return s, s.Cluster.(*harness)
}

// copied leaves big whole on both nodes, as a run would that was killed at that moment.
func copied(t *testing.T) (*drivertest.Scene, *harness) {
	s, h := scene(t)
	s.Interrupt(1)
	h.on("big", "D").State, h.on("big", "D").Copied = "active", 300
	return s, h
}

func TestTheSourceOutlivesEveryDoubt(t *testing.T) {
	for doubt, arise := range map[string]func(*harness){
		"":                                 func(*harness) {},
		"the target is dead, but listed":   func(h *harness) { h.Node("D").Killed = true },
		"the source is dead, but listed":   func(h *harness) { h.Node("A").Killed = true },
		"the target lacks the core":        func(h *harness) { h.on("big", "D").Unsized = true },
		"the copy is recovering again":     func(h *harness) { h.on("big", "D").State = "recovering" },
		"the shard has no leader":          func(h *harness) { h.on("big", "A").Leader = false },
		"the shard has been split":         func(h *harness) { h.Inactive[big.Group] = true },
		"the copy has only just activated": func(h *harness) { h.options.Settle = time.Hour },
	} {
		s, h := copied(t)
		arise(h)
		s.Check(s.Driver().(*Driver).Finish(t.Context(), big))
		_, _ = h.client().State(t.Context()) // runs what is queued
		if kept := len(h.Of("big", shard)) == 2; kept != (doubt != "") {
			t.Errorf("%q: the source was kept: %v", doubt, kept)
		}
	}
}

func TestAFlickerRestartsTheWait(t *testing.T) {
	s, h := copied(t)
	h.options.Settle = time.Hour
	h.Stall("big", true)
	d := s.Driver().(*Driver)
	ready := func() bool {
		p, err := d.Poll(t.Context())
		s.Check(err)
		return p.Groups[big.Group][0].Ready
	}
	ready()
	for _, seen := range d.successors {
		seen.activeSince = seen.activeSince.Add(-time.Hour)
	}
	for i, state := range []string{"active", "recovering", "active"} {
		h.on("big", "D").State = state
		if ready() != (i == 0) {
			t.Errorf("look %d, at a replica that is %s, is wrong", i, state)
		}
	}
}

// The first command is still queued when another process sends the second.
func TestARunAndAnAbortNeverDeleteBoth(t *testing.T) {
	for _, finishFirst := range []bool{true, false} {
		s, h := copied(t)
		h.Locked, h.options.Queued = true, 50*time.Millisecond
		for _, finish := range []bool{finishFirst, !finishFirst} {
			if d := s.Driver().(*Driver); finish {
				s.Check(d.Finish(t.Context(), big))
			} else if err := d.Cancel(t.Context(), big); err == nil {
				t.Error("a deletion that is only queued counts as done")
			}
		}
		h.Locked = false
		s.Status()
		s.Want(map[bool]string{true: "big:D", false: "big:A"}[finishFirst])
		s.WantClean()
	}
}

func TestAnAbortRepeatsADeletionThatHasFailedSince(t *testing.T) {
	s, h := copied(t)
	h.Locked, h.options.Queued = true, 50*time.Millisecond
	if s.Driver().Cancel(t.Context(), big) == nil {
		t.Error("a deletion that is only queued counts as done")
	}
	h.Locked, h.Node("D").Hung, h.options.Queued = false, true, time.Minute
	s.Status()
	h.Node("D").Hung = false
	s.Check(s.Driver().Cancel(t.Context(), big))
	s.Want("big:A")
}

func TestTheLastGoodCopyIsNotCancelled(t *testing.T) {
	s, h := copied(t)
	h.Node("A").Killed = true
	if err := s.Driver().Cancel(t.Context(), big); err == nil || !strings.Contains(err.Error(), "last good copy") {
		t.Errorf("got %v", err)
	}
	h.Node("A").Killed = false
	s.Want("big:A>D")
}

// Left alone with its source down, it would become the leader of an empty shard.
func TestAnEmptyCopyIsCancelledWhenItsSourceDies(t *testing.T) {
	s, h := scene(t)
	s.Options.Stall = 20 * time.Millisecond
	s.Midway(func() { s.Stop("A") })
	_ = s.MustFail(`node "A" has left`)
	if len(h.Of("big", shard)) != 1 {
		t.Error("the empty replica was kept")
	}
}

func TestAMoveToADeadNodeWaitsForIt(t *testing.T) {
	s, h := scene(t)
	s.Options.Stall = 20 * time.Millisecond
	s.Midway(func() { s.Stop("D") })
	_ = s.MustFail("would keep the files")
	h.Rejoin()
	s.Options.Stall = time.Minute
	s.MustApply()
	if s.Started() != 1 {
		t.Errorf("%d replicas were added", s.Started())
	}
	s.Want("big:D")
}

func TestAFullDiskEndsTheCopyAtOnce(t *testing.T) {
	for _, other := range []int64{750, 1000} { // too little for the rest, and nothing at all
		for _, betweenTries := range []bool{false, true} { // Solr then reports no download
			s, _ := scene(t)
			s.Stall("big", betweenTries)
			s.Midway(func() { s.Fill("D", other) })
			_ = s.MustFail("cannot succeed: the target's disk has only")
			s.Want("big:A")
		}
	}
}

func TestAQueuedAdditionIsAwaitedAndNotRepeated(t *testing.T) {
	s, h := scene(t)
	h.Locked, h.options.Queued = true, 0
	polls := 0
	s.Options.Observe = func(execute.Progress) {
		polls++
		h.Locked = polls < 5
	}
	s.MustApply()
	if s.Started() != 1 || !strings.Contains(fmt.Sprint(s.Notes), "such as a backup") {
		t.Errorf("%d replicas were added, with the notes %q", s.Started(), s.Notes)
	}
	s.Want("big:D")
}

func TestACancelledMoveCanBeMadeAgain(t *testing.T) {
	s, h := scene(t)
	h.Before = func(r *http.Request) int { // the run ends before it has freed the addition's id
		return map[bool]int{true: http.StatusForbidden}[r.URL.Query().Get("action") == "DELETESTATUS"]
	}
	_ = s.MustFail("403")
	s.Want("big:A")
	h.Before = nil
	s.MustApply()
	s.Want("big:D")
}

func TestAReplicaKeepsItsTypeAndProperties(t *testing.T) {
	s, h := scene(t)
	h.on("big", "A").Type, h.on("big", "A").Properties["owner"] = "TLOG", "search"
	s.MustApply()
	if h.on("big", "D").Type != "TLOG" || h.on("big", "D").Properties["owner"] != "search" {
		t.Errorf("got %+v", h.on("big", "D"))
	}
}

func TestTheNextPlanEndsAMoveThatWasLeft(t *testing.T) {
	s, _ := copied(t)
	s.Dir += "-next"
	s.Plan("", "small C>B")
	s.MustApply()
	s.Want("big:D small:B")
}

func TestATwinOfTheClusterIsRefused(t *testing.T) {
	s, h := scene(t)
	s.Delete("small") // the newest
	s.Add("newer", 10, "C")
	if status := s.Status(); status.Obstacle != nil {
		t.Error(status.Obstacle)
	}
	for name := range h.Created {
		h.Created[name] += 1000
	}
	if _, err := s.Apply(t.Context()); !errors.As(err, new(*datasets.InputError)) || s.Started() > 0 {
		t.Errorf("got %v", err)
	}
}

func TestPreflightNamesEveryMissingPermission(t *testing.T) {
	s, h := scene(t)
	h.Before = func(r *http.Request) int {
		if r.Method == http.MethodPost || strings.HasSuffix(r.URL.Path, "/metrics") {
			return http.StatusForbidden
		}
		return 0
	}
	if _, err := s.Load().Status(t.Context(), s.Driver()); !strings.HasSuffix(fmt.Sprint(err), ": metrics-read, collection-admin-edit") {
		t.Errorf("got %v", err)
	}
}
