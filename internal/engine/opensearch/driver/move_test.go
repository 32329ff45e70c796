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
		if outcome := s.MustApply(); outcome.Moves != 3 || waited != 10 || len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "waits for a backup") {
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

func TestFreezeIsRespected(t *testing.T) {
	const clusterKey, indexKey = "cluster.routing.allocation.enable", "index.routing.allocation.enable"
	for name, freeze := range map[string]func(*cluster){
		"none":      func(c *cluster) { c.Persistent[clusterKey], c.usual[0][clusterKey] = "none", "none" },
		"primaries": func(c *cluster) { c.Transient[clusterKey], c.usual[1][clusterKey] = "PRIMARIES", "PRIMARIES" },
		"an index":  func(c *cluster) { c.IndexSettings["big"][indexKey], c.IndexSettings["tiny"][indexKey] = "none", "none" },
	} {
		for started := range 2 {
			s, c := standard(t, false)
			s.Plan("", "big A>D, tiny B>C")
			s.Caps.Total = 1
			s.Midway(func() { freeze(c) })
			if started == 0 {
				freeze(c)
				if s.Status().Runnable {
					t.Errorf("%s: the status sees no freeze", name)
				}
			}
			if err := s.MustFail("allocation is frozen"); s.Started() != started || errors.As(err, new(*execute.StaleError)) {
				t.Errorf("%s: %d moves started, and the run said: %v", name, s.Started(), err)
			}
		}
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
		} else if s.Options.Grace = time.Minute; s.MustApply().Retries != 1 || len(c.Refused) != 3 {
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
		`node "C" has left the cluster and come`:     func(c *cluster) { c.Node("C").Restarts++ },
		"the move of big/0 from A to D failed":       func(c *cluster) { c.Copies[0].Target = "" },
		"shard pair/0 lost a copy (ALLOCATION_FAILE": func(c *cluster) { c.Copies[2].Node, c.Copies[2].Lack = "", "ALLOCATION_FAILED" },
		"health fell from green to yellow":           func(c *cluster) { c.Add("new", 1, "A", "") },
		"wave 2: shard big/0/p":                      func(c *cluster) { c.IndexSettings["big"]["index.routing.allocation.require.rack"] = "r9" },
	} {
		s, c := standard(t, false)
		s.Plan("", "big A>D", "big D>C")
		s.Midway(func() { harm(c) })
		_ = s.MustFail(reason)
		if len(c.Sent) != 1 {
			t.Errorf("%s: the run went on to send %+v", reason, c.Sent)
		}
	}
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
