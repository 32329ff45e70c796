package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// A gateway's own page may repeat the credentials, and must not replace a good set of replies.
func TestRepliesThatAreNoClustersAreNotSaved(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"headers":%q}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	dir := t.TempDir()
	run := command(t, dir, "import", "opensearch", "--url", server.URL, "--save", "replies", "--out", "snapshot")
	run.Env = append(os.Environ(), "SRA_TOKEN=s3cret")
	output, _ := run.CombinedOutput()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 || run.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v and left %v, %v:\n%s", run.ProcessState, left, err, output)
	}
}
