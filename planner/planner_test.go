package planner

import (
	"bytes"
	"errors"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func quickOptions() model.Options {
	options := model.DefaultOptions()
	options.Effort = 0.05
	return options
}

func solved(t *testing.T, p *model.Problem) *result.Metrics {
	t.Helper()
	outcome, err := Request{Problem: p, Algorithm: SRA, Options: quickOptions()}.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return &outcome.Metrics
}

// The target is 60% of 200. B's 50 goes to the larger X and B goes back; A then sheds a 10.
func TestMetricsOfAGivenPlan(t *testing.T) {
	p := testcluster.Parse("A{60,10} B{50} X[borrowed cap=200]{}")
	plan := model.Plan{
		Waves:    [][]model.Move{{{Shard: 2, From: 1, To: 2}}, {{Shard: 1, From: 0, To: 2}}},
		Returned: []model.MachineID{1},
	}
	request := Request{Problem: p, Options: quickOptions()}
	request.Options.Waves = 2
	outcome, err := request.Verify(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	outcome.certify(bound.Certificate{Imbalance: 6})
	m := outcome.Metrics
	if m.ImbalanceBefore != 20 || m.ImbalanceAfter != 30 || math.Abs(*m.Gap-0.8) > 1e-12 || m.Moves != 2 || m.Waves != 2 || m.Machines != 2 {
		t.Errorf("got %+v", m)
	}
	want := result.ResourceMetrics{
		Name: "disk", MeanBefore: 60, MeanAfter: 45, PeakBefore: 70, PeakDuring: 70, PeakAfter: 60,
		Demand: 120, Moved: 60, CapacityBorrowed: 200, CapacityReturned: 100, PeakBound: m.Resources[0].PeakBound,
	}
	if m.Resources[0] != want {
		t.Errorf("got %+v, want %+v", m.Resources[0], want)
	}
	if !slices.Equal(m.BorrowedMachines, []string{"X"}) || !slices.Equal(m.ReturnedMachines, []string{"B"}) {
		t.Errorf("borrowed %q and returned %q", m.BorrowedMachines, m.ReturnedMachines)
	}
	if last := m.Curve[len(m.Curve)-1]; last.Moves != 2 || last.Moved["disk"] != 60 || last.Imbalance != 30 {
		t.Errorf("the curve ends at %+v", last)
	}
}

func TestOnlyThePeakIsBoundedWhileViolationsRemain(t *testing.T) {
	m := solved(t, testcluster.Parse("A{70,70} B{70}"))
	if len(m.Violations) != 1 || m.LowerBound != nil || m.Gap != nil || m.CostBound != nil {
		t.Errorf("violations %v, bound %v, gap %v", m.Violations, m.LowerBound, m.Gap)
	}
	if got := m.Resources[0].PeakBound; got == nil || math.Abs(*got-140) > 1e-5 {
		t.Errorf("two shards share a machine, but the peak's bound is %v", got)
	}
	m = solved(t, testcluster.Parse("A{70} B{70} D[drain]{70}"))
	if m.Resources[0].PeakBound != nil {
		t.Errorf("the drain is left unfinished, but the peak's bound is %v", *m.Resources[0].PeakBound)
	}
}

// A time limit of 0 would mean none, and this effort would then take days.
func TestSpentTimeLimitStillLimits(t *testing.T) {
	request := Request{Problem: generated(t, 1), Algorithm: SRA, Options: model.DefaultOptions(), Started: time.Now().Add(-2 * time.Hour)}
	request.Options.TimeLimit, request.Options.Effort, request.Bare = time.Hour, 1e9, true
	outcome, err := request.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if m := outcome.Metrics; m.Stopped != model.StopTimeLimit || m.Options.TimeLimit != time.Hour {
		t.Errorf("stopped is %q, with a recorded limit of %v", m.Stopped, m.Options.TimeLimit)
	}
}

func TestBadRequestIsTheUsersToCorrect(t *testing.T) {
	p := testcluster.Parse("A{10}")
	for _, request := range []Request{{Problem: p, Algorithm: "best", Options: quickOptions()}, {Problem: p, Algorithm: NLS}} {
		_, err := request.Solve(t.Context())
		if _, is := errors.AsType[*RequestError](err); !is {
			t.Errorf("%+v: got %v", request, err)
		}
	}
}

func TestPrometheusText(t *testing.T) {
	p := testcluster.Parse("A{20,20} B{}")
	p.Resources[0].Name = "d\"i\\s\nk é"
	var text bytes.Buffer
	if err := solved(t, p).WritePrometheus(&text); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		`sra_imbalance_points{stage="before"} 40`,
		`sra_moves 1`,
		`sra_peak_utilization_ratio{resource="d\"i\\s\nk é",stage="after"} 0.2`,
	} {
		if !strings.Contains(text.String(), "\n"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, &text)
		}
	}
	t.Run("promtool", func(t *testing.T) {
		if _, err := exec.LookPath("promtool"); err != nil {
			t.Skip(err)
		}
		check := exec.Command("promtool", "check", "metrics")
		check.Stdin = &text
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	})
}
