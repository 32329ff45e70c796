package state

import (
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestADirectoryFindsWhatThePathsSay(t *testing.T) {
	options := model.DefaultOptions()
	p := testcluster.Random(1, testcluster.Size{Leaves: 5, Shards: 12 * manyIncoming, Resources: 1}, testcluster.Groups)
	st := New(constraints.NewLimits(p, options.PlanningRules()), &options, nil)
	st.OpenWave(2)
	e, rng := NewEdit(st), rand.New(rand.NewPCG(1, 1))
	draw := func() (model.ShardID, model.MachineID) {
		return model.ShardID(rng.IntN(len(p.Shards))), model.MachineID(rng.IntN(st.Machines()))
	}
	members := p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 { return int32(p.Shards[s].Group) })
	for range 20_000 {
		s, m := draw()
		e.Route(s, 1+rng.IntN(2), m)
		e.Rescore() // safe or not, as only the lists matter here
		e.End(rng.IntN(3) > 0)

		s, m = draw()
		if layers := st.layersOn(m, s); layers != 0 && *st.occupant(m, s) != (Occupant{layers, s, p.Shards[s].Group}) {
			t.Fatalf("shard %d is on machine %d in layers %b, but its entry is %+v", s, m, layers, st.occupant(m, s))
		}
		g, want := p.Shards[s].Group, uint64(0)
		for _, sibling := range members.Of(int32(g)) {
			if sibling != s && g != model.NoGroup {
				want |= st.layersOn(m, sibling)
			}
		}
		if got := st.siblingLayers(s, g, m); got != want {
			t.Fatalf("the siblings of shard %d are on machine %d in layers %b, not %b", s, m, want, got)
		}
	}
	if st.directories[0] == nil {
		t.Fatal("too few shards arrived for a directory")
	}
}
