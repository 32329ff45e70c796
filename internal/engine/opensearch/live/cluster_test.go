package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const patience = 8 * time.Minute // for anything that must come about; never reached by a passing test

// cluster is the one that .ci/cluster started. It is asked directly, not through the code under test.
type cluster struct {
	*testing.T
	dir, url string
	release  string // such as opensearch-3.5.0
	secure   bool
	client   *http.Client
	user     string // as whom sra signs in to a secure cluster
	work     string // holds snapshots and results
}

var built sync.Once

func connect(t *testing.T) *cluster {
	c := &cluster{T: t, dir: os.Getenv("SRA_TEST_CLUSTER"), work: t.TempDir()}
	if c.dir == "" {
		t.Skip("needs a real cluster: run .ci/engines")
	}
	release, err := os.ReadFile(filepath.Join(c.dir, "release"))
	c.check(err)
	c.release, c.secure = strings.CutSuffix(strings.TrimSpace(string(release)), "-secure")
	c.client, c.user = &http.Client{Transport: c.transport()}, "sra"
	c.url = c.urlOf("manager")
	built.Do(func() {
		c.execute(exec.Command("go", "build", "-o", filepath.Join(c.dir, "sra"), "../../../../cmd/sra"))
	})
	c.await("the cluster to form", func() bool { return c.call("GET /_cluster/health?wait_for_nodes=ge(5)", "", nil) == nil })
	c.set(`"cluster.routing.*":null,"indices.recovery.*":null,"cluster.metadata.*":null`)
	return c
}

type step struct {
	name string
	run  func(*cluster)
}

// steps runs each from the cluster that the one before it left.
func (c *cluster) steps(steps []step) {
	for _, step := range steps {
		inner := *c
		if !c.Run(step.name, func(t *testing.T) {
			inner.T = t
			step.run(&inner)
		}) {
			return
		}
	}
}

func (c *cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) execute(cmd *exec.Cmd) []byte {
	c.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		c.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return out
}

func (c *cluster) sra(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.Context(), filepath.Join(c.dir, "sra"), args...)
	cmd.Dir = c.work
	if c.secure && slices.Contains(args, "--url") {
		cmd.Args = append(cmd.Args, "--ca-cert", c.certificate("ca.pem"))
		cmd.Env = append(os.Environ(), "SRA_USER="+c.user, "SRA_PASSWORD="+password)
	}
	return cmd
}

// node starts or stops a node.
func (c *cluster) node(verb, name string) {
	c.Helper()
	c.execute(exec.Command("../../../../.ci/cluster", verb, c.dir, name))
}

// send sends "METHOD /path".
func (c *cluster) send(request, body string) (reply []byte, err error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != "" {
		r.Header.Set("Content-Type", "application/json")
	}
	if c.secure {
		r.SetBasicAuth("admin", password)
	}
	response, err := c.client.Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		return nil, errors.Join(err, fmt.Errorf("%s: %s: %.1000s", request, response.Status, reply))
	}
	return reply, nil
}

// call decodes the reply to a request into result, unless that is nil.
func (c *cluster) call(request, body string, result any) error {
	reply, err := c.send(request, body)
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(reply, result)
}

func (c *cluster) must(request, body string, result any) {
	c.Helper()
	c.check(c.call(request, body, result))
}

// clear deletes every index but the one in which OpenSearch keeps its users.
func (c *cluster) clear() {
	c.Helper()
	c.must("DELETE /*,-.opendistro*?expand_wildcards=all", "", nil)
}

// set changes persistent settings, given as the inside of a JSON object.
func (c *cluster) set(settings string) {
	c.Helper()
	c.must("PUT /_cluster/settings", `{"persistent":{`+settings+`}}`, nil)
}

func (c *cluster) settings() map[string]string {
	var reply struct{ Persistent map[string]string }
	c.must("GET /_cluster/settings?flat_settings=true", "", &reply)
	return reply.Persistent
}

func (c *cluster) await(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("waited in vain for %s", what)
		}
	}
}

// row is a line of _cat/shards. The node of a relocating copy reads "SOURCE -> IP ID TARGET".
type row struct{ Index, Shard, State, Store, Node, Prirep string }

func (c *cluster) rows() (rows []row) {
	c.must("GET /_cat/shards?format=json&bytes=b", "", &rows)
	return rows
}

// placement lists the copies as "index/shard node", sorted.
func (c *cluster) placement() (copies []string) {
	for _, r := range c.rows() {
		copies = append(copies, r.Index+"/"+r.Shard+" "+r.Node)
	}
	slices.Sort(copies)
	return copies
}

// settle prompts the balancer until it has nothing more to do.
func (c *cluster) settle() {
	c.Helper()
	c.await("the balancer to rest", func() bool {
		before := c.placement()
		c.must("POST /_cluster/reroute?metric=none", "", nil)
		c.must("GET /_cluster/health?wait_for_status=green&wait_for_no_relocating_shards=true&wait_for_events=languid&timeout=3m", "", nil)
		return slices.Equal(before, c.placement())
	})
}

// bytes returns the size of the copies on each node that has any.
func (c *cluster) bytes() map[string]float64 {
	held := map[string]float64{}
	for _, r := range c.rows() {
		size, err := strconv.ParseFloat(r.Store, 64)
		c.check(err)
		held[r.Node] += size
	}
	return held
}

// imbalance is the sum of the nodes' distances from their mean size, as a share of all the data.
func (c *cluster) imbalance() float64 {
	held, total, sum := c.bytes(), 0.0, 0.0
	for _, size := range held {
		total += size
	}
	for _, size := range held {
		sum += math.Abs(size - total/float64(len(held)))
	}
	return sum / total
}
