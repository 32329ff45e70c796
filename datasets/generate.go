package datasets

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/sra/sra/model"
)

var (
	largestMachine = [2]float64{64_000, 4_000_000} // millicores, megabytes
	machineClasses = []float64{0.5, 0.75, 1}       // of the largest, drawn for each resource apart
)

const (
	// largestShard is the share of the largest machine at which a shard of ds1 to ds4 is cut off.
	largestShard = 0.68
	// Where there are two generations of machines, one in newOneIn is newMachine times as large as the others.
	newOneIn, newMachine = 3, 1.5
	// A draw whose shards find no room is made again: as it is while that has cost fewer than
	// redrawBudget shards in all, and then with every demand shrunk a little more each time.
	redrawBudget = 200_000
	maxRedraws   = 50
	shrinkStep   = 0.97
	leastShrink  = 0.3
)

// generator draws one cluster.
type generator struct {
	Recipe
	family family
	random *rand.Rand
	p      *model.Problem
}

// Generate returns a cluster that breaks no rule but is placed with no regard to load. The same recipe gives the
// same cluster, and its own machines and shards do not depend on ExchangeablePercent. A wrong recipe is an
// *InputError.
func Generate(recipe Recipe) (*model.Problem, error) {
	recipe, family, err := recipe.complete()
	if err != nil {
		return nil, err
	}
	stream := uint64(crc32.ChecksumIEEE([]byte(recipe.Name)))
	g := &generator{Recipe: recipe, family: family, random: rand.New(rand.NewPCG(recipe.Seed, stream))}
	redraws := min(maxRedraws, redrawBudget/g.Shards)
	for shrink := 1.0; !g.draw(shrink); redraws-- {
		if redraws <= 0 {
			shrink *= shrinkStep
		}
		if shrink < leastShrink {
			return nil, InputErrorf("the %d shards of %s find no room on %d machines; ask for more --machines or --shards", g.Shards, g.Name, g.Machines)
		}
	}
	g.addMachines("spare-", borrowedCount(g.Machines, g.ExchangeablePercent), true)
	for s := range g.p.Shards {
		g.p.Shards[s].ID = numbered("s", s, 7, g.Shards)
	}
	for i := 1; i < len(g.p.Groups); i++ {
		g.p.Groups[i].Name = numbered("g", i-1, 6, len(g.p.Groups))
	}
	Sort(g.p)
	return g.p, nil
}

// numbered pads a number so that count such names sort as their numbers do.
func numbered(prefix string, number, width, count int) string {
	return fmt.Sprintf("%s%0*d", prefix, max(width, len(strconv.Itoa(count-1))), number)
}

// draw makes the cluster's own machines and the shards, and reports whether all found a place.
func (g *generator) draw(shrink float64) bool {
	resources := []model.Resource{{Name: "cpu", Weight: 1}, {Name: "disk", Unit: "MB", Weight: 1, Transient: true}}
	for r := len(resources); r < g.Resources; r++ {
		resources = append(resources, model.Resource{Name: "r" + strconv.Itoa(r+1), Weight: 1, Transient: resources[r%2].Transient})
	}
	g.p = model.NewProblem(resources[:g.Resources]...)
	g.p.Zones, g.p.Pools = placeNames("zone-", g.Zones), placeNames("pool-", g.Pools)
	g.addMachines("leaf-", g.Machines, false)
	g.p.Shards, g.p.Demand = make([]model.Shard, g.Shards), model.NewMatrix(g.Shards, g.Resources)
	switch {
	case g.family.drawIndexes != nil:
		g.drawSearchCluster()
		return true
	case g.family.indexes == 0:
		g.drawReplicas(shrink)
	default:
		g.drawIndexes(shrink)
	}
	return g.place()
}

func placeNames(prefix string, count int) []string {
	names := make([]string, count)
	for i := 0; count > 1 && i < count; i++ {
		names[i] = numbered(prefix, i+1, 1, count+1)
	}
	return names
}

// addMachines deals machines out to the zones of each pool in turn.
func (g *generator) addMachines(prefix string, count int, borrowed bool) {
	capacity := make([]int64, g.Resources)
	for m := range count {
		for r := range capacity {
			class := 1.0
			if g.family.mixed {
				class = machineClasses[g.random.IntN(len(machineClasses))]
			}
			if g.family.generations && m/g.Zones/g.Pools%newOneIn == 0 {
				class = newMachine
			}
			capacity[r] = int64(class * largestMachine[r%2])
		}
		g.p.AddMachine(model.Machine{
			ID: numbered(prefix, m, 5, count), Borrowed: borrowed,
			Zone: model.ZoneID(m % g.Zones), Pool: model.PoolID(m / g.Zones % g.Pools),
		}, capacity...)
	}
}

// drawReplicas makes groups of equal replicas, with demands uniform in the family's ranges.
func (g *generator) drawReplicas(shrink float64) {
	scale := shrink * float64(g.family.shardsOn(g.Machines)) / float64(g.Shards)
	g.p.Groups = make([]model.Group, 1+ceilDiv(g.Shards, replicas))
	for s := range g.p.Shards {
		g.p.Shards[s].Group = model.GroupID(1 + s/replicas)
		if s%replicas > 0 {
			copy(g.p.Demand.Row(s), g.p.Demand.Row(s-1))
			continue
		}
		for r := range g.Resources {
			bounds := g.family.demand[r%2]
			share := bounds.least + float64(g.random.Float64()*(bounds.most-bounds.least))
			g.p.Demand.Row(s)[r] = max(1, int64(share*scale*largestMachine[r%2]))
		}
	}
}

// drawIndexes makes a few large groups, each of similar shards, with log-normal sizes that are
// scaled to the family's mean utilization.
func (g *generator) drawIndexes(shrink float64) {
	indexes := max(g.family.indexes, g.family.indexes*g.Shards/g.family.shards, ceilDiv(8*g.Shards*g.Pools, g.Machines))
	g.p.Groups = make([]model.Group, 1+indexes)
	for s := range g.p.Shards {
		g.p.Shards[s].Group = model.GroupID(1 + g.random.IntN(indexes))
	}
	slices.SortFunc(g.p.Shards, func(a, b model.Shard) int { return int(a.Group - b.Group) })
	size, sizeInResource := make([]float64, 1+indexes), make([]float64, 1+indexes)
	for i := range size {
		size[i] = g.logNormal(0.45)
	}
	demand := make([]float64, g.Shards)
	for r := range g.Resources {
		for i := range size {
			sizeInResource[i] = size[i] * g.logNormal(0.15)
		}
		for s := range demand {
			demand[s] = sizeInResource[g.p.Shards[s].Group] * g.logNormal(0.05)
		}
		var capacity int64
		for m := range g.p.Machines {
			capacity += g.p.Capacity.Row(m)[r]
		}
		scaleTo(demand, shrink*g.family.utilization[r%2]*float64(capacity), largestShard*largestMachine[r%2])
		for s := range demand {
			g.p.Demand.Row(s)[r] = max(1, int64(demand[s]))
		}
	}
}

// scaleTo scales values to a total and cuts them off at most. A cut lowers the total, hence rounds.
func scaleTo(values []float64, total, most float64) {
	const rounds = 20
	for range rounds {
		sum := 0.0
		for _, value := range values {
			sum += value
		}
		for i := range values {
			values[i] = min(most, values[i]*total/sum)
		}
	}
}
