package importer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/testkit/fakesolr"
	"github.com/sra/sra/model"
)

const a, b, c, d = "a:1_solr", "b:1_solr", "c:1_solr", "d:1_solr"

// scene has disks of 1,000 bytes, and "x" of 100 on a and b. The replicas are core_node1 and core_node2.
type scene struct {
	*fakesolr.Cluster
	*testing.T
	*importing.Imported
	x []*fakesolr.Replica
	// between, unless it is nil, runs between two samples, which then count as a second apart.
	between func()
}

func eachRelease(t *testing.T, test func(*scene)) {
	for _, version := range []string{"9.10.1", "10.0.0"} {
		t.Run(version, func(t *testing.T) {
			s := &scene{Cluster: fakesolr.New(version, 1000, a, b, c, d), T: t}
			s.x = s.Add("x", "s1", 100, a, b)
			test(s)
		})
	}
}

func (s *scene) try(options importing.Options) error {
	server := httptest.NewServer(s.Cluster)
	defer server.Close()
	client, err := solr.NewClient(rest.Config{URLs: []string{server.URL + "/solr/"}, Timeout: time.Minute}, func(string) string { return "" })
	if err != nil {
		return err
	}
	var sample time.Duration
	if reads := 0; s.between != nil {
		sample, s.Before = 1, func(r *http.Request) int {
			if r.URL.Query().Get("action") == "CLUSTERSTATUS" {
				reads++
				if reads == 2 {
					s.between()
				}
			}
			return 0
		}
	}
	cluster, err := client.Read(s.Context(), sample)
	if err != nil {
		return err
	}
	for node, earlier := range cluster.Earlier {
		earlier.Time = cluster.Stats[node].Time.Add(-time.Second)
	}
	s.Imported, err = Import(cluster, options)
	if err != nil {
		return err
	}
	return s.Problem.Validate()
}

func (s *scene) read(options importing.Options) *model.Problem {
	s.Helper()
	if err := s.try(options); err != nil {
		s.Fatal(err)
	}
	return s.Problem
}

func (s *scene) flag(property string, values ...string) {
	for i, value := range values {
		s.Nodes[i].Flags = append(s.Nodes[i].Flags, "-D"+property+"="+value)
	}
}

func (s *scene) want(what string, got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("%s: got %v, want %v; the notes are %q", what, got, want, s.Notes)
	}
}

// shards lists a property of each.
func shards[T any](p *model.Problem, property func(model.Shard) T) (all []T) {
	for _, shard := range p.Shards {
		all = append(all, property(shard))
	}
	return all
}

func pinned(shard model.Shard) bool  { return shard.Pinned }
func primary(shard model.Shard) bool { return shard.Primary }

func TestAPlainCluster(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.flag("availability_zone", "z1", "z2", "z1", "z2")
		s.Nodes[0].Flags = append(s.Nodes[0].Flags, "-DzkRun")
		s.x[0].Log, s.Node(a).Other, s.x[1].Bytes, s.x[1].Copied = 70, 30, 90, 90
		s.x[0].Merged, s.x[1].Merged = 100, 410 // too much for a merge
		s.Nodes = append(s.Nodes, &fakesolr.Node{Name: "coordinator:1_solr", Disk: 1000, NoData: true})
		p := s.read(importing.Options{Exchangeable: []string{"d:1"}, Drain: []string{"c:*"}})
		s.want("sizes", p.Demand.Values, []int64{100, 500})
		s.want("the unit", p.Resources[importing.Disk].Unit, model.Bytes)
		s.want("what is reserved, which is no log and no old segment", p.Reserved.Values, []int64{30, 0, 0, 0})
		s.want("leaders", shards(p, primary), []bool{true, false})
		s.want("promotions", s.Origin.NoPromotions, true)
		s.want("machines", p.Machines, []model.Machine{{ID: a, Unreturnable: true}, {ID: b, Zone: 1}, {ID: c, State: model.Drain}, {ID: d, Zone: 1, Borrowed: true}})
	})
}

func TestWhatCannotBeImported(t *testing.T) {
	for reason, change := range map[string]func(*scene){
		"lack the size of these active replicas: x/s1/core_node2": func(s *scene) { s.x[1].Unsized = true },
		`node "c:1_solr" is listed as live, but did not`:          func(s *scene) { s.Node(c).Killed = true },
		"finish the upgrade first":                                func(s *scene) { s.Node(c).Version = "9.7.0" },
		"needs 9 or later":                                        func(s *scene) { s.Version = "8.11.4" },
		"picks no node; the live data nodes are: a:1_solr, b":     func(s *scene) { s.Node(d).Gone = true },
		"the borrowed node \"d:1_solr\" can take no shard":        func(s *scene) { s.Add("y", "s1", 1, d); s.Node(d).NoData = true },
	} {
		eachRelease(t, func(s *scene) {
			change(s)
			if err := s.try(importing.Options{Exchangeable: []string{d}}); !strings.Contains(fmt.Sprint(err), reason) {
				s.Errorf("got %v, want %q", err, reason)
			}
		})
	}
}

func TestUnsettledShardsArePinned(t *testing.T) {
	for note, change := range map[string]func(*scene){
		"down, so their replicas have no machine: b": func(s *scene) { s.Node(b).Gone, s.Node(b).Killed = true, true },
		"not all of their shard's are active":        func(s *scene) { s.x[1].State, s.x[1].Copied, s.Stalled["x"] = "recovering", 0, true },
		"left from a split":                          func(s *scene) { s.Inactive["x/s1"] = true },
		"ties their collection":                      func(s *scene) { s.Plugin = affinity("withCollection", map[string]string{"other": "x"}) },
		"--abort": func(s *scene) {
			successor := s.Add("x", "s1", 100, c)[0]
			successor.Leader, successor.Properties[solr.MarkProperty] = false, "core_node2.token"
		},
	} {
		eachRelease(t, func(s *scene) {
			change(s)
			s.Add("y", "s1", 5, d)
			p := s.read(importing.Options{})
			s.want(note, shards(p, pinned), []bool{true, true, false})
			s.want(note, p.Demand.Values, []int64{100, 100, 5})
			s.want(note, strings.Contains(fmt.Sprint(s.Notes), note), true)
		})
	}
}

func affinity(key string, value any) map[string]any {
	config := map[string]any{"minimalFreeDiskGB": 0, key: value}
	return map[string]any{"class": "org.apache.solr.cluster.placement.plugins.AffinityPlacementFactory", "config": config}
}
