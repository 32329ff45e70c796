package live

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/result"
)

// write puts that many documents into an index.
func (c *cluster) write(index string, documents int) {
	var bulk strings.Builder
	for d := range documents {
		fmt.Fprintf(&bulk, "{\"index\":{}}\n{\"blob\":%q}\n", blob(len(index), d))
	}
	c.must("POST /"+index+"/_bulk?refresh=true", bulk.String(), nil)
	c.must("POST /"+index+"/_flush", "", nil)
}

func (c *cluster) peak() float64 { return slices.Max(slices.Collect(maps.Values(c.bytes()))) }

// awaitNote waits until the run that writes to the file has said those words.
func (c *cluster) awaitNote(file, words string) {
	c.Helper()
	c.await(words, func() bool {
		said, _ := os.ReadFile(file)
		if bytes.Contains(said, []byte("sra: ")) {
			c.Fatal("the run has ended")
		}
		return bytes.Contains(said, []byte(words))
	})
}

// One job meets all that a night may bring.
func TestRoutine(t *testing.T) {
	c := connect(t)
	c.load()
	c.create("old", 2)
	c.write("old", 150)
	c.create("log-000001", 1)
	c.must("PUT /log-000001/_alias/log", `{"is_write_index":true}`, nil)
	c.settle()
	before, usual, notes := c.imbalance(), c.settings(), filepath.Join(c.work, "notes")
	var outcome execute.Outcome
	// Searches that a killed node was coordinating would keep their shards locked for minutes.
	clients := *c
	clients.url = c.urlOf("d3")
	_ = clients.amidTraffic(func() { // requests fail while the manager restarts
		file, err := os.Create(notes)
		c.check(err)
		defer file.Close()
		var answer bytes.Buffer
		run := c.sra("rebalance", "--url", c.url, "--dir", "job", "--yes", "--json", "--max-concurrent", "1", "--stall-timeout", "15m")
		run.Stdout, run.Stderr = &answer, file
		c.set(`"indices.recovery.max_bytes_per_sec":"200kb"`)
		c.check(run.Start())
		defer func() {
			said, _ := os.ReadFile(notes)
			c.Logf("%s%s", said, &answer)
		}()
		c.awaitNote(notes, "paused the balancer")
		c.await("a copy to move", func() bool { return strings.Contains(fmt.Sprint(c.rows()), "RELOCATING") })

		results, err := filepath.Glob(filepath.Join(c.work, "job", "plans", "*", "result"))
		c.check(err)
		var status execute.Status
		c.check(json.Unmarshal(c.execute(c.sra("apply", results[0], "--url", c.url, "--status", "--json")), &status))
		left := slices.DeleteFunc(status.Left, func(step execute.Step) bool { return !strings.HasPrefix(step.Shard, "data-") })
		index := func(step execute.Step) string { return strings.Split(step.Shard, "/")[0] }
		retiered := left[len(left)-1]
		left = slices.DeleteFunc(left, func(step execute.Step) bool { return index(step) == index(retiered) })
		thinned := left[len(left)-1]
		c.must("PUT /"+index(retiered)+"/_settings", `{"routing.allocation.exclude._name":"`+retiered.To+`"}`, nil)
		c.must("PUT /"+index(thinned)+"/_settings", `{"number_of_replicas":0}`, nil)
		c.must("POST /log/_rollover?wait_for_active_shards=0", `{"settings":{"number_of_replicas":9}}`, nil)
		c.must("DELETE /old", "", nil)
		c.write("log-000001", 100)
		c.node("stop", "d2")
		c.awaitNote(notes, `"d2" has left`)
		c.set(fullSpeed)
		c.node("stop", "manager")
		c.node("start", "manager")
		c.node("start", "d2")
		c.awaitNote(notes, "the cluster is back")
		c.await("every primary, which a busy node may fail to open in time", func() bool {
			c.must("POST /_cluster/reroute?metric=none&retry_failed=true", "", nil)
			return c.call("GET /_cluster/health?wait_for_status=yellow", "", nil) == nil
		})
		c.awaitNote(notes, "log-000002/0 has a copy that the cluster does not place")
		c.must("PUT /log-000002,"+index(thinned)+"/_settings", `{"number_of_replicas":1}`, nil)
		c.check(run.Wait())
		c.check(json.Unmarshal(answer.Bytes(), &outcome))
	})
	if now := c.settings(); !maps.Equal(now, usual) || !outcome.Finished || len(outcome.Dropped) == 0 {
		t.Errorf("the settings went from %v to %v, and the outcome is %+v", usual, now, outcome)
	}
	t.Logf("imbalance %.3f -> %.3f", before, c.imbalance())
}

// The plan swaps large shards for small ones. Neither a short window, nor a backup, nor a shard that
// has outgrown the budget may leave only the small halves made.
func TestLimitsLeaveTheClusterNoWorse(t *testing.T) {
	c := connect(t)
	c.load()
	peak := c.peak()
	c.plan()
	runBriefly := func(obstacle string) {
		output, _ := c.apply("--yes", "--window", "15s").CombinedOutput()
		t.Logf("%s", output)
		if c.peak() > 1.005*peak || !bytes.Contains(output, []byte("window")) {
			t.Errorf("%s took the peak from %.0f to %.0f", obstacle, peak, c.peak())
		}
	}
	c.set(`"indices.recovery.max_bytes_per_sec":"200kb"`)
	runBriefly("the window")
	c.set(fullSpeed)
	c.must("PUT /_snapshot/crawl", `{"type":"fs","settings":{"location":"crawl","max_snapshot_bytes_per_sec":"200kb"}}`, nil)
	c.must("PUT /_snapshot/crawl/nightly", "", nil)
	runBriefly("the backup")
	c.must("DELETE /_snapshot/crawl/nightly", "", nil)

	c.execute(c.sra("apply", "--abort", "--url", c.url))
	c.load()
	c.execute(c.sra("import", "opensearch", "--url", c.url, "--out", "snapshot"))
	_, _ = c.sra("solve", "snapshot", "--out", "result", "--max-moved", "disk=20MiB").Output() // counts may stay uneven
	plan, err := result.Read(filepath.Join(c.work, "result"))
	c.check(err)
	largest := slices.MaxFunc(plan.Moves, func(a, b datasets.StoredMove) int { return cmp.Compare(a.Demand[0], b.Demand[0]) })
	index, _, _ := strings.Cut(largest.Shard, "/")
	for range 4 {
		c.write(index, 400)
	}
	var outcome execute.Outcome
	answer, err := c.apply("--yes", "--json").Output()
	if exit, _ := errors.AsType[*exec.ExitError](err); exit != nil && exit.ExitCode() == 4 && bytes.Contains(exit.Stderr, []byte("--max-moved allows")) {
		return // the plan had no other swap
	}
	c.check(errors.Join(err, json.Unmarshal(answer, &outcome)))
	if outcome.Bytes > 20<<20 || len(outcome.Dropped) == 0 {
		t.Errorf("got %+v", outcome)
	}
}

// A job is killed with the balancer paused. The next one finds a replica that no node can take.
func TestJobThatLeavesViolationsEndsThePause(t *testing.T) {
	c := connect(t)
	c.clear()
	c.create("large", 4)
	c.write("large", 300)
	c.settle()
	job := func(flags ...string) *exec.Cmd {
		return c.sra(append([]string{"rebalance", "--url", c.url, "--dir", "job", "--yes"}, flags...)...)
	}
	reportsPause := func() bool {
		metrics, err := os.ReadFile(filepath.Join(c.work, "job", "metrics.prom"))
		return err == nil && !bytes.Contains(metrics, []byte("\nsra_balancer_paused_since_timestamp_seconds 0\n"))
	}
	killed := job("--drain", "d1")
	c.startSlowly(killed, "")
	c.await("the metrics to show the pause", reportsPause)
	c.check(killed.Process.Kill())
	_ = killed.Wait()
	c.set(fullSpeed)
	c.settle()
	c.must("PUT /wide?wait_for_active_shards=4", `{"settings":{"number_of_replicas":9}}`, nil)
	defer c.must("DELETE /wide", "", nil)
	next := job()
	said, _ := next.CombinedOutput()
	if next.ProcessState.ExitCode() != 3 || len(c.settings()) > 0 || reportsPause() || !bytes.Contains(said, []byte("took over the pause")) {
		t.Errorf("the job ended with %v, and left %v:\n%s", next.ProcessState, c.settings(), said)
	}
}
