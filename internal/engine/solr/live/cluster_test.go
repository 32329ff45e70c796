package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const patience = 4 * time.Minute // for anything that must come about; never reached by a passing test

// cluster is the one that .ci/solr started. It is asked directly, not through the code under test.
type cluster struct {
	*testing.T
	dir, url string
	work     string              // holds the command, snapshots and results
	written  map[string][]string // the ids of the acknowledged documents, by collection
}

func connect(t *testing.T) *cluster {
	c := &cluster{T: t, dir: os.Getenv("SRA_TEST_SOLR"), work: t.TempDir(), written: map[string][]string{}}
	if c.dir == "" {
		t.Skip("needs a real SolrCloud: run .ci/solr test VERSION")
	}
	c.url = "http://" + c.address("1")
	c.execute(exec.Command("go", "build", "-o", filepath.Join(c.work, "sra"), "../../../../cmd/sra"))
	return c
}

func (c *cluster) address(node string) string {
	port, err := os.ReadFile(filepath.Join(c.dir, node, "port"))
	c.check(err)
	return "127.0.0.1:" + strings.TrimSpace(string(port))
}

func (c *cluster) name(node string) string { return c.address(node) + "_solr" }

func (c *cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) execute(cmd *exec.Cmd) string {
	c.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func (c *cluster) sra(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.Context(), filepath.Join(c.work, "sra"), args...)
	cmd.Dir = c.work
	return cmd
}

// script runs a command of .ci/solr on this cluster.
func (c *cluster) script(verb, argument string) {
	c.Helper()
	c.execute(exec.Command("../../../../.ci/solr", verb, c.dir, argument))
}

// call posts the body, if there is one, and decodes the reply into result unless that is nil.
func call(url, body string, result any) error {
	send := http.Get
	if body != "" {
		send = func(url string) (*http.Response, error) {
			return http.Post(url, "application/json", strings.NewReader(body))
		}
	}
	response, err := send(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("%s: %s: %.500s", url, response.Status, reply))
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply, result)
}

func (c *cluster) admin(action string, result any) {
	c.Helper()
	c.check(call(c.url+"/solr/admin/collections?action="+action, "", result))
}

// await ends the test with the last error if none of many tries succeeds.
func (c *cluster) await(try func() error) {
	c.Helper()
	deadline := time.Now().Add(patience)
	for err := try(); err != nil; err = try() {
		time.Sleep(200 * time.Millisecond)
		if time.Now().After(deadline) {
			c.Fatal(err)
		}
	}
}

type replica struct {
	Collection, Shard, Core, Type, State, Leader string
	Node                                         string `json:"node_name"`
	Base                                         string `json:"base_url"`
	Preferred                                    string `json:"property.preferredleader"`
}

func (c *cluster) replicas() (all []replica) {
	var reply struct {
		Cluster struct {
			Collections map[string]struct {
				Shards map[string]struct{ Replicas map[string]replica }
			}
		}
	}
	c.admin("CLUSTERSTATUS", &reply)
	for name, collection := range reply.Cluster.Collections {
		for key, shard := range collection.Shards {
			for _, r := range shard.Replicas {
				r.Collection, r.Shard = name, key
				all = append(all, r)
			}
		}
	}
	slices.SortFunc(all, func(a, b replica) int { return strings.Compare(a.Core, b.Core) })
	return all
}

// folder is where a node keeps a core.
func (c *cluster) folder(node, core string) string {
	i := slices.IndexFunc(nodes, func(n string) bool { return c.name(n) == node })
	return filepath.Join(c.dir, nodes[i], "data", core)
}

var nodes = []string{"1", "2", "3", "4"}

// indexBytes measures a replica's index on disk, with any half-made copy of it.
func (c *cluster) indexBytes(r replica) (size float64) {
	files, _ := filepath.Glob(filepath.Join(c.folder(r.Node, r.Core), "data", "index*", "*"))
	for _, file := range files {
		if info, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) { // merges delete files
			c.check(err)
			size += float64(info.Size())
		}
	}
	return size
}

// imbalance is the sum of the nodes' distances from their mean size, as a share of all the data.
func (c *cluster) imbalance() float64 {
	held, total, sum := map[string]float64{}, 0.0, 0.0
	for _, r := range c.replicas() {
		var reply struct {
			Segments map[string]struct{ SizeInBytes float64 }
		}
		c.check(call(r.Base+"/"+r.Core+"/admin/segments", "", &reply))
		for _, segment := range reply.Segments {
			held[r.Node], total = held[r.Node]+segment.SizeInBytes, total+segment.SizeInBytes
		}
	}
	for _, node := range nodes {
		sum += math.Abs(held[c.name(node)] - total/float64(len(nodes)))
	}
	return sum / total
}
