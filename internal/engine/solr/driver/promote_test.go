package driver

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/testkit/drivertest"
	"github.com/sra/sra/model"
)

// promoting has the plan to make B the leader of pair, and to move the leader of led from A to D.
func promoting(t *testing.T) (*drivertest.Scene, *harness) {
	s := drivertest.Standard(t, engine("9.10.1"))
	h := s.Cluster.(*harness)
	h.promotions = true
	s.Add("led", 10, "A", "C")
	snapshot, err := s.Import(nil)
	s.Check(err)
	find := func(index, node string) model.ShardID {
		id := index + "/shard1/" + h.on(index, node).Name
		return model.ShardID(slices.IndexFunc(snapshot.Problem.Shards, func(shard model.Shard) bool { return shard.ID == id }))
	}
	s.Write(snapshot, &model.Plan{
		Waves:      [][]model.Move{{{Shard: find("led", "A"), From: 0, To: 3}}},
		Promotions: []model.Promotion{{From: find("pair", "A"), To: find("pair", "B")}},
	})
	return s, h
}

// When its leader is deleted, led elects C, which is not what the plan counted on.
func TestLeadersEndAsPlanned(t *testing.T) {
	s, h := promoting(t)
	if outcome := s.MustApply(); outcome.Promotions != 2 || !h.on("pair", "B").Leader || !h.on("led", "D").Leader {
		t.Errorf("got %+v", outcome)
	}
	if h.on("pair", "B").Properties[solr.PreferredLeader] != "" || !s.Status().Finished() {
		t.Errorf("pair has %v, and the status is %+v", h.on("pair", "B").Properties, s.Status())
	}
}

func TestNoLeaderIsChangedUnasked(t *testing.T) {
	s := drivertest.Standard(t, engine("9.10.1"))
	s.Plan("", "pair A>D")
	s.MustApply()
	if s.Cluster.(*harness).Elections > 0 {
		t.Error("a leader was changed")
	}
}

func TestAnUnsafePromotionIsRefused(t *testing.T) {
	for reason, change := range map[string]func(*harness){
		"acknowledged writes could be lost": func(h *harness) { h.on("pair", "A").Type = "TLOG" },
		"would be overruled":                func(h *harness) { h.on("pair", "A").Properties[solr.PreferredLeader] = "true" },
		"or elected too": func(h *harness) {
			h.Cluster.Add("pair", "shard2", 10, "A", "B")[1].Properties[solr.PreferredLeader] = "true"
		},
	} {
		s, h := promoting(t)
		change(h)
		_ = s.MustFail(reason)
		if !h.on("pair", "A").Leader {
			t.Errorf("%s: the leader was changed", reason)
		}
	}
}

func TestAnElectionThatDidNotStartIsAskedForAgain(t *testing.T) {
	s, h := promoting(t)
	h.options.Election = 6 * time.Second
	asked := 0
	h.Before = func(r *http.Request) int {
		if r.URL.Query().Get("action") == "REBALANCELEADERS" {
			asked++
			if asked == 1 {
				return http.StatusOK
			}
		}
		return 0
	}
	if outcome := s.MustApply(); outcome.Promotions != 2 || asked != 3 {
		t.Errorf("got %+v after %d requests", outcome, asked)
	}
}
