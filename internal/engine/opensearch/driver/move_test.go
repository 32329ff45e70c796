package driver_test

import (
	"context"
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

func TestOpenSearch(t *testing.T)    { drivertest.Run(t, engine(false)) }
func TestElasticsearch(t *testing.T) { drivertest.Run(t, engine(true)) }

// From 8.6 it would remember the moves that were only tried.
func TestElasticsearchIsNeverSentADryRun(t *testing.T) {
	s, c := standard(t, true)
	s.Plan("D>C", "small C>D")
	s.MustApply()
	if !s.Status().Finished() || c.DryRuns > 0 {
		t.Errorf("%d dry runs", c.DryRuns)
	}
}

// The backup outlasts any patience, and ends only when the other moves have landed.
func TestBackupIsWaitedForWhileOtherShardsMove(t *testing.T) {
	for _, elastic := range []bool{false, true} {
		s, c := standard(t, elastic)
		s.Plan("", "big A>D, pair B>D", "tiny B>C")
		c.BackedUp["big"], c.BackedUp["pair"], s.Options.Grace = true, true, 0
		waited := 0
		s.Options.Observe = func(p execute.Progress) {
			if p.Landed == 2 && p.WaitsFor == "a backup" && c.BackedUp["big"] {
				s.Want("big:A")
				time.Sleep(time.Millisecond)
				waited++
				c.BackedUp["big"] = waited < 10
			}
		}
		if outcome := s.MustApply(); outcome.Moves != 3 || waited != 10 || len(s.Notes) != 2 || !strings.Contains(s.Notes[1], "waits for a backup") {
			t.Errorf("got %+v and the notes %q", outcome, s.Notes)
		}
	}
}

func TestMoveIsTakenBackFromABackupThatBeganAfterItsTrial(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D")
	c.Before = func(r *http.Request) int {
		if isMove(r) && len(c.Sent) == 0 {
			c.BackedUp["big"] = true
		}
		return 0
	}
	s.Midway(func() {
		s.Want("big:A")
		c.BackedUp["big"] = false
	})
	s.MustApply()
	s.Want("big:D")
}

// The move begins just after a backup, and the run does not see its reply.
func TestMoveIsTakenBackFromABackupWhateverBecomesOfItsReply(t *testing.T) {
	for _, lost := range []bool{false, true} {
		s, c := standard(t, false)
		s.Plan("", "big A>D")
		ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
		s.Options.Observe = func(execute.Progress) { interrupt() }
		c.Before = func(r *http.Request) int {
			if !isMove(r) || c.BackedUp["big"] {
				return 0
			}
			c.BackedUp["big"], c.Stalled["big"] = true, true
			if lost {
				c.Copies[0].Target = "D"
				return http.StatusGatewayTimeout
			}
			interrupt()
			return 0
		}
		if _, err := s.Apply(ctx); err == nil || !c.BackedUp["big"] {
			t.Errorf("got %v", err)
		}
		s.Want("big:A")
	}
}

// A rolling restart freezes allocation for a while.
func TestFreezeIsRespected(t *testing.T) {
	const key = "cluster.routing.allocation.enable"
	for layer, value := range []string{"none", "PRIMARIES"} {
		s, c := standard(t, false)
		s.Plan("", "big A>D, tiny B>C")
		s.Caps.Total, s.Options.Stall = 1, 20*time.Millisecond
		settings := []map[string]string{c.Persistent, c.Transient}[layer]
		s.Midway(func() { settings[key], c.usual[layer][key] = value, value })
		if err := s.MustFail("allocation is frozen"); s.Started() != 1 || errors.As(err, new(*execute.StaleError)) {
			t.Errorf("%s: %d moves started, and the run said: %v", value, s.Started(), err)
		}
		if status := s.Status(); status.Runnable || status.Passing {
			t.Errorf("%s: the status is %+v", value, status)
		}
		s.Options.Stall = time.Minute
		s.Options.Observe = func(execute.Progress) {
			delete(settings, key)
			delete(c.usual[layer], key)
		}
		s.MustDrop()
	}
}

func TestFrozenIndexOrNodeThatShutsDownCostsOnlyItsMoves(t *testing.T) {
	for reason, change := range map[string]func(*cluster){
		"frozen for the index": func(c *cluster) { c.IndexSettings["small"]["index.routing.allocation.enable"] = "none" },
		"node_shutdown":        func(c *cluster) { c.Node("B").Shutdown = "REMOVE" },
	} {
		s, c := standard(t, true)
		s.Plan("", "big A>D, small C>B")
		s.Caps.Total = 1
		s.Midway(func() { change(c) })
		if dropped := s.MustDrop("small").Dropped; !strings.Contains(fmt.Sprint(dropped), reason) {
			t.Errorf("the run dropped %+v", dropped)
		}
		s.Want("big:D small:C")
	}
}

// ECK restarts a node this way, and freezes nothing.
func TestNodeThatIsMarkedForARestartIsWaitedFor(t *testing.T) {
	s, c := standard(t, true)
	s.Plan("", "big A>D")
	c.Node("C").Shutdown = "RESTART"
	if status := s.Status(); status.Runnable || !status.Passing {
		t.Errorf("the status is %+v", status)
	}
	polls := 0
	s.Options.Observe = func(execute.Progress) {
		polls++
		if polls == 3 {
			s.Want("big:A")
			c.Node("C").Shutdown = ""
		}
	}
	s.MustDrop()
	s.Want("big:D")
}

// Whichever half the backup holds, the other would leave its target fuller than any node was.
func TestBackupHoldsBothHalvesOfASwap(t *testing.T) {
	for _, index := range []string{"large", "small"} {
		s := drivertest.Swap(t, engine(false))
		s.Cluster.(*cluster).BackedUp[index], s.Options.Window = true, 300*time.Millisecond
		if outcome, err := s.Apply(t.Context()); err != nil || outcome.Finished || s.Started() > 0 {
			t.Errorf("%d moves started, and the run gave %+v and %v", s.Started(), outcome, err)
		}
		s.WantClean()
	}
}

// It first does not answer, and then shows a cluster with no index and no pause.
func TestRestartOfTheManagerIsWaitedFor(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D", "big D>C")
	s.Midway(func() {
		requests := 0
		c.Before = func(*http.Request) int {
			requests++
			c.Recovering = requests < 20
			if requests < 15 {
				return http.StatusServiceUnavailable
			}
			return 0
		}
	})
	s.MustDrop()
	s.Want("big:C")
	if !strings.Contains(fmt.Sprint(s.Notes), "the cluster does not answer") {
		t.Errorf("the notes are %q", s.Notes)
	}
}

// Elasticsearch 9 answers from the node that is asked, which may not have heard of the move yet.
func TestMoveThatALaggingNodeDoesNotShowIsNotSentAgain(t *testing.T) {
	s, c := standard(t, true)
	s.Plan("", "big A>D")
	s.Options.Grace = time.Minute
	polls := 0
	s.Options.Observe = func(execute.Progress) {
		polls++
		if polls < 4 {
			c.Copies[0].Target = map[int]string{3: "D"}[polls]
		}
	}
	if outcome := s.MustApply(); outcome.Moves != 1 || s.Started() != 1 {
		t.Errorf("%d moves started, and the outcome is %+v", s.Started(), outcome)
	}
}

func TestReplicaMovesBeforeItsPrimary(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "pair A>C, pair B>D")
	s.MustApply()
	if c.Sent[0].Primary {
		t.Errorf("sent %+v", c.Sent)
	}
}

// D has grown since the snapshot, so the plan ends at 87%: past the low watermark, below the high.
// That is allowed only in the order tiny, big.
func TestLargestCopyArrivesLastOnATightNode(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D, tiny B>D")
	s.Fill("D", 560)
	s.MustApply()
	if len(c.Refused) > 0 || c.Sent[1].Index != "big" {
		t.Errorf("sent %+v; refused by %q", c.Sent, c.Refused)
	}
}

// A holds 400 until big has left it, which is someone else's move and may take any time.
func TestRelocatingCopyStillFillsItsSource(t *testing.T) {
	s, c := standard(t, false)
	s.Add("wide", 400, "C")
	s.Plan("", "wide C>A")
	s.Fill("A", 200)
	c.Find("big", 0, "A").Target, c.Stalled["big"] = "D", true
	if status := s.Status(); status.Runnable || !strings.Contains(status.Obstacle.Error(), "A would go") {
		t.Errorf("the status is %+v", status)
	}
}

func TestClustersOwnStalledCopyDoesNotHangTheRun(t *testing.T) {
	for _, measured := range []bool{true, false} {
		s, c := standard(t, false)
		s.Plan("", "pair B>C")
		c.Find("pair", 0, "A").Target, c.Stalled["pair"], s.Options.Stall = "D", true, 20*time.Millisecond
		c.Before = func(r *http.Request) int {
			if !measured && strings.Contains(r.URL.Path, "_recovery") {
				return http.StatusForbidden
			}
			return 0
		}
		_ = s.MustFail("which the cluster began itself")
		s.Want("pair:AB>D")
	}
}

func TestUnassignedReplicaIsPlaced(t *testing.T) {
	for placedMeanwhile, want := range map[string]string{"": "lone:AD", "C": "lone:AC"} {
		s, _ := standard(t, false)
		s.Add("lone", 10, "A", "")
		s.Plan("", "lone >D")
		s.Move("lone", "", placedMeanwhile)
		s.MustApply()
		s.Want(want)
	}
}

// D looks full to the first trials of a move, as it would in the manager's old view.
func TestRefusalForLackOfDiskIsRetriedForAWhile(t *testing.T) {
	for _, trials := range []int{3, 1 << 30} {
		s, c := standard(t, false)
		s.Plan("", "big A>D")
		c.Before = func(r *http.Request) int {
			s.Fill("D", 0)
			if r.Method == http.MethodPost && len(c.Refused) < trials {
				s.Fill("D", 900)
			}
			return 0
		}
		if trials > 3 {
			_ = s.MustFail("refuses the move of big/0 from A to D: disk_threshold")
			continue
		}
		s.Options.Grace = time.Minute
		outcome := s.MustApply()
		if outcome.Retries != 1 || len(c.Refused) != 3 {
			t.Errorf("the refusals were %q", c.Refused)
		}
	}
}

func TestRoomThatIsAboutToBeFreedIsWaitedFor(t *testing.T) {
	s, c := standard(t, false)
	s.Add("wide", 600, "C")
	s.Plan("", "big A>D", "wide C>A")
	s.Options.Grace = time.Minute
	reads := 0
	c.Before = func(r *http.Request) int {
		if strings.HasPrefix(r.URL.Path, "/_nodes/stats") && len(c.Sent) == 1 {
			reads++
			s.Fill("A", 300*int64(max(0, 2-reads)))
		}
		return 0
	}
	s.MustApply()
	if reads != 2 || len(c.Refused) > 0 {
		t.Errorf("the rest was verified %d times; refused by %q", reads, c.Refused)
	}
}

// The move runs although its reply is lost. Sending it again would be refused.
func TestLostReplyIsSettledByTheRoutingTable(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D")
	c.Before = func(r *http.Request) int {
		if !isMove(r) {
			return 0
		}
		c.Copies[0].Target = "D"
		return http.StatusGatewayTimeout
	}
	if outcome := s.MustApply(); outcome.Moves != 1 || len(c.Refused) > 0 {
		t.Errorf("got %+v after the refusals %q", outcome, c.Refused)
	}
}

func TestHarmStopsTheRun(t *testing.T) {
	for reason, harm := range map[string]func(*cluster){
		"the cluster gave it up 3 times":                  func(c *cluster) { c.Copies[0].Target = "" },
		"shard pair/0 has lost a copy (ALLOCATION_FAILED": func(c *cluster) { c.Copies[2].Node, c.Copies[2].Lack = "", "ALLOCATION_FAILED" },
		"shard tiny/0 has no primary":                     func(c *cluster) { c.Copies[3].Node, c.Copies[3].Lack = "", "ALLOCATION_FAILED" },
	} {
		s, c := standard(t, false)
		s.Plan("", "big A>D", "big D>C")
		s.Options.Observe = func(execute.Progress) { harm(c) }
		if strings.HasPrefix(reason, "shard") {
			s.Options.Stall = 100 * time.Millisecond
		}
		_ = s.MustFail(reason)
		if last := c.Sent[len(c.Sent)-1]; last.Target != "D" {
			t.Errorf("%s: the run went on to send %+v", reason, c.Sent)
		}
	}
}

func TestRunDoesNotStartWithoutAPrimary(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D")
	c.Copies[3].Node, c.Copies[3].Lack = "", "NODE_LEFT"
	if status := s.Status(); status.Passing || !strings.Contains(fmt.Sprint(status.Obstacle), "tiny/0 has no primary") {
		t.Errorf("the status is %+v", status)
	}
}

func TestReplicaThatCannotBeAssignedIsNamedAndPassed(t *testing.T) {
	s, _ := standard(t, false)
	s.Plan("", "big A>D", "big D>C")
	s.Midway(func() { s.Add("new", 1, "A", "") })
	s.MustDrop()
	if !strings.Contains(fmt.Sprint(s.Notes), "new/0 has a copy that the cluster does not place") {
		t.Errorf("the notes are %q", s.Notes)
	}
}

func TestReplicaThatWasNeverPlacedIsNotLostInARestart(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D", "big D>C")
	s.Midway(func() {
		c.Add("new", 1, "B", "")
		c.Copies[len(c.Copies)-1].Lack = "CLUSTER_RECOVERED"
	})
	s.Options.Stall = 10 * time.Second
	s.MustDrop()
	s.Want("big:C")
}

func TestRolloverOnlyHoldsTheRunUp(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D", "big D>C")
	s.Midway(func() {
		s.Add("new", 1, "A", "")
		c.Find("new", 0, "").Target = "B"
	})
	s.MustApply()
	s.Want("big:C new:AB")
}

func TestAnotherClustersPlanIsRefused(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D")
	c.UUID = "uuid-2"
	if _, err := s.Load().Status(t.Context(), s.Driver()); !errors.As(err, new(*datasets.InputError)) || !strings.Contains(fmt.Sprint(err), "another cluster") {
		t.Errorf("got %v", err)
	}
}
