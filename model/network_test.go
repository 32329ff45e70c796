package model_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestRates(t *testing.T) {
	p := testcluster.Parse("A[bandwidth=4]{0.5} B[bandwidth=2]{} C{}") // amounts are tenths
	p.Resources[0].Unit = "GiB"
	for rate, want := range map[model.Rate]float64{{}: 20, {PerSecond: 3}: 30, {PerSecond: 512 << 20, Bytes: true}: 5} {
		if n := model.NewNetwork(p, &model.Timing{Bandwidth: rate}); n.Rate(0) != 40 || n.Rate(2) != want {
			t.Errorf("with %+v, A has %v and C %v; want 40 and %v", rate, n.Rate(0), n.Rate(2), want)
		}
	}
}

func TestCopiesAreReadFromThePrimary(t *testing.T) {
	p := testcluster.Parse("A{1 group=g primary} B{1 group=g, 1 group=h} C{} -{1 group=g, 1 group=h primary}")
	n := model.NewNetwork(p, &model.Timing{})
	for s, want := range []model.MachineID{0, 0, 1, 0, model.Unassigned} {
		if got := n.Sender(model.Move{Shard: model.ShardID(s), From: p.Shards[s].Home, To: 2}, p.Homes()); got != want {
			t.Errorf("%s is sent by %d, want %d", p.Shards[s].ID, got, want)
		}
	}
}

func TestBadTimings(t *testing.T) {
	p := testcluster.Parse("A{1/1}")
	vague := testcluster.Parse("A{1/1}")
	vague.Resources[0].Name, vague.Resources[1].Transient = "heap", true
	for want, err := range map[string]error{
		"a window needs":     (&model.Timing{Window: time.Hour}).Validate(p),
		"is in bytes":        (&model.Timing{Bandwidth: model.Rate{PerSecond: 1, Bytes: true}}).Validate(p),
		`the resource "net"`: (&model.Timing{Copied: "net"}).Validate(p),
		"with --copied":      (&model.Timing{Bandwidth: model.Rate{PerSecond: 1}}).Validate(vague),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := new(model.Timing).Validate(vague); err != nil {
		t.Errorf("without a bandwidth, nothing needs a copy's size: %v", err)
	}
}
