package bound_test

import (
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/bound/lagrange"
	"github.com/sra/sra/internal/bound/lp"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/testkit/testcluster"
)

// Each relaxation sees something that the other does not, which is why there are two.
func TestWhatEachRelaxationProves(t *testing.T) {
	for _, c := range []struct {
		why, cluster     string
		linear, lagrange float64
	}{{
		why:     "what is pinned is 30 over, and B lacks as much",
		cluster: "A{65 pinned} B{5}", linear: 60, lagrange: 60,
	}, {
		why:     "halves of a shard would level the two, but whole ones lie 40 and 20",
		cluster: "A{20,20,20} B{}", linear: 0, lagrange: 20,
	}, {
		// Moving both small shards is best for cpu, and moving neither for memory. Together they leave 20 + 0 or 0 + 20
		// points between the machines, and halves of them 10 + 10. Each pair with the disk sees only one resource.
		why:     "what mends the second resource spoils the third",
		cluster: "A{0/20/20 pinned,0/5/5,0/5/5} B{0/10/30 pinned}", linear: 20, lagrange: 0,
	}} {
		for name, r := range map[string]struct {
			bound func(*relax.Pool, pace.Stage) float64
			want  float64
		}{"linear": {lp.Bound, c.linear}, "Lagrangian": {lagrange.Bound, c.lagrange}} {
			pools := relax.Split(constraints.NewLimits(testcluster.Parse(c.cluster), oneWave))
			got := r.bound(&pools[0], pace.New(t.Context(), pace.Budget{Work: 1e7, Threads: 1}).Stage(1))
			if got > r.want || got < 0.98*r.want {
				t.Errorf("%s: the %s bound is %v, want %v", c.why, name, got, r.want)
			}
		}
	}
}
