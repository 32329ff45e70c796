package relocate

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search/estimate"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// catalog has a row for each shard: the price of its move, and then its demand on each axis. The rows
// of the shards that start on one machine lie together, sorted by the first axis. It never changes.
type catalog struct {
	width  int // of a row
	values []float32
	first  []int32 // per machine: its first row; the unassigned shards come last
	rowOf  []int32 // per shard
	// occupant is, per row, the place of its shard among the occupants of its home.
	occupant []int32
	ofIndex  [][]int32      // per index with a count range: its rows, in order
	cheapest []float32      // per machine: the least price of its shards
	zones    []model.ZoneID // per machine
	limited  []int          // the resources that some machine has a limit on
}

func newCatalog(st *state.State, axes []estimate.Axis) *catalog {
	p := st.Problem
	c := &catalog{width: 1 + len(axes), rowOf: make([]int32, len(p.Shards)), cheapest: make([]float32, st.Machines())}
	c.values, c.occupant = make([]float32, 0, c.width*len(p.Shards)), make([]int32, 0, len(p.Shards))
	c.ofIndex = make([][]int32, len(p.Indexes))
	for i, limit := range st.Limits.Arrival.Values {
		if r := i % len(p.Resources); limit != model.NoLimit && !slices.Contains(c.limited, r) {
			c.limited = append(c.limited, r)
		}
	}
	add := func(s model.ShardID) {
		c.rowOf[s] = int32(len(c.values) / c.width)
		c.values = append(c.values, float32(st.Cost.Price(s)))
		for _, a := range axes {
			c.values = append(c.values, float32(float64(p.Demand.Row(int(s))[a.Resource])*a.Unit))
		}
	}
	type keyed struct {
		key   int64
		place int32
	}
	var own []keyed
	for m := range model.MachineID(st.Machines()) {
		c.first, c.cheapest[m], own = append(c.first, int32(len(c.occupant))), estimate.Vast, own[:0]
		c.zones = append(c.zones, p.Machines[m].Zone)
		occupants := st.Occupants(m)
		for i, o := range occupants[:len(occupants)-len(st.Incoming(m))] {
			if !p.Shards[o.Shard].Pinned {
				own = append(own, keyed{p.Demand.Row(int(o.Shard))[axes[0].Resource], int32(i)})
			}
		}
		slices.SortFunc(own, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), int(a.place-b.place)) })
		for _, o := range own {
			s := occupants[o.place].Shard
			add(s)
			if index := p.Shards[s].Index; p.Indexes[index].Count != (model.CountRange{}) {
				c.ofIndex[index] = append(c.ofIndex[index], c.rowOf[s])
			}
			c.occupant, c.cheapest[m] = append(c.occupant, o.place), min(c.cheapest[m], c.values[len(c.values)-c.width])
		}
	}
	c.first = append(c.first, int32(len(c.occupant)))
	for s := range model.ShardID(len(p.Shards)) {
		if p.Shards[s].Home == model.Unassigned {
			add(s)
		}
	}
	return c
}

func (c *catalog) price(row int32) float32 { return c.values[int(row)*c.width] }

func (c *catalog) demands(row int32) []float32 { return c.values[int(row)*c.width+1:][:c.width-1] }

// from returns the first of the rows from low up to high that has at least that demand on the first axis.
func (c *catalog) from(low, high int32, key float32) int32 {
	for low < high {
		if middle := (low + high) / 2; c.values[int(middle)*c.width+1] < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
