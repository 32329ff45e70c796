package datasets

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// generateSound requires a cluster that breaks no rule.
func generateSound(t *testing.T, recipe Recipe) *model.Problem {
	t.Helper()
	p, err := Generate(recipe)
	check(t, err)
	check(t, p.Validate())
	limits := constraints.NewLimits(p, model.DefaultOptions().Rules)
	if violations, _ := constraints.Violations(limits, p.Homes(), p.Kept(p.Borrowed())); len(violations) > 0 {
		t.Errorf("%v starts with %+v", recipe, violations[0])
	}
	return p
}

func expectTargets(t *testing.T, p *model.Problem, within float64, want ...float64) {
	t.Helper()
	for pool := range p.Pools {
		for r, got := range model.NewMeasure(p).Target(model.PoolID(pool)) {
			if math.Abs(got-want[r%len(want)]) > within {
				t.Errorf("resource %d of pool %d is %.1f%% full, want %v", r, pool, got, want)
			}
		}
	}
}

func TestFamilies(t *testing.T) {
	for name, want := range map[string]struct {
		machines, shards int
		cpu, disk        float64
	}{
		"c1": {1000, 14074, 77, 77}, "c2": {1000, 6281, 35, 78}, "c3": {1000, 6285, 78, 35}, "c4": {1000, 6121, 76, 76},
		"c5": {1000, 9358, 69, 69}, "c6": {1000, 4572, 34, 76}, "c7": {1000, 4651, 77, 34}, "c8": {1000, 3882, 65, 65},
		"ds1": {1816, 3072, 50, 39}, "ds2": {1220, 2753, 74, 66}, "ds3": {1987, 2936, 66, 65}, "ds4": {1976, 3057, 42, 29},
	} {
		t.Run(name, func(t *testing.T) {
			p := generateSound(t, Recipe{Name: name, Seed: 1})
			expect(t, "size", []int{len(p.Machines), len(p.Shards)}, []int{want.machines, want.shards})
			expectTargets(t, p, 3, want.cpu, want.disk)
			generateSound(t, Recipe{Name: name, Machines: 5})
			p = generateSound(t, Recipe{Name: name, Machines: 100, Zones: 3, Pools: 2, ExchangeablePercent: 5})
			expect(t, "zones, pools, borrowed", []int{len(p.Zones), len(p.Pools), len(p.Borrowed())}, []int{3, 2, 5})
		})
	}
}

func TestSearchClustersAreSkewedAndEvenInCount(t *testing.T) {
	for _, name := range []string{"logs", "tenants", "catalog"} {
		p := generateSound(t, Recipe{Name: name, Machines: 30, Shards: 6000, Lasting: true, Seed: 1})
		expect(t, "shards and zones", []int{len(p.Shards), len(p.Zones)}, []int{6000, 3})
		expectTargets(t, p, 10, 45, 62)
		if count := p.Machines[0].Count; count.Least < 198 || count.Most > 202 {
			t.Errorf("%s: the machines hold %+v shards", name, count)
		}
		var loads []int64
		for s := range p.Shards {
			loads = append(loads, p.Demand.Row(s)[0])
		}
		slices.Sort(loads)
		if median, top := loads[len(loads)/2], loads[len(loads)*99/100]; top < 10*median {
			t.Errorf("%s: the median shard takes %d of cpu, and the top hundredth only %d", name, median, top)
		}
		generateSound(t, Recipe{Name: name, Machines: 4, Shards: 7})
		generateSound(t, Recipe{Name: name, Machines: 20, Shards: 2000, Zones: 2, Pools: 2, Resources: 5, ExchangeablePercent: 10, Lasting: true})
	}
}

func TestOtherShapesStayAsFull(t *testing.T) {
	p := generateSound(t, Recipe{Name: "c1", Machines: 100, Shards: 20_000, Resources: 12, Pools: 3})
	expect(t, "size", []int{len(p.Shards), len(p.Resources)}, []int{20_000, 12})
	expectTargets(t, p, 3, 77)
}

func TestSeedDecidesTheCluster(t *testing.T) {
	recipe := Recipe{Name: "c5", Machines: 30, Seed: 1}
	first := generateSound(t, recipe)
	expectSame(t, generateSound(t, recipe), first)
	recipe.ExchangeablePercent = 0.1
	more := generateSound(t, recipe)
	expect(t, "borrowed", len(more.Borrowed()), 1)
	expect(t, "shards", more.Shards, first.Shards)
	if Fingerprint(generateSound(t, Recipe{Name: "c5", Machines: 30, Seed: 2})) == Fingerprint(first) {
		t.Error("two seeds give one cluster")
	}
}

func TestBadRecipes(t *testing.T) {
	for want, recipe := range map[string]Recipe{
		`no recipe "c9"`:     {Name: "c9"},
		"--machines is -1":   {Name: "c1", Machines: -1},
		"give at least 6":    {Name: "c1", Machines: 5, Pools: 2},
		"--exchangeable is ": {Name: "c1", ExchangeablePercent: math.NaN()},
		"are too many":       {Name: "c1", Machines: MaxMachines},
		"find no room":       {Name: "c1", Shards: 3},
	} {
		_, err := Generate(recipe)
		expectInputError(t, err, want)
	}
}

// roadefModel has two resources, two machines, two services and three processes.
const roadefModel = "2  1 10  0 10 / 2  0 0 30 400 20 300 0 1  0 1 10 200 8 100 1 0 / 2  1 0  1 1 0 / " +
	"3  0 12 10 1  0 10 20 1  1 6 200 1 / 1  0 1 20 10 / 1 10 100"

func TestRoadef(t *testing.T) {
	dir := files{"model": roadefModel, "assignment": "0 1 0"}.write(t)
	p, err := ReadRoadef(dir+"/model", dir+"/assignment", 50)
	check(t, err)
	expect(t, "resources", p.Resources, []model.Resource{{Name: "r0", Weight: 1, Transient: true}, {Name: "r1", Weight: 1}})
	expect(t, "machines", p.Machines, []model.Machine{{ID: "m0"}, {ID: "m1"}, {ID: "spare-0", Borrowed: true}})
	expect(t, "shards", p.Shards, []model.Shard{{ID: "p0", Group: 1}, {ID: "p1", Home: 1, Group: 1}, {ID: "p2", Group: 2}})
	expect(t, "capacity", p.Capacity.Values, []int64{30, 400, 10, 200, 30, 400})
	expect(t, "demand", p.Demand.Values, []int64{12, 10, 10, 20, 6, 200})

	for want, given := range map[string][2]string{
		"assignment: ends after 2 numbers": {roadefModel, "0 1"},
		"assignment: goes on after the 3":  {roadefModel, "0 1 0 1"},
		`assignment: number 2 is "2"`:      {roadefModel, "0 2 0"},
		`model: number 1 is "0"`:           {"0 1 0", roadefModel},
		"model: ends after 4 numbers":      {"1 1 1 2000000", ""},
		"where a weight of moves should":   {strings.TrimSuffix(roadefModel, "100"), "0 1 0"},
	} {
		dir := files{"model": given[0], "assignment": given[1]}.write(t)
		_, err := ReadRoadef(dir+"/model", dir+"/assignment", 0)
		expectInputError(t, err, want)
	}
}

func FuzzReadRoadef(f *testing.F) {
	f.Add(roadefModel, "0 1 0")
	f.Fuzz(func(t *testing.T, modelText, assignment string) {
		dir := files{"model": modelText, "assignment": assignment}.write(t)
		if p, err := ReadRoadef(dir+"/model", dir+"/assignment", 10); err != nil {
			expectInputError(t, err)
		} else {
			check(t, p.Validate())
		}
	})
}
