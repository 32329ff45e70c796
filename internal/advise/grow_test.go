package advise

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// packing puts the two copies of each group on machines of 100, in two of three zones, by trying every way.
type packing struct {
	sizes []float64    // of the groups, the largest first
	loads [3][]float64 // of the machines, by zone
	limit float64
}

// place reports whether the groups from g on fit in these zones. Copies may share no zone.
func (k *packing) place(g int, zones []int) bool {
	if g == len(k.sizes) {
		return true
	}
	for i, first := range zones {
		for _, second := range zones[i+1:] {
			if k.put(g, first, func() bool { return k.put(g, second, func() bool { return k.place(g+1, zones) }) }) {
				return true
			}
		}
	}
	return false
}

func (k *packing) put(g, zone int, rest func() bool) bool {
	loads := k.loads[zone]
	for m, load := range loads {
		if load+k.sizes[g] > k.limit+1e-9 || slices.Contains(loads[:m], load) {
			continue
		}
		loads[m] += k.sizes[g]
		fits := rest()
		loads[m] = load
		if fits {
			return true
		}
	}
	return false
}

// fewestByBruteForce tries every way to share out each number of new machines. The shards must fit under the
// margin and, to survive, within the capacity of any two zones.
func fewestByBruteForce(sizes []float64, machines [3]int, survive bool) int {
	for added := 0; ; added++ {
		for a := range added + 1 {
			for b := range added - a + 1 {
				k := packing{sizes: sizes, limit: 90}
				for zone, more := range []int{a, b, added - a - b} {
					k.loads[zone] = make([]float64, machines[zone]+more)
				}
				fits := k.place(0, []int{0, 1, 2})
				k.limit = 100
				if fits && (!survive || k.place(0, []int{0, 1}) && k.place(0, []int{0, 2}) && k.place(0, []int{1, 2})) {
					return added
				}
			}
		}
	}
}

func TestGrowthEqualsABruteForceSearch(t *testing.T) {
	answers, aboveTheSums := map[int]bool{}, 0
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 5))
		machines, percent := [3]int{1 + rng.IntN(2), 1 + rng.IntN(2), 1}, float64(20+10*rng.IntN(6))
		p := testcluster.Parse("template{}")
		p.Machines, p.Zones = nil, []string{"a", "b", "c"}
		p.Capacity.Values, p.Reserved.Values, p.FillLimit.Values = nil, nil, nil
		var inZone [3][]model.MachineID
		for zone, count := range machines {
			for range count {
				inZone[zone] = append(inZone[zone], model.MachineID(len(p.Machines)))
				p.AddMachine(model.Machine{ID: fmt.Sprint("m", len(p.Machines)), Zone: model.ZoneID(zone)}, 100)
			}
		}
		var sizes []float64
		survive, size := seed%2 == 1, int64(0)
		for g := range 6 {
			// A rebuild moves no other shard. Only where all are equal is that as good as packing them afresh.
			if g == 0 || !survive {
				size = int64(12 + rng.IntN(28))
			}
			sizes, p.Groups = append(sizes, float64(size)*(1+percent/100)), append(p.Groups, model.Group{Name: fmt.Sprint("g", g)})
			for replica := range 2 {
				zone := inZone[(g+replica)%3]
				p.AddShard(model.Shard{ID: fmt.Sprint("g", g, "-", replica), Group: model.GroupID(g + 1), Home: zone[g%len(zone)]}, size)
			}
		}
		slices.Sort(sizes)
		slices.Reverse(sizes)

		dir := t.TempDir()
		q := Sizing{Problem: p, Trials: 10, Survive: []string{"", model.LoseZone}[seed%2]}
		q.Job = planner.Job{Source: datasets.Source{Dir: filepath.Join(dir, "cluster")}, Options: model.DefaultOptions(), Out: filepath.Join(dir, "result")}
		q.Job.Options.Effort = 0.1
		if err := datasets.WriteSnapshot(q.Job.Source.Dir, &datasets.Snapshot{Problem: p}, datasets.CSV); err != nil {
			t.Fatal(err)
		}
		got, err := Grow(t.Context(), q, percent)
		if err != nil {
			t.Fatal(err)
		}
		pool := got.Pools[0]
		if want := fewestByBruteForce(sizes, machines, survive); got.Add != want || !got.Enough {
			t.Errorf("seed %d: got %+v and %+v, want %d for %v on %v", seed, pool, pool.Shortage, want, sizes, machines)
		}
		if got.Add > 0 && pool.Shortage.Added != got.Add-1 {
			t.Errorf("seed %d: the reason for %d is %+v", seed, got.Add, pool.Shortage)
		}
		answers[got.Add] = true
		if got.Add > pool.AtLeast {
			aboveTheSums++
		}
	}
	if len(answers) < 4 || aboveTheSums == 0 {
		t.Errorf("the answers were %v, and %d were above what the sums ask for", answers, aboveTheSums)
	}
}
