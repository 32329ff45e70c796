package live

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
)

const blobBytes = 20_000

// The indexes differ in size as a real cluster's do: a few large, many small. Each has one replica.
var indexes = []struct{ shards, documents int }{
	{1, 500}, {1, 10}, {1, 350}, {1, 20}, {2, 400}, {1, 250}, {3, 30}, {1, 150},
	{1, 5}, {2, 120}, {1, 200}, {1, 40}, {2, 60}, {1, 90}, {2, 10},
}

func indexName(i int) string { return fmt.Sprintf("data-%c", 'a'+i) }

// blob does not compress, so an index's size follows from its number of documents.
func blob(index, document int) string {
	content := make([]byte, blobBytes)
	_, _ = rand.NewChaCha8([32]byte{byte(index), byte(document), byte(document >> 8)}).Read(content)
	return base64.StdEncoding.EncodeToString(content)
}

// create makes an index whose size is reported without delay. Its own setting turns the balancer
// on, so the cluster's switch alone cannot pause that.
func (c *cluster) create(name string, shards int) {
	c.must("PUT /"+name+"?wait_for_active_shards=all", fmt.Sprintf(`{"mappings":{"properties":{"blob":{"type":"binary"}}},
		"settings":{"number_of_shards":%d,"store.stats_refresh_interval":"0s","routing.rebalance.enable":"all"}}`, shards), nil)
}

// load replaces the cluster's data, and lets its balancer settle. As in real life, the indexes are
// placed while they are empty.
func (c *cluster) load() {
	c.clear()
	if c.weighsBytes() {
		c.await("the manager to forget the sizes, by which it would place these indexes", func() bool { return !c.managerKnowsSizes() })
	}
	for i, index := range indexes {
		c.create(indexName(i), index.shards)
	}
	c.create("inbox", 1)
	for i, index := range indexes {
		var bulk strings.Builder
		for d := range index.documents {
			fmt.Fprintf(&bulk, "{\"index\":{\"_id\":\"%d\"}}\n{\"blob\":%q}\n", d, blob(i, d))
		}
		c.must("POST /"+indexName(i)+"/_bulk?refresh=true", bulk.String(), nil)
	}
	c.must("POST /_flush", "", nil)
	c.settle()
	c.await("the nodes, which cache their free space for a second, to see the flush", c.onlyShardsUseDisk)
}

func (c *cluster) onlyShardsUseDisk() bool {
	var nodes []struct {
		Used   int `json:"disk.used,string"`
		Shards int `json:"disk.indices,string"`
	}
	c.must("GET /_cat/allocation?format=json&bytes=mb", "", &nodes)
	for _, node := range nodes {
		if node.Used > node.Shards+2 {
			c.must("POST /_flush", "", nil)
			return false
		}
	}
	return true
}

// copiesOf reads an index from each of its nodes in turn, and counts the copies of each document.
func (c *cluster) copiesOf(index string, content func(id string) string) map[string]int {
	c.Helper()
	c.must("POST /"+index+"/_refresh", "", nil)
	copies := map[string]int{}
	for _, r := range c.rows() {
		if r.Index != index {
			continue
		}
		var reply struct {
			Hits struct {
				Hits []struct {
					ID     string                `json:"_id"`
					Source struct{ Blob string } `json:"_source"`
				}
			}
		}
		c.must("GET /"+index+"/_search?size=10000&preference=_shards:"+r.Shard+"%7C_only_nodes:"+r.Node, "", &reply)
		for _, hit := range reply.Hits.Hits {
			copies[hit.ID]++
			if hit.Source.Blob != content(hit.ID) {
				c.Fatalf("document %s of %s has changed on %s", hit.ID, index, r.Node)
			}
		}
	}
	return copies
}

// checkDocuments wants every document of the data, and each of these writes, on two nodes.
func (c *cluster) checkDocuments(writes []string) {
	c.Helper()
	for i, index := range indexes {
		copies := c.copiesOf(indexName(i), func(id string) string {
			d, _ := strconv.Atoi(id)
			return blob(i, d)
		})
		for d := range index.documents {
			if n := copies[strconv.Itoa(d)]; n != 2 {
				c.Fatalf("document %d of %s has %d copies", d, indexName(i), n)
			}
		}
	}
	copies := c.copiesOf("inbox", func(string) string { return letter })
	for _, id := range writes {
		if copies[id] != 2 {
			c.Fatalf("the acknowledged write %s has %d copies", id, copies[id])
		}
	}
}

// checkDisks wants as many shards' folders on the cluster's nodes as it lists copies.
func (c *cluster) checkDisks() {
	c.Helper()
	var nodes []struct{ Name string }
	c.must("GET /_cat/nodes?format=json&h=name", "", &nodes)
	c.await("the nodes to delete the copies that have left", func() bool {
		folders := 0
		for _, node := range nodes {
			for _, layout := range []string{"data/indices", "data/nodes/0/indices"} {
				found, err := filepath.Glob(filepath.Join(c.dir, "nodes", node.Name, layout, "*", "[0-9]"))
				c.check(err)
				folders += len(found)
			}
		}
		return folders == len(c.rows())
	})
}
