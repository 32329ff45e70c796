package execute_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/drivertest"
	"github.com/sra/sra/model"
)

// wander returns a safe plan of many waves on a nearly full cluster: any move that verifies is taken,
// so copies hop twice, come back, and take each other's places.
func wander(p *model.Problem, random *rand.Rand) *model.Plan {
	plan, rules := &model.Plan{}, model.DefaultOptions().Rules
	for range 6 {
		at, last := plan.Placement(p), len(plan.Waves)
		plan.Waves = append(plan.Waves, nil)
		for _, s := range random.Perm(len(p.Shards))[:8] {
			wave := plan.Waves[last]
			plan.Waves[last] = append(slices.Clone(wave), model.Move{Shard: model.ShardID(s), From: at[s], To: model.MachineID(random.IntN(len(p.Machines)))})
			if _, err := constraints.Verify(p, rules, plan); err != nil {
				plan.Waves[last] = wave
			}
		}
		if len(plan.Waves[last]) == 0 {
			plan.Waves = plan.Waves[:last]
		}
	}
	return plan
}

// wandering returns ten indexes on five nodes, with a plan from wander.
func wandering(t *testing.T, random *rand.Rand, configure func(*memory)) (*drivertest.Scene, *model.Plan) {
	cluster := newMemory(t, 400, "A", "B", "C", "D", "E").(*memory)
	configure(cluster)
	s := drivertest.NewScene(t, cluster)
	for i := range 10 {
		s.Add(fmt.Sprint("i", i), 40+random.Int64N(61), cluster.nodes[i%5], cluster.nodes[(i+1+i/5)%5])
	}
	snapshot, err := s.Import(nil)
	s.Check(err)
	plan := wander(snapshot.Problem, random)
	s.Write(snapshot, plan)
	return s, plan
}

// Copies advance at random speeds, and runs are killed at random. The engine itself checks nothing.
func TestAnyPlanEndsAsPlannedAndOverfillsNoDisk(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		s, plan := wandering(t, random, func(m *memory) { m.positional = seed%2 == 1 })
		cluster := s.Cluster.(*memory)
		requests, life := 0, 1<<30
		s.Intercept(func() bool {
			used, groups := map[string]int64{}, map[[2]string]bool{}
			for _, r := range cluster.copies {
				for _, node := range []string{r.node, r.target} {
					used[node] += r.bytes
					if node != "" && (used[node] > cluster.disk || groups[[2]string{r.index, node}]) {
						t.Fatalf("seed %d: %s holds %d bytes, or %s twice", seed, node, used[node], r.index)
					}
					groups[[2]string{r.index, node}] = true
				}
				s.Stall(r.index, random.IntN(3) == 0)
			}
			requests++
			return requests > life
		})
		for kills := seed % 3; kills > 0; kills-- {
			requests, life = 0, 5+random.IntN(30)
			_, _ = s.Apply(t.Context())
		}
		life = 1 << 30
		// After a kill, a round trip that is done can look like one that is not, and is made again.
		if _, err := s.Apply(t.Context()); err != nil || seed%3 == 0 && s.Started() > plan.Moves() {
			t.Errorf("seed %d: %d of %d moves started: %v", seed, s.Started(), plan.Moves(), err)
		}
		ends := map[model.ShardID]model.MachineID{}
		for _, move := range slices.Concat(plan.Waves...) {
			ends[move.Shard] = move.To
		}
		for shard, m := range ends {
			if serving, receiving := s.Holders(cluster.copies[shard].index); !slices.Contains(serving, cluster.nodes[m]) || len(receiving) > 0 {
				t.Errorf("seed %d: %s is on %q, and not on %s", seed, cluster.copies[shard].index, serving, cluster.nodes[m])
			}
		}
	}
}
