package driver_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
	"github.com/sra/sra/internal/testkit/fakeopensearch"
)

func abort(s *drivertest.Scene) {
	s.Helper()
	driver := s.Driver()
	leftovers, err := execute.FindLeftovers(s.Context(), driver)
	s.Check(err)
	s.Check(leftovers.Abort(s.Context(), driver, s.Options.Audit))
	s.WantClean()
}

func TestBorrowedNodeIsAdmittedAndAnotherIsExcludedOnceEmpty(t *testing.T) {
	s, c := standard(t, false)
	c.Persistent[byID], c.Persistent[byName], c.Transient[rebalanceKey] = "id-old", "D", "all"
	s.Plan("D>C", "small C>D")
	c.Before = func(r *http.Request) int {
		if c.Excludes("C") && c.Used("C") > 0 {
			t.Error("C was excluded while it held a shard")
		} else if !c.Excludes("C") && (len(c.Sent) > 0 || isMove(r)) && c.Transient[rebalanceKey] != "none" {
			t.Error("the balancer was free to refill C")
		}
		return 0
	}
	if status := s.Status(); !slices.Equal(status.Admit, []string{"D"}) || c.Writes > 0 {
		t.Errorf("the status made %d writes and is %+v", c.Writes, status)
	}
	s.MustApply()
	if c.Persistent[byID] != "id-old,id-C" || c.Persistent[byName] != "" {
		t.Errorf("the settings are %v", c.Persistent)
	}
}

// Otherwise the balancer would fill the borrowed node, although no move was made.
func TestBorrowedNodeThatGotNothingIsExcludedAgain(t *testing.T) {
	for _, killed := range []bool{false, true} {
		s, c := standard(t, false)
		c.Persistent[byName], c.Transient[byName] = "D", "old,D"
		s.Plan("D>C", "small C>D")
		s.Refuse("D")
		if killed {
			s.Intercept(func() bool { return c.DryRuns > 0 })
			_, _ = s.Apply(t.Context())
			if c.Excludes("D") {
				t.Fatal("the kill came before the admission")
			}
			s.Intercept(nil)
			abort(s)
		} else {
			_ = s.MustFail("node_version")
		}
		if c.Persistent[byName] != "D" || c.Transient[byName] != "old,D" {
			t.Errorf("the settings are %v", c.Settings())
		}
	}
}

func TestExclusionThatTheClusterIgnoresIsNoExclusion(t *testing.T) {
	for key, value := range map[string]string{byName: "C", byID: "id-C"} {
		s, c := standard(t, false)
		s.Plan("D>C", "small C>D")
		s.Move("small", "C", "D")
		c.Persistent[key], c.Arrays[key] = value, true
		if status := s.Status(); len(status.Released) > 0 || status.Finished() {
			t.Errorf("%s: the status is %+v", key, status)
		}
		if outcome := s.MustApply(); len(outcome.Released) != 1 || !c.Excludes("C") {
			t.Errorf("%s: got %+v and the settings %v", key, outcome, c.Persistent)
		}
	}
}

func TestNodeThatStillTakesShardsIsNotReleased(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("D>C", "small C>D")
	s.Intercept(func() bool { c.Arrays[byID] = true; return false })
	_ = s.MustFail("do not give node C back")
}

func TestOperatorsExclusionsStayInForceOnElasticsearch(t *testing.T) {
	for _, borrowedBy := range []string{byID, byName} {
		s, c := standard(t, true)
		c.Nodes = append(c.Nodes, &fakeopensearch.Node{Name: "E", Version: "3.5.0", Disk: 1000}, &fakeopensearch.Node{Name: "F", Version: "3.5.0", Disk: 1000})
		c.Transient[byName], c.Persistent[byID] = "E", "id-F"
		if borrowedBy == byID {
			c.Persistent[byID] += ",id-D"
		} else {
			c.Transient[byName] += ",D"
		}
		s.Plan("D>C", "small C>D")
		s.Intercept(func() bool {
			if !c.Excludes("E") || !c.Excludes("F") {
				t.Errorf("an exclusion lapsed under %v", c.Settings())
			}
			return false
		})
		s.MustApply()
		if !c.Excludes("C") || c.Transient[byName] != "E" || c.Persistent[byID] != "id-F,id-C" {
			t.Errorf("the settings are %v", c.Settings())
		}
	}
}

func TestExclusionThatElasticsearchHasForgottenIsRevived(t *testing.T) {
	s, c := standard(t, true)
	s.Plan("D>C", "small C>D")
	s.MustApply()
	update := httptest.NewRequest(http.MethodPut, "/_cluster/settings", strings.NewReader(`{"persistent":{"`+byName+`":"next-spare"}}`))
	c.ServeHTTP(httptest.NewRecorder(), update)
	if c.Excludes("C") || len(s.Status().Released) > 0 {
		t.Fatalf("C counts as excluded under %v", c.Settings())
	}
	if outcome := s.MustApply(); len(outcome.Released) != 1 || !c.Excludes("C") || c.Persistent[byID] != "id-C" {
		t.Errorf("got %+v and the settings %v", outcome, c.Persistent)
	}
}

// A drained node may be manager-eligible, and stopping it could cost the cluster its quorum.
func TestManagerEligibleNodeIsExcludedButNotReleased(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("D>C", "small C>D")
	c.Node("C").Manager = true
	if outcome := s.MustApply(); len(outcome.Released) > 0 || !c.Excludes("C") || len(s.Notes) != 2 {
		t.Errorf("got %+v, the notes %q and the settings %v", outcome, s.Notes, c.Persistent)
	}
	if status := s.Status(); len(status.Released) > 0 || !status.Finished() {
		t.Errorf("the status is %+v", status)
	}
}

func TestInterruptedDrainKeepsItsProgress(t *testing.T) {
	for _, finish := range []func(*drivertest.Scene){abort, func(s *drivertest.Scene) { s.MustApply() }} {
		s, c := standard(t, false)
		s.Plan("D>B", "tiny B>D, pair B>D")
		s.Caps.Total = 1
		for range 2 { // the second run is interrupted before it has sent anything
			if said := s.Interrupt(1); !strings.Contains(said, "stays paused, or it would refill B") || c.Persistent[rebalanceKey] != "none" {
				t.Errorf("the run left %v, and said: %s", c.Persistent, said)
			}
		}
		finish(s)
	}
}

// Otherwise the balancer would copy outside the window, and undo the night's work.
func TestBalancerStaysPausedBetweenWindows(t *testing.T) {
	for _, finish := range []func(*drivertest.Scene){abort, func(s *drivertest.Scene) { s.MustApply() }} {
		s, c := standard(t, false)
		s.Plan("", "big A>D", "big D>C")
		s.Interrupt(1)
		s.Options.Window = time.Nanosecond
		outcome, err := s.Apply(t.Context())
		if err != nil || outcome.Finished || !outcome.Paused || !strings.Contains(outcome.Advice, "--abort") || c.Persistent[rebalanceKey] != "none" {
			t.Errorf("got %+v and %v, with the settings %v", outcome, err, c.Persistent)
		}
		s.Options.Window = 0
		finish(s)
	}
}

func TestPlanThatCannotRunStillEndsACrashedRunsPause(t *testing.T) {
	s, _ := standard(t, false)
	s.Plan("", "big A>D")
	s.Check(s.Driver().(execute.Allocator).Pause(t.Context()))
	s.Stop("D")
	s.Options.Stall = time.Millisecond
	if !s.Status().Paused {
		t.Error("the status did not see the pause")
	}
	_ = s.MustFail("node D is not in the cluster")
}

func TestRunYieldsToOneElsewhere(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D", "big D>C")
	s.Midway(func() {
		c.Persistent[opensearch.PauseKey] = `{"owner":"elsewhere"}`
		c.usual = c.Settings()
	})
	if err := s.MustFail("taken over"); strings.Contains(err.Error(), "on again") {
		t.Errorf("the run said: %v", err)
	}
}

func TestRunGoesOnThroughASecondURL(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D", "big D>C")
	first := httptest.NewServer(c.Cluster)
	c.urls = append([]string{first.URL}, c.urls...)
	s.Midway(first.Close)
	s.MustApply()
	s.Want("big:C")
}

func TestRunThatCannotRestorePrintsTheRequestThatDoes(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("", "big A>D")
	s.Midway(func() { s.Intercept(func() bool { return true }) })
	_, err := s.Apply(t.Context())
	if err == nil {
		t.Fatal("the run did not fail")
	}
	_, body, _ := strings.Cut(err.Error(), "PUT /_cluster/settings ")
	s.Intercept(nil)
	c.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPut, "/_cluster/settings", strings.NewReader(body)))
	s.WantClean()
}

func TestFailedDrainKeepsItsProgress(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("D>B", "tiny B>D, pair B>D")
	s.Stall("pair", true)
	s.Options.Stall = 200 * time.Millisecond
	if err := s.MustFail("has made no progress"); !strings.Contains(err.Error(), "or it would refill B") || c.Persistent[rebalanceKey] != "none" {
		t.Errorf("the run left %v, and said: %v", c.Persistent, err)
	}
}

func TestReservedSettingIsLeftAlone(t *testing.T) {
	const limitKey = "cluster.routing.allocation.cluster_concurrent_rebalance"
	s, c := standard(t, true)
	s.Plan("", "big A>D")
	c.Reserved = []string{rebalanceKey, limitKey}
	if _, err := s.Load().Status(t.Context(), s.Driver()); !strings.Contains(fmt.Sprint(err), "reserves both") {
		t.Errorf("got %v", err)
	}
	c.Reserved, c.IndexSettings["big"]["index.routing.rebalance.enable"] = []string{limitKey}, "all"
	if _, err := s.Load().Status(t.Context(), s.Driver()); !strings.Contains(fmt.Sprint(err), `the index "big" sets`) {
		t.Errorf("got %v", err)
	}
	c.Reserved = []string{rebalanceKey}
	s.Midway(func() {
		if c.Persistent[limitKey] != "0" {
			t.Errorf("the balancer is not paused under %v", c.Persistent)
		}
	})
	s.MustApply()
}

func TestPreflightNamesEveryMissingPrivilege(t *testing.T) {
	s, c := standard(t, true)
	s.Plan("", "big A>D")
	c.Before = func(r *http.Request) int {
		if r.Method != http.MethodGet || strings.HasPrefix(r.URL.Path, "/_nodes/stats") {
			return http.StatusForbidden
		}
		return 0
	}
	const want = "cluster:monitor/nodes/stats, cluster:admin/settings/update, cluster:admin/reroute, cluster:monitor/allocation/explain"
	if _, err := s.Load().Status(t.Context(), s.Driver()); !strings.HasSuffix(fmt.Sprint(err), ": "+want) {
		t.Errorf("got %v", err)
	}
}

func TestAuditLogHasEachChangeToASetting(t *testing.T) {
	s, c := standard(t, false)
	s.Plan("D>C", "small C>D")
	s.MustApply()
	for _, record := range []string{
		rebalanceKey + `","from":"primaries","to":"none"`, byID + `","from":null,"to":"id-C"`, rebalanceKey + `","from":"none","to":"primaries"`,
	} {
		if strings.Count(c.audit.String(), record) != 1 {
			t.Errorf("no single record has %s:\n%s", record, &c.audit)
		}
	}
}
