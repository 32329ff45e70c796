package live

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sra/sra/internal/execute"
)

// The steps empty one node, the one that a backup takes longest to read.
func TestDrainDoesNoHarm(t *testing.T) {
	c := connect(t)
	if c.call("HEAD /"+indexName(0), "", nil) != nil { // any placement will do
		c.load()
	}
	c.settle()
	primaries, node := map[string]int{}, ""
	for _, r := range c.rows() {
		if size, _ := strconv.Atoi(r.Store); r.Prirep == "p" {
			primaries[r.Node] += size
			if primaries[r.Node] > primaries[node] {
				node = r.Node
			}
		}
	}
	c.plan("--drain", node)
	c.steps([]step{
		{"a freeze is respected", freeze},
		{"an interrupt keeps its progress", func(c *cluster) {
			stoppedDrain(c, node, func(run *exec.Cmd) { c.check(run.Process.Signal(os.Interrupt)) })
		}},
		{"an error keeps its progress", func(c *cluster) {
			c.plan("--drain", node)
			stoppedDrain(c, node, func(*exec.Cmd) { c.set(`"cluster.routing.allocation.enable":"none"`) })
		}},
		{"a backup is waited for", func(c *cluster) { backup(c, node) }},
		{"an ignored exclusion is seen through", func(c *cluster) { arrayExclusion(c, node) }},
		{"a stalled copy is cancelled", stalledCopy},
	})
}

// mustFail checks that a run exits with 1, and why.
func (c *cluster) mustFail(run *exec.Cmd, reason string) {
	c.Helper()
	if output, _ := run.CombinedOutput(); run.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), reason) {
		c.Fatalf("apply ended with %v, want %q:\n%s", run.ProcessState, reason, output)
	}
}

func (c *cluster) status() (status execute.Status) {
	c.Helper()
	c.check(json.Unmarshal(c.execute(c.apply("--status", "--json")), &status))
	return status
}

func freeze(c *cluster) {
	const everyIndex = "PUT /*,-.opendistro*/_settings?ignore_unavailable=true&allow_no_indices=true"
	before := c.placement()
	c.set(`"cluster.routing.allocation.enable":"primaries"`)
	c.mustFail(c.apply("--yes"), "allocation is frozen")
	c.set(`"cluster.routing.allocation.enable":null`)
	c.must(everyIndex, `{"routing.allocation.enable":"none"}`, nil)
	c.mustFail(c.apply("--yes"), "allocation is frozen for the index")
	c.must(everyIndex, `{"routing.allocation.enable":null}`, nil)
	if !slices.Equal(before, c.placement()) {
		c.Error("shards moved during the freeze")
	}
}

func stoppedDrain(c *cluster, node string, stop func(run *exec.Cmd)) {
	count := func() int {
		return len(slices.DeleteFunc(c.rows(), func(r row) bool { return r.Node != node }))
	}
	before, run := count(), c.apply("--yes", "--max-concurrent", "1", "--stall-timeout", "15s")
	output := c.startSlowly(run, "")
	c.set(fullSpeed)
	c.await("two copies to leave", func() bool { return count() <= before-2 })
	stop(run)
	_ = run.Wait()
	c.set(`"cluster.routing.allocation.enable":null`)
	left := count()
	c.settle()
	if said := output.String(); count() > left || !strings.Contains(said, "stays paused") {
		c.Errorf("%s went from %d copies back to %d, and the run said:\n%s", node, left, count(), said)
	}
	c.execute(c.sra("apply", "--abort", "--url", c.url))
	c.settle()
	if len(c.settings()) > 0 || count() <= left {
		c.Errorf("after --abort the settings are %v, and the balancer has left %s with %d copies", c.settings(), node, count())
	}
}

func backup(c *cluster, node string) {
	c.plan("--drain", node)
	c.must("PUT /_snapshot/slow", `{"type":"fs","settings":{"location":"slow","max_snapshot_bytes_per_sec":"1mb"}}`, nil)
	c.must("PUT /_snapshot/slow/nightly", "", nil)
	output, err := c.apply("--yes").CombinedOutput()
	var reply struct{ Snapshots [1]struct{ State string } }
	c.await("the backup to end", func() bool {
		c.must("GET /_snapshot/slow/nightly", "", &reply)
		return reply.Snapshots[0].State != "IN_PROGRESS"
	})
	c.must("DELETE /_snapshot/slow/nightly", "", nil)
	if state := reply.Snapshots[0].State; err != nil || state != "SUCCESS" || c.bytes()[node] > 0 || !strings.Contains(string(output), "waits for a backup") {
		c.Errorf("the backup ended as %s, and apply with %v:\n%s", state, err, output)
	}
}

// The node is empty. Its exclusion is written again as an array, with the balancer off for now.
// OpenSearch ignores an array, and Elasticsearch forgets a list that changes only its form.
func arrayExclusion(c *cluster, node string) {
	const off = `"cluster.routing.allocation.cluster_concurrent_rebalance":`
	c.set(off + `0,"` + excludeKey + `":["` + c.settings()[excludeKey] + `"]`)
	if status := c.status(); len(status.Released) > 0 {
		c.Errorf("the status is %+v", status)
	}
	released := c.finish().Released
	c.set(off + "null")
	c.settle()
	if !slices.Equal(released, []string{node}) || c.bytes()[node] > 0 {
		c.Errorf("%q were released, and the nodes hold %v", released, c.bytes())
	}
}

// At this speed a copy's bytes grow only every five seconds.
func stalledCopy(c *cluster) {
	excluded := c.settings()[excludeKey]
	c.plan("--exchangeable", excluded, "--keep", excluded)
	c.set(`"indices.recovery.max_bytes_per_sec":"100kb"`)
	c.mustFail(c.apply("--yes", "--stall-timeout", "2s"), "It was cancelled")
	c.set(fullSpeed)
	c.must("GET /_cluster/health?wait_for_status=green&timeout=0s", "", nil)
}
