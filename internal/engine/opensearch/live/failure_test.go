package live

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// excluded returns the name of the one node that is excluded by its id.
func (c *cluster) excluded() string {
	c.Helper()
	var reply struct {
		Nodes map[string]struct{ Name string }
	}
	c.must("GET /_cluster/state/nodes", "", &reply)
	return reply.Nodes[c.settings()[excludeKey]].Name
}

// A move that the node was feeding, or a copy on it, can fail a moment before the cluster sees it leave.
var clearFailure = regexp.MustCompile(`sra: (node ".*" has left|the move of .* failed|the move of .* no progress|shard .* has lost|.*\nThe cluster has changed).*`)

var drainedElsewhere = regexp.MustCompile(`(?s)over its high watermark.*ready to be given back: (\S+)`)

// harmTarget borrows the node that was last returned, and harms it while it receives a copy. The
// node is still excluded, so apply must admit it. It is also the one that apply talks to, so once
// it is dead only the second URL lets the run clean up. After mend, the exchange must get done.
// If the node lives on, the run must instead drop the moves to it, and empty the other node elsewhere.
func (c *cluster) harmTarget(harm, mend func(node string)) {
	target := c.excluded()
	c.plan("--exchangeable", target, "--keep", target)
	var carriedOn []string     // what the run printed about that, with the name of the node that it emptied
	_ = c.amidTraffic(func() { // a request that the node was serving may fail
		run := c.sra("apply", "result", "--url", c.urlOf(target), "--url", c.url, "--yes", "--stall-timeout", "20s")
		output := c.startSlowly(run, target)
		harm(target)
		c.set(fullSpeed)
		if run.Wait() == nil {
			carriedOn = drainedElsewhere.FindStringSubmatch(output.String())
		}
		if carriedOn == nil {
			c.wantClearFailure(run, output)
		}
		mend(target)
		c.settle()
		if carriedOn == nil {
			c.execute(c.apply("--yes"))
		}
	})
	if carriedOn != nil {
		if held := c.bytes(); held[carriedOn[1]] > 0 || c.settings()[rebalanceKey] == "none" {
			c.Errorf("%s was given back, but the nodes hold %v, and the settings are %v", carriedOn[1], held, c.settings())
		}
		return
	}
	if returned, held := c.excluded(), c.bytes(); returned == "" || held[returned] > 0 || held[target] == 0 {
		c.Errorf("%q is excluded, and the nodes hold %v", returned, held)
	}
}

func (c *cluster) wantClearFailure(run *exec.Cmd, output *bytes.Buffer) {
	c.Helper()
	reason := clearFailure.FindString(output.String())
	c.Log(reason)
	if run.ProcessState.Success() || reason == "" {
		c.Errorf("apply ended with %v:\n%s", run.ProcessState, output)
	}
	// The balancer stays paused if the node that is to be returned has begun to empty.
	if settings := c.settings(); (settings[rebalanceKey] == "none") != strings.Contains(output.String(), "stays paused") {
		c.Errorf("the settings are %v", settings)
	}
}

func stoppedTarget(c *cluster) {
	c.harmTarget(func(node string) { c.node("stop", node) }, func(node string) {
		if status := c.apply("--status"); status.Run() == nil {
			c.Error("--status sees nothing wrong")
		}
		c.restart(node)
	})
}

// A node may end when it cannot write, so it is restarted once it has room again.
func fullTarget(c *cluster) {
	filler := func(node string) string { return filepath.Join(c.dir, "nodes", node, "data", "filler") }
	c.harmTarget(func(node string) {
		file, err := os.Create(filler(node))
		c.check(err)
		defer file.Close()
		_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), 1<<30)
		if !errors.Is(err, syscall.ENOSPC) {
			c.Fatalf("filling the disk ended with %v", err)
		}
	}, func(node string) {
		c.check(os.Remove(filler(node)))
		c.restart(node)
	})
}

func (c *cluster) restart(node string) {
	c.Helper()
	c.node("stop", node)
	c.node("start", node)
	c.must("GET /_cluster/health?wait_for_nodes=6&timeout=3m", "", nil)
	c.must("POST /_cluster/reroute?metric=none&retry_failed=true", "", nil)
}
