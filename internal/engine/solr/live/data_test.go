package live

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	blobBytes = 20_000 // that do not compress, so a collection's size follows from its documents
	twoNRT    = "nrtReplicas=2"
)

// The collections differ in size as a real cluster's do: a few large, many small.
var collections = []struct {
	name      string
	shards    int
	replicas  string
	documents int
}{
	{"a", 1, twoNRT, 450}, {"b", 1, twoNRT, 15}, {"c", 1, "nrtReplicas=0&tlogReplicas=2", 300}, {"d", 1, twoNRT, 40},
	{"e", 1, "nrtReplicas=0&tlogReplicas=1&pullReplicas=1", 170}, {"f", 1, twoNRT, 70}, {"g", 2, twoNRT, 120},
}

// clear deletes the collections and the placement plugin.
func (c *cluster) clear() {
	var old struct{ Collections []string }
	c.admin("LIST", &old)
	for _, name := range old.Collections {
		c.admin("DELETE&name="+name, nil)
	}
	_ = call(c.url+"/api/cluster/plugin", `{"remove":".placement-plugin"}`, nil) // a new cluster has none
}

// load replaces the data. Solr's best placement plugin places the collections, and then balances them.
func (c *cluster) load() {
	c.clear()
	const plugin = `{"add":{"name":".placement-plugin","class":"org.apache.solr.cluster.placement.plugins.AffinityPlacementFactory",
		"config":{"minimalFreeDiskGB":0}}}`
	c.check(call(c.url+"/api/cluster/plugin", plugin, nil))
	random := rand.NewChaCha8([32]byte{})
	for _, collection := range collections {
		c.admin(fmt.Sprintf("CREATE&collection.configName=sra&name=%s&numShards=%d&%s", collection.name, collection.shards, collection.replicas), nil)
		var documents []map[string]any
		for d := range collection.documents {
			id, blob := fmt.Sprint("first-", d), make([]byte, blobBytes)
			_, _ = random.Read(blob)
			documents, c.written[collection.name] = append(documents, map[string]any{"id": id, "blob": blob}), append(c.written[collection.name], id)
		}
		for batch := range slices.Chunk(documents, 50) {
			body, err := json.Marshal(batch)
			c.check(err)
			c.await(func() error { return call(c.url+"/solr/"+collection.name+"/update", string(body), nil) }) // a busy machine times out
		}
	}
	c.checkCopies()
	c.check(call(c.url+"/api/cluster/replicas/balance", `{"waitForFinalState":true}`, nil))
}

type searchReply struct {
	Response struct {
		NumFound int
		Docs     []struct{ ID string }
	}
}

// underTraffic does work while every collection is searched and written to, with no retries. A
// request may fail when a leader goes, but no search may miss a document.
func (c *cluster) underTraffic(work func()) {
	c.Helper()
	ctx, stop := context.WithCancel(c.Context())
	var clients sync.WaitGroup
	repeat := func(kind string, request func(collection string, documents int) error) {
		clients.Go(func() {
			sent, failed := 0, 0
			for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
				collection := collections[sent%len(collections)]
				sent++
				if request(collection.name, collection.documents) != nil {
					failed++
				}
			}
			c.Logf("%d of %d %s failed", failed, sent, kind)
			if failed*5 >= sent {
				c.Error("that is too many")
			}
		})
	}
	repeat("writes", func(collection string, _ int) error {
		id := fmt.Sprint(time.Now().UnixNano())
		err := call(c.url+"/solr/"+collection+"/update", `[{"id":"`+id+`"}]`, nil)
		if err == nil {
			c.written[collection] = append(c.written[collection], id)
		}
		return err
	})
	repeat("searches", func(collection string, documents int) error {
		var reply searchReply
		err := call(c.url+"/solr/"+collection+"/select?q=id:first-*&rows=0", "", &reply)
		if err == nil && reply.Response.NumFound != documents {
			c.Errorf("a search of %s found %d of %d documents", collection, reply.Response.NumFound, documents)
		}
		return err
	})
	defer clients.Wait()
	defer stop()
	work()
}

// checkCopies holds each shard to the replicas that it was created with, each disk to those
// replicas' folders, and each replica to every acknowledged document.
func (c *cluster) checkCopies() {
	c.Helper()
	documents := 0
	for _, collection := range collections {
		c.await(func() error { return call(c.url+"/solr/"+collection.name+"/update?commit=true", "[]", nil) })
		documents += len(c.written[collection.name])
	}
	c.await(func() error {
		var folders []string
		types, found := map[string][]string{}, map[string]map[string]int{}
		for _, r := range c.replicas() {
			var reply searchReply
			if r.State != "active" {
				return fmt.Errorf("%s is %s", r.Core, r.State)
			}
			if err := call(r.Base+"/"+r.Core+"/select?q=*:*&fl=id&rows=100000&distrib=false", "", &reply); err != nil {
				return err
			}
			types[r.Collection] = append(types[r.Collection], r.Type)
			if found[r.Collection] == nil {
				found[r.Collection] = map[string]int{}
			}
			for _, document := range reply.Response.Docs {
				found[r.Collection][document.ID]++
			}
			folders = append(folders, c.folder(r.Node, r.Core))
		}
		for _, collection := range collections {
			want := map[string][]string{"c": {"TLOG", "TLOG"}, "e": {"PULL", "TLOG"}}[collection.name]
			if want == nil {
				want = slices.Repeat([]string{"NRT"}, 2*collection.shards)
			}
			if got := slices.Sorted(slices.Values(types[collection.name])); !slices.Equal(got, want) {
				return fmt.Errorf("%s has the replicas %v, want %v", collection.name, got, want)
			}
			for _, id := range c.written[collection.name] {
				if copies := found[collection.name][id]; copies != 2 {
					return fmt.Errorf("%d replicas of %s have document %s", copies, collection.name, id)
				}
			}
		}
		return c.onlyFolders(folders)
	})
	c.Logf("all %d acknowledged documents are on both their replicas, and nothing is left over", documents)
}

// onlyFolders also finds a second index in a core's folder.
func (c *cluster) onlyFolders(cores []string) error {
	want, got := map[string]int{}, map[string]int{}
	for _, core := range cores {
		want[core] = 1
	}
	indexes, _ := filepath.Glob(filepath.Join(c.dir, "?", "data", "*", "data", "index*"))
	for _, index := range indexes {
		if filepath.Ext(index) != ".properties" {
			got[filepath.Dir(filepath.Dir(index))]++
		}
	}
	if !maps.Equal(got, want) {
		return fmt.Errorf("the disks hold the indexes %v, want %v", got, want)
	}
	return nil
}
