package datasets

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// The families logs, tenants and catalog are shaped like search clusters: hundreds of skewed shards on
// each machine, placed by a balancer that only counts them.

// indexDraw is an index as a family draws it. Sizes and loads only have to be in proportion.
type indexDraw struct {
	copies      int
	sizes, load []float64 // of each of its shards
}

// fullest is the share of a resource above which no machine of these families starts.
const fullest = 0.97

func (g *generator) logNormal(sigma float64) float64 { return math.Exp(sigma * g.random.NormFloat64()) }

// split divides a size among shards of about shardSize. The copies of the widest index just fill a pool.
func (g *generator) split(size, shardSize, sigma float64) []float64 {
	widest := max(1, g.Machines/g.Pools/replicas)
	sizes := make([]float64, min(max(1, int(size/shardSize)), widest))
	for i := range sizes {
		sizes[i] = size / float64(len(sizes)) * g.logNormal(sigma)
	}
	return sizes
}

// drawService returns two weeks of one service's daily logs. A few services write most of the data, and
// most searches read the last two days.
func drawService(g *generator) (indexes []indexDraw) {
	const days, tail, largest, dailyFade, idleLoad = 14, 1.1, 40, 0.4, 0.03
	volume := min(math.Expm1(g.random.ExpFloat64()/tail)+0.05, largest)
	for age := range days {
		index := indexDraw{copies: 2, sizes: g.split(volume*g.logNormal(0.2), 1, 0.03)}
		for _, size := range index.sizes {
			index.load = append(index.load, size*(idleLoad+math.Pow(dailyFade, float64(age))))
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// drawTenant returns one customer's index. Most are tiny, and a size says little about how busy one is.
func drawTenant(g *generator) []indexDraw {
	const largest, shardSize, busiest = 300, 25, 30
	index := indexDraw{copies: 2, sizes: g.split(min(g.logNormal(2), largest), shardSize, 0.25)}
	activity := min(g.logNormal(1.3), busiest)
	for _, size := range index.sizes {
		index.load = append(index.load, activity*math.Sqrt(size))
	}
	return []indexDraw{index}
}

// drawCatalog returns a wide index in three copies, whose load follows its size and its popularity.
func drawCatalog(g *generator) []indexDraw {
	shardSize, popularity := g.logNormal(0.9), g.logNormal(1)
	width := 1 + g.random.Float64()*float64(g.Machines/g.Pools/replicas)
	index := indexDraw{copies: replicas, sizes: g.split(math.Floor(width)*shardSize, shardSize*(1-1e-9), 0.15)}
	for _, size := range index.sizes {
		index.load = append(index.load, size*popularity*g.logNormal(0.3))
	}
	return []indexDraw{index}
}

// drawSearchCluster makes and places the shards of one of these families.
func (g *generator) drawSearchCluster() {
	var indexes []indexDraw
	for shards := 0; shards < g.Shards; {
		for _, index := range g.family.drawIndexes(g) {
			indexes = append(indexes, index)
			shards += index.copies * len(index.sizes)
		}
	}
	g.random.Shuffle(len(indexes), func(i, j int) { indexes[i], indexes[j] = indexes[j], indexes[i] })
	demands := g.addIndexes(indexes)
	g.placeByCount()
	for r, demand := range demands {
		g.scaleDemand(r, demand)
	}
	if g.Lasting {
		g.keepCounts()
	}
}

// addIndexes fills in the shards, and returns their demands by resource. Beyond cpu and disk, each
// index has its own multiple of one of those.
func (g *generator) addIndexes(indexes []indexDraw) (demands [][]float64) {
	p, s := g.p, 0
	demands = make([][]float64, g.Resources)
	for i := 0; s < g.Shards; i++ {
		index, factors := &indexes[i], []float64{1, 1}
		for len(factors) < g.Resources {
			factors = append(factors, g.logNormal(0.7))
		}
		p.Indexes = append(p.Indexes, model.Index{Name: numbered(g.Name+"-", i, 1, len(indexes))})
		for n := 0; n < len(index.sizes) && s < g.Shards; n++ {
			group := p.AddGroup(model.Group{})
			for range min(index.copies, g.Shards-s) {
				p.Shards[s] = model.Shard{Group: group, Index: model.IndexID(i + 1), Home: model.Unassigned}
				for r := range demands {
					demands[r] = append(demands[r], factors[r]*[2]float64{index.load[n], index.sizes[n]}[r%2])
				}
				s++
			}
		}
	}
	return demands
}

// placeByCount deals the shards of each pool to its machines, which come round in a new order every time.
// A machine is passed over, and waits, while it would break a rule or has the shard's index already.
func (g *generator) placeByCount() {
	p, pools := g.p, g.machinesByPool()
	g.assignPools(pools)
	waiting, lastIndex := make([][]model.MachineID, g.Pools), make([]model.IndexID, len(p.Machines))
	groupStart := 0
	for s := range p.Shards {
		shard := &p.Shards[s]
		if shard.Group != p.Shards[groupStart].Group {
			groupStart = s
		}
		groupEnd := s
		for groupEnd < len(p.Shards) && p.Shards[groupEnd].Group == shard.Group {
			groupEnd++
		}
		queue, pool := waiting[shard.Pool], pools[shard.Pool]
		for i := 0; shard.Home == model.Unassigned; i++ {
			if i == len(queue) {
				g.random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
				queue = append(queue, pool...)
			}
			m, triedAll := queue[i], i >= 2*len(pool)
			if g.keepsApart(p.Shards[groupStart:groupEnd], m) && (lastIndex[m] != shard.Index || triedAll) {
				copy(queue[1:], queue[:i])
				shard.Home, lastIndex[m], waiting[shard.Pool] = m, shard.Index, queue[1:]
			}
		}
	}
}

// scaleDemand gives resource r the family's mean utilization, or less where a machine would be too full.
func (g *generator) scaleDemand(r int, demand []float64) {
	p, loads := g.p, make([]float64, len(g.p.Machines))
	var total, capacity float64
	for s, amount := range demand {
		loads[p.Shards[s].Home] += amount
		total += amount
	}
	scale := math.Inf(1)
	for m, load := range loads {
		own := float64(p.Capacity.Row(m)[r])
		capacity += own
		scale = min(scale, fullest*own/load)
	}
	scale = min(scale, g.family.utilization[r%2]*capacity/total)
	for s, amount := range demand {
		p.Demand.Row(s)[r] = int64(amount * scale)
	}
}

// keepCounts sets the count ranges that an import writes while the cluster's balancer is on.
func (g *generator) keepCounts() {
	p := g.p
	counts, ofIndex, lastIndex := make([]int32, len(p.Machines)), make([]int32, len(p.Machines)), make([]model.IndexID, len(p.Machines))
	for _, shard := range p.Shards {
		m, count := shard.Home, &p.Indexes[shard.Index].Count
		if lastIndex[m] != shard.Index {
			lastIndex[m], ofIndex[m] = shard.Index, 0
		}
		counts[m]++
		ofIndex[m]++
		count.Most = max(count.Most, ofIndex[m])
	}
	all := model.CountRange{Least: slices.Min(counts), Most: slices.Max(counts)}
	for m := range p.Machines {
		p.Machines[m].Count = all
	}
}
