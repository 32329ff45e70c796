package live

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/result"
)

// Each step starts from the cluster that the one before it left.
func TestRealCluster(t *testing.T) {
	c := connect(t)
	c.load()
	for _, step := range []struct {
		name string
		run  func(*cluster)
	}{
		{"a plan beats the balancer", balance},
		{"the same job makes no move", again},
		{"a killed drain is aborted or resumed", killedDrain},
		{"a killed target fails", killedTarget},
		{"the exchange resumes", exchange},
		{"leaders change on request", leaders},
		{"a full disk fails", fullDisk},
	} {
		if !t.Run(step.name, func(t *testing.T) {
			c.T = t
			c.underTraffic(func() { step.run(c) })
			if step.name != "a killed target fails" { // its move is still in flight
				c.checkCopies()
			}
		}) {
			return
		}
	}
}

// plan imports the cluster and solves it into the folder "result".
func (c *cluster) plan(importFlags ...string) *result.Stored {
	c.Helper()
	c.execute(c.sra(append([]string{"import", "solr", "--url", c.url, "--out", "snapshot"}, importFlags...)...))
	c.execute(c.sra("solve", "snapshot", "--out", "result"))
	plan, err := result.Read(filepath.Join(c.work, "result"))
	c.check(err)
	return plan
}

func (c *cluster) apply(flags ...string) *exec.Cmd {
	return c.sra(append([]string{"apply", "result", "--url", c.url + "/solr", "--yes"}, flags...)...)
}

// finish applies the plan, checks that the replicas are where it leaves them, and returns its last words.
func (c *cluster) finish() string {
	c.Helper()
	_, said, _ := strings.Cut(c.execute(c.apply()), "\nDone: ")
	c.Log(said)
	after, err := datasets.Read(datasets.Source{Dir: filepath.Join(c.work, "result", datasets.AfterDir)})
	c.check(err)
	p, leads := after.Problem, map[string]bool{}
	for _, shard := range p.Shards {
		leads[p.Groups[shard.Group].Name+" "+p.MachineName(shard.Home)] = shard.Primary && !p.NoPromotions
	}
	for _, r := range c.replicas() {
		if leader, planned := leads[r.Collection+"/"+r.Shard+" "+r.Node]; !planned || leader && r.Leader != "true" || r.Preferred != "" {
			c.Errorf("%+v is not as planned", r)
		}
	}
	return said
}

// startCopying starts a run, and returns once the node has a part of a large copy, which takes seconds.
func (c *cluster) startCopying(node string, flags ...string) (run *exec.Cmd, output *bytes.Buffer) {
	c.Helper()
	run, output = c.apply(flags...), new(bytes.Buffer)
	run.Stdout, run.Stderr = output, output
	c.check(run.Start())
	c.await(func() error {
		all := c.replicas()
		for _, r := range all {
			// With only its two replicas, a shard is recovering from an election.
			moving := len(slices.DeleteFunc(slices.Clone(all), func(other replica) bool { return other.Collection != r.Collection })) > 2
			if moving && r.Node == c.name(node) && r.State == "recovering" && strings.Contains("ace", r.Collection) && c.indexBytes(r) > 500_000 {
				return nil
			}
		}
		return errors.New("no large copy has begun")
	})
	return run, output
}

func (c *cluster) mustFail(run *exec.Cmd, output *bytes.Buffer, reason string) {
	c.Helper()
	_ = run.Wait()
	_, said, _ := strings.Cut(output.String(), "sra: ")
	c.Log(said)
	if run.ProcessState.ExitCode() != 1 || !regexp.MustCompile(reason).MatchString(said) {
		c.Fatalf("apply ended with %v, want %q:\n%s", run.ProcessState, reason, output)
	}
}

func balance(c *cluster) {
	before := c.imbalance()
	c.plan()
	// On disks this empty, the default price would stop at a point that depends on where Solr has put the shards.
	c.execute(c.sra("solve", "snapshot", "--out", "result", "--min-gain", "0.05"))
	c.finish()
	after := c.imbalance()
	c.Logf("imbalance %.3f -> %.3f", before, after)
	if before < 0.1 || after > before/5 {
		c.Error("want at most a fifth of an imbalance of at least 0.1")
	}
}

func again(c *cluster) {
	if plan := c.plan(); len(plan.Moves) > 0 {
		c.Errorf("%d moves", len(plan.Moves))
	}
	if plan := c.plan("--sample", "3s"); !slices.Equal(plan.Resources, []string{"disk", "indexing", "search"}) {
		c.Errorf("with a sample, the resources are %q", plan.Resources)
	}
}

func killedDrain(c *cluster) {
	c.plan("--drain", c.address("4"))
	kill := func() {
		run, _ := c.startCopying("3")
		c.check(run.Process.Kill())
		_ = run.Wait()
	}
	before := len(c.replicas())
	kill()
	if said := c.execute(c.sra("apply", "--abort", "--url", c.url)); !strings.Contains(said, "Cancelled:") || len(c.replicas()) != before {
		c.Errorf("there are %d replicas, not %d, after: %s", len(c.replicas()), before, said)
	}
	kill()
	if len(c.replicas()) == before {
		c.Error("the kill did not come in mid-copy")
	}
	c.finish()
}

// The node that was given back is borrowed again. A node of Solr 10 can stop answering once a copy
// has met a full disk, so this comes last.
func fullDisk(c *cluster) {
	c.plan("--exchangeable", c.address("3"), "--keep", c.address("3"))
	run, output := c.startCopying("3", "--stall-timeout", "90s")
	filler, err := os.Create(c.folder(c.name("3"), "filler"))
	c.check(err)
	defer os.Remove(filler.Name())
	defer filler.Close()
	for block := make([]byte, 1<<20); !errors.Is(err, syscall.ENOSPC); _, err = filler.Write(block) {
		c.check(err)
	}
	c.mustFail(run, output, "disk has only .* free")
	if strings.Contains(output.String(), "Still in flight") {
		c.check(filler.Truncate(0))
		c.script("stop", "3")
		c.script("start", "3")
		c.execute(c.sra("apply", "--abort", "--url", c.url))
	}
}

// The drained node is borrowed. The next step runs the same plan.
func killedTarget(c *cluster) {
	c.plan("--exchangeable", c.address("4"), "--keep", c.address("4"))
	run, output := c.startCopying("4", "--stall-timeout", "40s")
	c.script("stop", "4")
	c.mustFail(run, output, "(?s)has left the cluster.*Still in flight")
	c.script("start", "4")
}

// Node 3 is the one to go, as it is in the borrowed node's zone.
func exchange(c *cluster) {
	if said := c.finish(); !strings.Contains(said, "stop now: "+c.name("3")) {
		c.Errorf("apply does not say to stop node 3")
	}
	if left, _ := filepath.Glob(c.folder(c.name("3"), "*_replica_*")); len(left) > 0 {
		c.Errorf("node 3 still has %q", left)
	}
}

// Node 4 has only new replicas, and so no leader of an NRT shard.
func leaders(c *cluster) {
	if plan := c.plan("--drain", c.address("3")); len(plan.Promotions) > 0 {
		c.Errorf("%d promotions, which nobody asked for", len(plan.Promotions))
	}
	plan := c.plan("--drain", c.address("3"), "--promotions")
	for _, promotion := range plan.Promotions {
		if strings.ContainsAny(promotion.Group[:1], "ce") {
			c.Errorf("%s has TLOG replicas", promotion.Group)
		}
	}
	if said := c.finish(); len(plan.Promotions) == 0 || !strings.Contains(said, "promotion") {
		c.Errorf("%d promotions were planned", len(plan.Promotions))
	}
}
