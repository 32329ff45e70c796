package relocate

import (
	"math"
	"testing"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func begin(t *testing.T, p *model.Problem) *search.Search {
	t.Helper()
	s, err := search.New(t.Context(), p, model.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// eachStep draws that many trades of one kind in every block, and has visit end the edit of each that is found.
func eachStep(s *search.Search, settings *Settings, steps int, find func(*worker) bool, visit func(w *worker, safe bool)) {
	o := New(s)
	s.Workers.Round(mostBlock, func(block *search.Block) {
		w := o.workers[block.Worker]
		w.open(block, settings)
		for range steps {
			w.limit = -1e-3
			if find(w) {
				w.route()
				visit(w, block.Edit.Evaluate())
			}
		}
		w.close()
	})
}

func addMove(w *worker) bool  { return w.bestOf(w.addMove) }
func takeBack(w *worker) bool { return w.bestOf(w.takeBack) }
func passOn(w *worker) bool   { return w.bestOf(w.passOn) }
func anyTrade(w *worker) bool { return w.bestOf(w.drawTrade) }

func keep(w *worker, safe bool) {
	if w.block.Edit.End(safe) {
		w.follow()
	}
}

func TestEachKindOfStep(t *testing.T) {
	for _, c := range []struct {
		why, cluster, from, want string
		kind                     func(*worker) bool
		waves                    int
	}{{
		why:  "of the shards that may leave, only the 20 levels the two",
		kind: addMove, cluster: "A{37 pinned,20,3} B{20 pinned}", want: "A2>B",
	}, {
		why:  "the counts must stay, so the smallest shard comes back for one that is 20 larger",
		kind: addMove, cluster: "A[max=2]{39 pinned,21} B[max=2]{19 pinned,1}", want: "A2>B B2>A",
	}, {
		why:  "A has no room for the 10 until the 35 has left",
		kind: addMove, cluster: "A{53 pinned,35} B[max=2]{28 pinned,10}", waves: 2, want: "A2>B; B2>A",
	}, {
		why:  "both shards bring the CPU that B lacks, and the second copies a tenth as much",
		kind: takeBack, cluster: "A{45/20 pinned,10/20,1/20} B{54/20 pinned}", from: "A2>B", want: "A3>B",
	}, {
		why:  "B lacks 10 and C lacks 20, and each has been sent what the other needs",
		kind: passOn, cluster: "A{40 pinned,10,20} B{30 pinned} C{20 pinned}", from: "A2>C A3>B", want: "A2>B A3>C",
	}, {
		why:  "the 60 is too much for A and just right for B, if all of B's shards go the other way",
		kind: (*worker).rehouse, cluster: "A{60} B[cap=200]{6,6,6,6,6}", want: "A1>B B1>A B2>A B3>A B4>A B5>A",
	}} {
		p := testcluster.Parse(c.cluster)
		s := begin(t, p)
		if c.from != "" {
			s.State.Load(testcluster.Plan(p, c.from))
		}
		s.State.OpenWave(c.waves)
		eachStep(s, &Settings{}, 100, c.kind, keep)
		if plan := s.State.Plan(); testcluster.FormatPlan(p, &plan) != c.want {
			t.Errorf("%s: the plan is %q, want %q", c.why, testcluster.FormatPlan(p, &plan), c.want)
		}
	}
}

// The estimate has every part of the cost but the traffic and the loads between waves, so those are taken off.
func TestEstimatesEqualTheExactChange(t *testing.T) {
	const features = testcluster.Paper | testcluster.Zones | testcluster.Weights | testcluster.Tolerances | testcluster.IndexSpread | testcluster.Pins
	checked := 0
	for seed := range uint64(40) {
		p := testcluster.Random(seed, testcluster.Size{Leaves: 12, Shards: 200, Resources: 1 + int(seed%3)}, features)
		s := begin(t, p)
		st := s.State
		settings := &Settings{NewMoves: 0.5, Penalty: state.Penalty{PerMove: 0.1, Weights: make([]float64, st.Machines())}}
		for m := range settings.Penalty.Weights {
			settings.Penalty.Weights[m] = float64(m%3-1) / 2
		}
		traffic := func() (cost float64) {
			plan, sent, received := st.Plan(), make([]int64, st.Machines()), make([]int64, st.Machines())
			for _, wave := range plan.Waves {
				for _, move := range wave {
					sent[move.From] += st.Cost.Network.Size(move.Shard)
					received[move.To] += st.Cost.Network.Size(move.Shard)
				}
			}
			for m, weight := range settings.Penalty.Weights {
				cost += (1 + weight) * st.Cost.OfTraffic(model.MachineID(m), sent[m], received[m])
			}
			return cost
		}
		before := traffic()
		eachStep(s, settings, 300, anyTrade, func(w *worker, safe bool) {
			if safe {
				after := traffic()
				exact := w.block.Edit.Penalized(&settings.Penalty) - (after - before)
				if scale := 1 + float64(w.best.a.cost+w.best.b.cost); math.Abs(exact-float64(w.limit)) > 1e-3*scale {
					t.Errorf("seed %d: the estimate is %v, and the change %v", seed, w.limit, exact)
				}
				before = after
				checked++
			}
			keep(w, safe)
		})
	}
	if checked < 1000 {
		t.Fatalf("only %d trades were checked", checked)
	}
}
