package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sra/sra/internal/testkit/fakeopensearch"
)

// TestClusterScripts gives each scenario in testdata/cluster a fake cluster at $URL, which wants the
// token s3cret. A holds two large shards and B two small ones, so a lasting plan is one swap.
func TestClusterScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/cluster",
		Setup: func(env *testscript.Env) error {
			cluster := fakeopensearch.New(1000, "A", "B")
			for i, node := range []string{"A", "A", "B", "B"} {
				cluster.Add(fmt.Sprint("index", i), []int64{200, 200, 10, 10}[i], node)
			}
			cluster.Before = func(r *http.Request) int {
				if r.Header.Get("Authorization") != "Bearer s3cret" {
					return http.StatusUnauthorized
				}
				return 0
			}
			server := httptest.NewServer(cluster)
			env.Defer(server.Close)
			env.Setenv("URL", server.URL)
			env.Setenv("SRA_TOKEN", "s3cret")
			env.Values["cluster"] = cluster
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "nohup" && signal.Ignored(syscall.SIGHUP), nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"status": checkStatus, "json": checkJSON, "cluster": steerCluster},
	})
}

// steerCluster is the script command "cluster WORD". The word "show" prints the fake's state.
func steerCluster(ts *testscript.TestScript, _ bool, args []string) {
	cluster := ts.Value("cluster").(*fakeopensearch.Cluster)
	cluster.Lock()
	defer cluster.Unlock()
	switch args[0] {
	case "show":
		fmt.Fprintf(ts.Stdout(), "writes=%d A=%d B=%d settings=%v\n", cluster.Writes, cluster.Used("A"), cluster.Used("B"), cluster.Persistent)
	case "freeze", "thaw":
		cluster.Frozen = args[0] == "freeze"
	case "bar-midway": // the first index that a run asks about after its first move may no longer go to A
		before, barred := cluster.Before, false
		cluster.Before = func(r *http.Request) int {
			if index, asked := strings.CutPrefix(r.URL.Path, "/_cluster/state/metadata/"); asked && len(cluster.Sent) > 0 && !barred {
				cluster.IndexSettings[index]["index.routing.allocation.exclude._name"], barred = "A", true
			}
			return before(r)
		}
	case "forbid":
		cluster.Before = func(r *http.Request) int { return map[bool]int{true: http.StatusForbidden}[r.Method != http.MethodGet] }
	case "land":
		cluster.Land()
	case "unplace":
		cluster.Add("stuck", 1, "A", "B", "")
	case "fill":
		cluster.Node("B").Other = 800
	case "replace":
		cluster.UUID = "uuid-2"
	case "await-move":
		for deadline := time.Now().Add(time.Minute); len(cluster.Sent) == 0 && time.Now().Before(deadline); cluster.Lock() {
			cluster.Unlock()
			time.Sleep(10 * time.Millisecond)
		}
	default:
		ts.Fatalf("unknown word %q", args[0])
	}
}
