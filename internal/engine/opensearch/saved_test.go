package opensearch

import (
	"archive/zip"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// bundle has the shape of a diagnostics bundle, whose nodes' statistics have no shards.
func bundle(dir string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"version.json":                   `{"cluster_uuid":"u","cluster_name":"c","version":{"number":"9.1.0"}}`,
		"nodes.json":                     `{"nodes":{"n":{"name":"a","roles":["data","master"],"settings":{"node":{"name":"a"}}}}}`,
		"settings.json":                  `{"logs":{"settings":{}}}`, // the indexes', under the name that sra gives the cluster's
		"cluster_settings_defaults.json": `{"defaults":{"cluster.name":"c"}}`,
		"cluster_state.json": `{"cluster_uuid":"u","master_node":"n","metadata":{"indices":{"logs":{"state":"open"}}},
			"routing_table":{"indices":{"logs":{"shards":{"0":[{"state":"STARTED","primary":true,"node":"n"}]}}}}}`,
		"nodes_stats.json":   `{"nodes":{"n":{"fs":{"total":{"total_in_bytes":1000,"available_in_bytes":700}}}}}`,
		"indices_stats.json": `{"indices":{"logs":{"shards":{"0":[{"routing":{"node":"n"},"store":{"size":"227b","size_in_bytes":227}}]}}}}`,
	} {
		files[dir+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func store(t *testing.T, files fstest.MapFS, zipped bool) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bundle")
	var err error
	if zipped {
		file, _ := os.Create(path)
		archive := zip.NewWriter(file)
		err = errors.Join(archive.AddFS(files), archive.Close(), file.Close())
	} else {
		err = os.CopyFS(path, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func parseSaved(path string) (*Cluster, error) {
	replies, err := LoadReplies(path)
	if err != nil {
		return nil, err
	}
	return replies.Parse()
}

func TestDiagnosticsBundleIsReadAsItComes(t *testing.T) {
	for _, dir := range []string{"", "api-diagnostics-20260101/"} {
		for _, zipped := range []bool{false, true} {
			c, err := parseSaved(store(t, bundle(dir), zipped))
			if err != nil {
				t.Fatal(err)
			}
			if shard := (Shard{Index: "logs"}); c.Routing.Shards[shard][0].Store.Size() != 227 || !c.ManagerRead {
				t.Errorf("in %q, zipped %v: got %+v", dir, zipped, c)
			}
		}
	}
}

func TestIncompleteBundleIsRefused(t *testing.T) {
	for missing, want := range map[string]string{
		"indices_stats.json": "nodes_stats.json has the size of no shard", "cluster_state.json": "lacks cluster_state.json", "nodes.json": "lacks nodes.json",
	} {
		files := bundle("")
		delete(files, missing)
		if _, err := parseSaved(store(t, files, true)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("without %s: got %v", missing, err)
		}
	}
	two := bundle("monday/")
	maps.Copy(two, bundle("tuesday/"))
	if _, err := parseSaved(store(t, two, true)); err == nil || !strings.Contains(err.Error(), "several") {
		t.Errorf("of two bundles: got %v", err)
	}
}
