package live

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The documented role is enough, and has nothing in it that goes unnamed when it is missing.
func TestLeastRole(t *testing.T) {
	c := connect(t)
	if !c.secure {
		t.Skip("needs a cluster with security")
	}
	text, err := os.ReadFile(filepath.Join(c.dir, "privileges"))
	c.check(err)
	manual, err := os.ReadFile("../../../../docs/live.md")
	c.check(err)
	privileges := strings.Fields(string(text))
	c.load()
	c.plan()
	placement, settings := c.placement(), c.settings()
	for i, privilege := range privileges {
		if !strings.Contains(string(manual), "`"+privilege+"`") {
			t.Errorf("the manual's role lacks %s", privilege)
		}
		if i == len(privileges)-1 {
			break
		}
		c.user = fmt.Sprint("without-", i+1)
		c.mustFail(c.apply("--status"), privilege)
		c.mustFail(c.apply("--yes"), privilege)
		c.mustFail(c.sra("rebalance", "--url", c.url, "--dir", "job", "--yes"), privilege)
		if importer := c.sra("import", "opensearch", "--url", c.url, "--out", "other"); strings.Contains(privilege, "monitor") {
			c.mustFail(importer, privilege)
		} else {
			c.execute(importer)
		}
	}
	if !slices.Equal(placement, c.placement()) || !maps.Equal(settings, c.settings()) {
		t.Fatalf("a run that lacked a privilege has moved a shard, or left %v", c.settings())
	}

	// The last privilege shows a copy's progress. The largest copy takes longer than the time-out.
	c.user = "partial"
	c.set(`"indices.recovery.max_bytes_per_sec":"1500kb"`)
	c.finish("--stall-timeout", "6s", "--max-per-node", "1")
	c.set(fullSpeed)
	c.user = fmt.Sprint("without-", len(privileges))
	c.plan("--drain", "d1")
	if outcome := c.finish(); !slices.Equal(outcome.Released, []string{"d1"}) {
		t.Errorf("got %+v", outcome)
	}
}

func TestMistakesWithTLSAreNamed(t *testing.T) {
	c := connect(t)
	if !c.secure {
		t.Skip("needs a cluster with security")
	}
	importing := func(url string, flags ...string) *exec.Cmd {
		return c.sra(append([]string{"import", "opensearch", "--out", "snapshot", "--url", url}, flags...)...)
	}
	withoutAuthority := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Args = cmd.Args[:len(cmd.Args)-2]
		return cmd
	}
	direct, err := os.ReadFile(filepath.Join(c.dir, "url"))
	c.check(err)
	c.mustFail(withoutAuthority(importing(c.url)), "--ca-cert")
	c.mustFail(withoutAuthority(importing(strings.Replace(strings.TrimSpace(string(direct)), "https", "http", 1))), "use https")
	forwarded := strings.Replace(c.url, "127.0.0.1", "localhost", 1)
	c.mustFail(importing(forwarded), "--tls-server-name")
	c.execute(importing(forwarded, "--tls-server-name", "search.test"))
}
