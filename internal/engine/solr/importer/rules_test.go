package importer

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/testkit/fakesolr"
	"github.com/sra/sra/model"
)

func requirements(p *model.Problem) []string {
	return shards(p, func(shard model.Shard) string { return strings.Join(p.Requirements[shard.Requires], " ") })
}

func TestNodeTypes(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.flag("node_type", "hot", "warm", "hot", "warm")
		pools := func(p *model.Problem) []string {
			return shards(p, func(shard model.Shard) string { return p.Pools[shard.Pool] })
		}
		s.want("pools without a plugin", pools(s.read(importing.Options{})), []string{"hot", "warm"})
		s.Plugin = affinity("collectionNodeType", map[string]string{"x": "hot"})
		p := s.read(importing.Options{Keep: []string{"node_type=w*"}})
		s.want("pools with one", pools(p), []string{"hot", "hot"})
		s.want("requirements, which would only repeat the pool", requirements(p), []string{"", ""})
		s.want("labels", [][]string{p.Machines[2].Labels, p.Machines[3].Labels}, [][]string{nil, nil})
		s.want("what is kept", []bool{p.Machines[2].Unreturnable, p.Machines[3].Unreturnable}, []bool{false, true})
	})
}

func TestReplicaTypes(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.flag("availability_zone", "z1", "z2", "z1", "z2")
		pull := s.Add("x", "s1", 100, c)[0]
		s.x[0].Type, s.x[1].Type, pull.Type, pull.Leader = "TLOG", "TLOG", "PULL", false
		s.want("zones", requirements(s.read(importing.Options{})), []string{"availability_zone=z1", "availability_zone=z2", ""})
		s.flag("replica_type", "tlog", "tlog,pull")
		s.Plugin = affinity("", nil)
		s.Node(c).Flags = append(s.Node(c).Flags, "-Dreplica_type=tlog")
		p := s.read(importing.Options{})
		s.want("the pool of a PULL replica on a node for TLOG only", p.Pools[p.Shards[2].Pool], "tlog,pull")
	})
}

// 5 GiB must stay free. That is stricter than the planner's margin of a tenth only on the small disk.
func TestThePluginsFreeDisk(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.Nodes, s.Plugin = s.Nodes[:2], affinity("minimalFreeDiskGB", nil)
		s.Node(a).Disk, s.Node(b).Disk = 20<<30, 100<<30
		s.want("fill limits", s.read(importing.Options{}).FillLimit.Values, []int64{15 << 30, model.NoLimit})
	})
}

func TestNodesOnOneHost(t *testing.T) {
	eachRelease(t, func(s *scene) {
		const second = "a:2_solr"
		s.Nodes = []*fakesolr.Node{s.Node(a), {Name: second, Disk: 1000}, s.Node(b)}
		s.Add("y", "s1", 100, second)
		p := s.read(importing.Options{})
		s.want("hosts", []string{p.Machines[0].Host, p.Machines[1].Host, p.Machines[2].Host}, []string{"a", "a", "b"})
		s.want("two disks that are equally full", p.Capacity.Values, []int64{1000, 1000, 1000})
		s.Node(a).Other, s.Node(second).Other = 140, 140 // each other's replica, and 40 more
		p = s.read(importing.Options{})
		s.want("one disk", [][]int64{p.Capacity.Values, p.Reserved.Values}, [][]int64{{500, 500, 1000}, {20, 20, 0}})
	})
}

// A request takes 2 ms, and a demand is in microseconds a second.
func TestLoadLeavesWaitingOut(t *testing.T) {
	eachRelease(t, func(s *scene) {
		y, z := s.Add("y", "s1", 10, c, d), s.Add("y", "s2", 10, a, b)
		y[0].Type, y[1].Type, z[1].Inner, s.x[0].Searches = "TLOG", "PULL", 1000, 500
		s.between = func() {
			s.x[0].Searches, s.x[1].Searches, s.x[0].Updates, s.x[1].Updates = 510, 20, 90, 30
			y[0].Searches, y[0].Inner, y[0].Updates, y[1].Updates = 400, 5, 7, 50
			z[0].Inner, z[1].Inner = 3, 1 // it has restarted
		}
		p := s.read(importing.Options{})
		s.want("disk, search and indexing", p.Demand.Values, []int64{
			100, 20_000, 60_000, 100, 40_000, 60_000,
			10, 10_000, 14_000, 10, 0, 0,
			10, 6000, 0, 10, 6000, 0,
		})
		s.want("two processors", p.Capacity.Row(0), []int64{1000, 2_000_000, 2_000_000})
	})
}

func TestOnlyNRTLeadersMayChange(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.Add("y", "s1", 10, a, b)[1].Type = "TLOG"
		s.Add("z", "s1", 10, a, b)[0].Properties[solr.PreferredLeader] = "true"
		p := s.read(importing.Options{Promotions: true})
		s.want("primaries", shards(p, primary), []bool{true, false, false, false, false, false})
		s.want("promotions", !s.Origin.NoPromotions && p.Indexes[1].BalancePrimaries, true)
	})
}

// The Solr operator gives its pods no availability_zone.
func TestZonesCanBeGiven(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.read(importing.Options{})
		s.want("the assumption", strings.HasPrefix(s.Origin.Assumptions[0], "Zones were not checked"), true)
		p := s.read(importing.Options{Zones: []string{"east=a:*,c:1", "west=b:*,d:*"}})
		s.want("zones", []string{p.Zones[p.Machines[2].Zone], p.Zones[p.Machines[3].Zone]}, []string{"east", "west"})
		s.want("what is still assumed", len(s.Origin.Assumptions) == 1 && strings.Contains(s.Origin.Assumptions[0], "solr.xml"), true)
		for given, message := range map[string]string{"east": "give ZONE=NODES", "east=x*": "picks no node", "west=a*": "in both"} {
			if err := s.try(importing.Options{Zones: []string{"east=a*", given}}); err == nil || !strings.Contains(err.Error(), message) {
				s.Errorf("%s: got %v, want %q", given, err, message)
			}
		}
	})
}

func TestRolesWithoutTheV2API(t *testing.T) {
	eachRelease(t, func(s *scene) {
		s.Before = func(r *http.Request) int {
			if strings.HasPrefix(r.URL.Path, "/api/") {
				return http.StatusNotFound
			}
			return 0
		}
		s.flag("solr.node.roles", "data:on,overseer:allowed", "data:on", "data:off,overseer:preferred", "coordinator:on")
		s.want("the machines", len(s.read(importing.Options{}).Machines), 2)
	})
}
