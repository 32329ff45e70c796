package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/result"
)

const (
	rebalanceKey = "cluster.routing.rebalance.enable"
	excludeKey   = "cluster.routing.allocation.exclude._id"
)

// Every engine must pass these.
func TestScenarios(t *testing.T) {
	c := connect(t)
	c.load()
	defer c.node("stop", "spare")
	c.steps([]step{
		{"a default plan balances and lasts", lastingPlan},
		{"the same job again makes no move", sameJob},
		{"a killed exchange resumes", killedExchange},
		{"a stopped target fails clearly", stoppedTarget},
		{"a full target is given up", fullTarget},
	})
}

// plan imports the cluster and solves it into the folder "result".
func (c *cluster) plan(importFlags ...string) *result.Stored {
	c.Helper()
	c.execute(c.sra(append([]string{"import", "opensearch", "--url", c.url, "--out", "snapshot"}, importFlags...)...))
	c.execute(c.sra("solve", "snapshot", "--out", "result"))
	plan, err := result.Read(filepath.Join(c.work, "result"))
	c.check(err)
	return plan
}

func (c *cluster) apply(flags ...string) *exec.Cmd {
	return c.sra(append([]string{"apply", "result", "--url", c.url}, flags...)...)
}

// finish applies the plan. No move may be refused.
func (c *cluster) finish(flags ...string) (outcome execute.Outcome) {
	c.Helper()
	c.check(json.Unmarshal(c.execute(c.apply(append(flags, "--yes", "--json")...)), &outcome))
	if outcome.Retries > 0 {
		c.Errorf("%d moves were refused", outcome.Retries)
	}
	c.Logf("%d moves, %.1f MB, %.0f s", outcome.Moves, float64(outcome.Bytes)/1e6, outcome.Seconds)
	return outcome
}

// strays counts the copies that are not where the plan leaves them.
func (c *cluster) strays() int { return len(c.strayRows()) }

func (c *cluster) strayRows() []row {
	after, err := datasets.Read(datasets.Source{Dir: filepath.Join(c.work, "result", datasets.AfterDir)})
	c.check(err)
	p, planned := after.Problem, map[string]bool{}
	for _, shard := range p.Shards {
		planned[p.Groups[shard.Group].Name+" "+p.MachineName(shard.Home)] = true
	}
	return slices.DeleteFunc(c.rows(), func(r row) bool { return planned[r.Index+"/"+r.Shard+" "+r.Node] })
}

// rebalance applies the default plan under traffic, and returns the imbalance before.
func (c *cluster) rebalance() float64 {
	c.Helper()
	before, usual := c.imbalance(), c.settings()
	if before < 0.1 {
		c.Fatalf("the balancer left an imbalance of only %.3f, so there is nothing to show", before)
	}
	plan := c.plan()
	c.underTraffic(func() {
		if outcome := c.finish(); outcome.Moves != len(plan.Moves) {
			c.Errorf("%d of %d moves were made", outcome.Moves, len(plan.Moves))
		}
	})
	if now := c.settings(); !maps.Equal(now, usual) {
		c.Errorf("the settings went from %v to %v", usual, now)
	}
	after := c.imbalance()
	c.Logf("imbalance %.3f -> %.3f", before, after)
	if after > before/5 || c.strays() > 0 {
		c.Errorf("the imbalance went from %.3f to %.3f, and %d copies are astray", before, after, c.strays())
	}
	return before
}

// With the balancer off the default plan is free. What the balancer then does to it is reported for comparison.
func TestFreePlan(t *testing.T) {
	c := connect(t)
	c.load()
	c.set(`"cluster.routing.allocation.cluster_concurrent_rebalance":0`)
	c.rebalance()
	c.set(`"cluster.routing.allocation.cluster_concurrent_rebalance":null`)
	c.settle()
	c.Logf("with the balancer back on: imbalance %.3f, %d copies moved", c.imbalance(), c.strays())
}

func lastingPlan(c *cluster) {
	before := c.rebalance()
	c.settle()
	c.Logf("with the balancer back on: imbalance %.3f, %d copies moved", c.imbalance(), c.strays())
	if c.imbalance() > before/5 || c.strays() > 0 {
		c.Error("the balancer did not leave the plan alone")
	}
}

func sameJob(c *cluster) {
	c.underTraffic(func() {
		if plan := c.plan(); len(plan.Moves) > 0 || c.finish().Moves > 0 {
			c.Errorf("the plan has the moves %v", plan.Moves)
		}
	})
}

// startSlowly starts a run and returns once a large copy is moving, to the target if one is named.
// At this speed that copy needs ten seconds or more, so it is still in flight when the test acts.
func (c *cluster) startSlowly(run *exec.Cmd, target string) (output *bytes.Buffer) {
	c.Helper()
	large := map[string]bool{}
	for _, r := range c.rows() {
		large[r.Index+"/"+r.Shard] = len(r.Store) >= len("1000000")
	}
	c.set(`"indices.recovery.max_bytes_per_sec":"100kb"`)
	output = new(bytes.Buffer)
	run.Stdout, run.Stderr = output, output
	c.check(run.Start())
	c.await("a large copy to move", func() bool {
		return slices.ContainsFunc(c.rows(), func(r row) bool {
			return r.State == "RELOCATING" && large[r.Index+"/"+r.Shard] && strings.HasSuffix(r.Node, target)
		})
	})
	return output
}

const fullSpeed = `"indices.recovery.max_bytes_per_sec":null`

// The borrowed node joins with the balancer on, and so is filled before it is imported.
func killedExchange(c *cluster) {
	c.node("start", "spare")
	c.await("the balancer to use the spare", func() bool { return strings.Contains(fmt.Sprint(c.placement()), "spare") })
	c.settle()
	plan := c.plan("--exchangeable", "spare", "--keep", "spare")
	if len(plan.Metrics.ReturnedMachines) != 1 || plan.Metrics.ReturnedMachines[0] == "spare" {
		c.Fatalf("the plan returns %q", plan.Metrics.ReturnedMachines)
	}
	c.underTraffic(func() {
		run := c.apply("--yes")
		c.startSlowly(run, "")
		c.check(run.Process.Kill())
		_ = run.Wait()
		status := c.status()
		if !status.Paused || status.Running == 0 || c.settings()[rebalanceKey] != "none" {
			c.Fatalf("the kill did not come in mid-wave: %+v", status)
		}
		c.Logf("killed with %d of %d moves done and %d in flight", status.Done, status.Moves, status.Running)
		c.set(fullSpeed)
		if outcome := c.finish(); !slices.Equal(outcome.Released, plan.Metrics.ReturnedMachines) {
			c.Errorf("%q were released, want %q", outcome.Released, plan.Metrics.ReturnedMachines)
		}
	})
	c.settle()
	c.Logf("%s was returned; imbalance %.3f", plan.Metrics.ReturnedMachines[0], c.imbalance())
	if c.strays() > 0 {
		c.Errorf("%d copies are astray", c.strays())
	}
	c.create("later", 5)
	c.settle()
	returned := plan.Metrics.ReturnedMachines[0]
	if held, settings := c.bytes(), c.settings(); held[returned] > 0 || len(settings) != 1 || c.excluded() != returned {
		c.Errorf("%s is not both empty and excluded: %v, %v", returned, held, settings)
	}
	c.must("DELETE /later", "", nil)
	c.settle()
}
