package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/sra/sra/internal/testkit/fakeopensearch"
)

// The reader of a pipe, such as tee, can end first. The next note must not kill the run.
func TestClosedPipeDoesNotLeaveTheBalancerPaused(t *testing.T) {
	cluster, dir, failed := fakeopensearch.New(1000, "A", "B"), t.TempDir(), false
	cluster.Add("x", 200, "A")
	cluster.Add("y", 200, "A")
	cluster.Before = func(r *http.Request) int {
		if r.Method != http.MethodPost || r.URL.Query().Has("dry_run") || failed {
			return 0
		}
		failed = true
		return http.StatusServiceUnavailable // earns a note
	}
	server := httptest.NewServer(cluster)
	defer server.Close()
	succeed(t, dir, "import", "opensearch", "--url", server.URL, "--out", "snapshot")
	succeed(t, dir, "solve", "snapshot", "--out", "result")

	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_ = reader.Close()
	run := command(t, dir, "apply", "result", "--url", server.URL, "--yes")
	run.Stderr = writer
	err = run.Run()
	cluster.Lock()
	defer cluster.Unlock()
	if err != nil || !failed || len(cluster.Persistent) > 0 || cluster.Used("B") != 200 {
		t.Errorf("got %v, with %d bytes on B and the settings %v", err, cluster.Used("B"), cluster.Persistent)
	}
}
