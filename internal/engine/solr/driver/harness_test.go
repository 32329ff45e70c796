package driver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/engine/solr/importer"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
	"github.com/sra/sra/internal/testkit/fakesolr"
)

const shard = "shard1"

// harness is a fake behind a server. Requests come one at a time, so it needs no lock.
type harness struct {
	*fakesolr.Cluster
	t          *testing.T
	url        string
	options    Options
	promotions bool
}

func engine(version string) drivertest.Engine {
	return func(t *testing.T, disk int64, nodes ...string) drivertest.Cluster {
		h := &harness{Cluster: fakesolr.New(version, disk, nodes...), t: t, options: Options{Queued: time.Minute, Election: time.Minute}}
		server := httptest.NewServer(h.Cluster)
		t.Cleanup(server.Close)
		h.url = server.URL
		return h
	}
}

func TestScenarios(t *testing.T) {
	for _, version := range []string{"9.10.1", "10.0.0"} {
		t.Run(version, func(t *testing.T) { drivertest.Run(t, engine(version)) })
	}
}

func (h *harness) client() *solr.Client {
	client, err := solr.NewClient(rest.Config{URLs: []string{h.url}, Timeout: time.Minute}, func(string) string { return "" })
	if err != nil {
		h.t.Fatal(err)
	}
	return client
}

func (h *harness) Driver() execute.Driver { return New(h.client(), h.options) }

func (h *harness) Import(borrowed []string) (*datasets.Snapshot, error) {
	cluster, err := h.client().Read(context.Background(), 0)
	if err != nil {
		return nil, err
	}
	imported, err := importer.Import(cluster, importing.Options{Exchangeable: borrowed, Promotions: h.promotions})
	if err != nil {
		return nil, err
	}
	return imported.Snapshot()
}

func (h *harness) Add(index string, bytes int64, nodes ...string) string {
	h.Cluster.Add(index, shard, bytes, nodes...)
	return index + "/" + shard
}

func (h *harness) Delete(index string) {
	h.Replicas = slices.DeleteFunc(h.Replicas, func(r *fakesolr.Replica) bool { return r.Collection == index })
}

func (h *harness) on(index, node string) *fakesolr.Replica {
	replicas := h.Of(index, shard)
	return replicas[slices.IndexFunc(replicas, func(r *fakesolr.Replica) bool { return r.Node == node })]
}

func (h *harness) Intercept(fail func() bool) {
	h.Before = func(*http.Request) int {
		if fail != nil && fail() {
			return http.StatusForbidden
		}
		return 0
	}
}

// Holders takes a replica to be arriving for as long as the one that it replaces exists.
func (h *harness) Holders(index string) (serving, receiving []string) {
	replicas := h.Of(index, shard)
	for _, r := range replicas {
		source, _, _ := strings.Cut(r.Properties[solr.MarkProperty], ".")
		switch {
		case h.Node(r.Node).Killed:
		case r.State != "active" || slices.ContainsFunc(replicas, func(other *fakesolr.Replica) bool { return other.Name == source }):
			receiving = append(receiving, r.Node)
		default:
			serving = append(serving, r.Node)
		}
	}
	return serving, receiving
}

func (h *harness) Move(index, from, to string)      { h.on(index, from).Node = to }
func (h *harness) Fill(node string, bytes int64)    { h.Node(node).Other = bytes }
func (h *harness) Refuse(node string)               { h.Node(node).Refuses = true }
func (h *harness) Stall(index string, stalled bool) { h.Stalled[index] = stalled }
func (h *harness) Started() int                     { return h.Added }
func (h *harness) Leftovers() string                { return strings.Join(h.Harm, ", ") }
func (h *harness) Bar(index, node string)           { h.Barred[index] = node }

func (h *harness) Rejoin() {
	for _, node := range h.Nodes {
		node.Killed, node.Gone = false, false
	}
}

func (h *harness) Resize(index string, bytes int64) {
	for _, r := range h.Of(index, shard) {
		r.Bytes, r.Copied = bytes, bytes
	}
}

func (h *harness) Replicate(index, node string) {
	before := len(h.Replicas)
	h.Replicas = slices.DeleteFunc(h.Replicas, func(r *fakesolr.Replica) bool { return r.Collection == index && r.Node == node })
	if len(h.Replicas) == before {
		added := h.Cluster.Add(index, shard, h.Of(index, shard)[0].Bytes, node)[0]
		added.Leader, added.State, added.Copied = false, "recovering", 0
	}
}
