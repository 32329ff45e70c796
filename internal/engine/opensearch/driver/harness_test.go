package driver_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/driver"
	"github.com/sra/sra/internal/engine/opensearch/importer"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
	"github.com/sra/sra/internal/testkit/fakeopensearch"
)

const (
	rebalanceKey = "cluster.routing.rebalance.enable"
	byID         = "cluster.routing.allocation.exclude._id"
	byName       = "cluster.routing.allocation.exclude._name"
)

// cluster is the fake on loopback, as a drivertest.Cluster.
type cluster struct {
	*fakeopensearch.Cluster
	t     *testing.T
	urls  []string
	audit bytes.Buffer
	usual [2]map[string]string // the settings when the snapshot was taken
}

func engine(elastic bool) drivertest.Engine {
	return func(t *testing.T, disk int64, nodes ...string) drivertest.Cluster {
		c := &cluster{Cluster: fakeopensearch.New(disk, nodes...), t: t}
		c.Elastic = elastic
		c.Persistent[rebalanceKey], c.Defaults["cluster.info.update.interval"] = "primaries", "1ms"
		server := httptest.NewServer(c.Cluster)
		t.Cleanup(server.Close)
		c.urls = []string{server.URL}
		return c
	}
}

// standard returns drivertest's standard scene, and its fake.
func standard(t *testing.T, elastic bool) (*drivertest.Scene, *cluster) {
	s := drivertest.Standard(t, engine(elastic))
	return s, s.Cluster.(*cluster)
}

func (c *cluster) Driver() execute.Driver {
	client, err := opensearch.NewClient(rest.Config{URLs: c.urls, Timeout: time.Minute}, func(string) string { return "" })
	if err != nil {
		c.t.Fatal(err)
	}
	return driver.New(client, slog.New(slog.NewJSONHandler(&c.audit, nil)))
}

func (c *cluster) Import(borrowed []string) (*datasets.Snapshot, error) {
	c.usual = c.Settings()
	parsed, err := c.Replies().Parse()
	if err != nil {
		return nil, err
	}
	imported, err := importer.Import(parsed, importing.Options{Plan: importing.Free, Exchangeable: borrowed})
	if err != nil {
		return nil, err
	}
	return imported.Snapshot()
}

func (c *cluster) Add(index string, bytes int64, nodes ...string) string {
	c.Cluster.Add(index, bytes, nodes...)
	return index + "/0"
}

func (c *cluster) Delete(index string) {
	c.Copies = slices.DeleteFunc(c.Copies, func(held *fakeopensearch.Copy) bool { return held.Index == index })
}

func (c *cluster) Move(index, from, to string)      { c.Find(index, 0, from).Node = to }
func (c *cluster) Fill(node string, bytes int64)    { c.Node(node).Other = bytes }
func (c *cluster) Refuse(node string)               { c.Node(node).Version = "2.0.0" }
func (c *cluster) Stall(index string, stalled bool) { c.Stalled[index] = stalled }
func (c *cluster) Started() int                     { return len(c.Sent) }

func (c *cluster) Bar(index, node string) {
	c.IndexSettings[index]["index.routing.allocation.exclude._name"] = node
}

func (c *cluster) Resize(index string, bytes int64) {
	for _, held := range c.Copies {
		if held.Index == index {
			held.Bytes = bytes
		}
	}
}

func (c *cluster) Replicate(index, node string) {
	if held := c.Find(index, 0, node); held != nil {
		c.Copies = slices.DeleteFunc(c.Copies, func(other *fakeopensearch.Copy) bool { return other == held })
		return
	}
	first := c.Copies[slices.IndexFunc(c.Copies, func(held *fakeopensearch.Copy) bool { return held.Index == index })]
	c.Copies = append(c.Copies, &fakeopensearch.Copy{Index: index, Target: node, Bytes: first.Bytes, Lack: "REPLICA_ADDED"})
}

func (c *cluster) Intercept(fail func() bool) {
	c.Before = func(*http.Request) int {
		if fail != nil && fail() {
			return http.StatusInternalServerError
		}
		return 0
	}
}

func (c *cluster) Holders(index string) (serving, receiving []string) {
	for _, held := range c.Copies {
		if held.Index == index && held.Node != "" {
			serving = append(serving, held.Node)
		}
		if held.Index == index && held.Target != "" {
			receiving = append(receiving, held.Target)
		}
	}
	return serving, receiving
}

func (c *cluster) Leftovers() string {
	now := c.Settings()
	for i := range now {
		for _, layer := range []map[string]string{now[i], c.usual[i]} {
			maps.DeleteFunc(layer, func(key, _ string) bool { return strings.Contains(key, ".exclude.") })
		}
		if !maps.Equal(now[i], c.usual[i]) {
			return fmt.Sprintf("the settings %v in place of %v", now[i], c.usual[i])
		}
	}
	for _, node := range c.Nodes {
		if c.Excludes(node.Name) && c.Count(node.Name, "") > 0 {
			return fmt.Sprintf("node %s excluded, with shards on it", node.Name)
		}
	}
	return ""
}

func isMove(r *http.Request) bool {
	return r.URL.Path == "/_cluster/reroute" && !r.URL.Query().Has("dry_run")
}
