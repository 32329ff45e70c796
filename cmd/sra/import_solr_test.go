package main

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/testkit/fakesolr"
)

// TestSolrScripts gives each scenario in testdata/solr a fake cloud at $URL. A and B each hold a
// replica of four collections, whose leaders are all on A. C is empty.
func TestSolrScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/solr",
		Setup: func(env *testscript.Env) error {
			cluster := fakesolr.New("10.0.0", 1000, "A:1_solr", "B:1_solr", "C:1_solr")
			for i := range 4 {
				cluster.Add(fmt.Sprint("c", i), "shard1", 100, "A:1_solr", "B:1_solr")
			}
			server := httptest.NewServer(cluster)
			env.Defer(server.Close)
			env.Setenv("URL", server.URL)
			env.Values["cluster"] = cluster
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": checkStatus, "json": checkJSON, "strand": strandMove},
	})
}

// strandMove is the script command "strand". It leaves a move to C in flight, with that node down.
func strandMove(ts *testscript.TestScript, _ bool, _ []string) {
	cluster := ts.Value("cluster").(*fakesolr.Cluster)
	cluster.Lock()
	defer cluster.Unlock()
	r := cluster.Add("c0", "shard1", 100, "C:1_solr")[0]
	r.Leader, r.State, r.Properties[solr.MarkProperty] = false, "down", "core_node1.token"
	cluster.Node(r.Node).Killed, cluster.Node(r.Node).Gone = true, true
}
