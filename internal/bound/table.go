package bound

import (
	"cmp"
	"math"
	"slices"
)

// unreachable is the worth of a node that no set of goods adds up to. It is finite, so that it can
// be interpolated with a weight of 0.
const unreachable = -1e60

// good is a node next to some shard's demand. Goods are what has a price; a shard's price is the
// interpolation of the goods around it.
type good struct {
	node   int
	i, j   int
	supply float64 // shards, counted by their weights in the interpolation
	price  float64
	merit  float64 // orders the goods for the table
}

func (g *good) demand() point { return point{float64(g.i), float64(g.j)} }

// table holds, for each node, the highest price of any collection of goods that adds up to it.
//
// Its interpolation at x is at least the price of any set of shards whose demand is exactly x.
// To see why, round each shard at random to a corner, with the weights of the interpolation and
// so that on each axis the sum is x rounded up or down. The mean price of the rounded sets is the
// set's price, and none is above the table at its corner of x. The error thus does not grow with
// the number of shards, as it would if each were rounded alone.
type table struct {
	grid
	// overflow is the charge per cell for a sum beyond the last line, which then stands for it.
	// It is +Inf where such sums are of no use.
	overflow point
	goods    []good     // best first
	useful   []addition // the goods not yet known to be worth less than others that add up to them
	worth    []float64  // per node
	last     []int32    // per node: the good added last
	from     []int32    // per node: the node to which it was added
	hull     []int32    // per node: the column before it on the upper hull of its row so far, or -1
}

// addition is a good in as few bytes as the innermost loop needs.
type addition struct {
	i, j  int16
	rank  int32 // in table.goods
	price float64
}

func newTable(g grid, overflow point) *table {
	return &table{
		grid: g, overflow: overflow, worth: make([]float64, g.nodes()),
		last: make([]int32, g.nodes()), from: make([]int32, g.nodes()), hull: make([]int32, g.nodes()),
	}
}

// fill solves the unbounded knapsack for every node, and returns the steps taken. A collection is
// extended only by goods no later than its earliest, which finds each once; with the best goods
// first, most nodes are extended by few.
func (t *table) fill(goods []good) (steps int) {
	t.rank(goods)
	for node := range t.worth {
		t.worth[node] = unreachable
	}
	t.worth[0], t.last[0] = 0, int32(len(goods)-1)
	t.useful = t.useful[:0]
	for rank, g := range t.goods {
		t.useful = append(t.useful, addition{int16(g.i), int16(g.j), int32(rank), g.price})
	}
	for j := range t.size + 1 {
		for i := range t.size + 1 {
			if node := j*t.width + i; t.worth[node] > unreachable {
				steps += 3 * t.extend(i, j)
			}
		}
		t.buildHull(j)
		steps += 2 * len(t.useful)
		t.useful = slices.DeleteFunc(t.useful, func(g addition) bool { return t.worth[int(g.j)*t.width+int(g.i)] > g.price+1e-9 })
	}
	return steps + 25*t.nodes() + 100*len(goods)
}

// extend adds goods to the collection at a node, and returns how many it tried.
func (t *table) extend(i, j int) int {
	node := j*t.width + i
	base, last := t.worth[node], t.last[node]
	for tried, g := range t.useful {
		if g.rank > last {
			return tried
		}
		toI, toJ, worth := i+int(g.i), j+int(g.j), base+g.price
		if toI > t.size {
			toI, worth = t.size, worth-t.overflow[0]*float64(toI-t.size)
		}
		if toJ > t.size {
			toJ, worth = t.size, worth-t.overflow[1]*float64(toJ-t.size)
		}
		if to := toJ*t.width + toI; worth > t.worth[to] && to != node {
			t.worth[to], t.last[to], t.from[to] = worth, g.rank, int32(node)
		}
	}
	return len(t.useful)
}

// rank sorts the goods by how far their price is above a linear fit, for their size.
func (t *table) rank(goods []good) {
	ii, ij, jj, ip, jp := 1e-9, 0.0, 1e-9, 0.0, 0.0
	for _, g := range goods {
		i, j := float64(g.i), float64(g.j)
		ii, ij, jj = ii+g.supply*i*i, ij+g.supply*i*j, jj+g.supply*j*j
		ip, jp = ip+g.supply*i*g.price, jp+g.supply*j*g.price
	}
	determinant := max(ii*jj-ij*ij, 1e-9*ii*jj)
	fit := point{(ip*jj - jp*ij) / determinant, (jp*ii - ip*ij) / determinant}
	t.goods = append(t.goods[:0], goods...)
	for n, g := range t.goods {
		t.goods[n].merit = (g.price - fit.dot(g.demand())) / float64(g.i+g.j)
	}
	slices.SortStableFunc(t.goods, func(a, b good) int { return cmp.Compare(b.merit, a.merit) })
}

func (t *table) buildHull(j int) {
	worth, hull := t.worth[j*t.width:][:t.width], t.hull[j*t.width:][:t.width]
	top := int32(-1)
	for i := range int32(t.width) {
		if worth[i] == unreachable {
			hull[i] = top
			continue
		}
		for top >= 0 && hull[top] >= 0 {
			below := hull[top]
			if (worth[top]-worth[below])*float64(i-top) > (worth[i]-worth[top])*float64(top-below) {
				break
			}
			top = below
		}
		hull[i], top = top, i
	}
}

// cheapestInRow minimises slope×i - worth over the nodes of row j up to column limit.
func (t *table) cheapestInRow(j, limit int, slope float64) (cost float64, column int) {
	worth, hull := t.worth[j*t.width:][:t.width], t.hull[j*t.width:][:t.width]
	cost, column = slope*float64(limit)-worth[limit], limit
	for i := hull[limit]; i >= 0; i = hull[i] {
		next := slope*float64(i) - worth[i]
		if next > cost {
			break
		}
		cost, column = next, int(i)
	}
	return cost, column
}

// magnitude returns the largest absolute worth of a node that can be reached.
func (t *table) magnitude() (largest float64) {
	for _, worth := range t.worth {
		if worth > unreachable {
			largest = max(largest, math.Abs(worth))
		}
	}
	return largest
}
