package trade

import (
	"math"
	"math/bits"
)

// cellDepth is how many of the earlier points in its cell a point is paired with, at most.
const cellDepth = 4

// neighbours are two points in one cell.
type neighbours struct{ a, b int32 }

// grid finds the points that share a cell. Cells are known by a hash, so the grid needs no bounds, and
// is as good for skewed sizes as for even ones.
type grid struct {
	cells   []uint32 // per point
	last    []int32  // per bucket of cells: its last point, or 0
	earlier []int32  // per point: the one before it in its bucket, or 0
	pairs   []neighbours
}

// rounding, when added to a float32 of less than a third its size, leaves only the whole number.
const rounding = 3 << 22

// withCoordinate adds a coordinate, in cells, to the hash of a cell.
func withCoordinate(cell uint32, coordinate float32) uint32 {
	return (bits.RotateLeft32(cell, 15) + math.Float32bits(coordinate+rounding)) * 0x9e3779b1
}

// neighbours yields each point with the one before it in its cell, then with the one before that, and so
// on. Point 0 is in no pair. The loops have no branch that depends on the points.
func (g *grid) neighbours(yield func([]neighbours) bool) {
	shift := 32 - bits.Len(uint(2*len(g.cells)))
	g.last, g.earlier, g.pairs = resize(g.last, 1<<(32-shift)), resize(g.earlier, len(g.cells)), resize(g.pairs, len(g.cells))
	cells, last, earlier, pairs := g.cells, g.last, g.earlier, g.pairs
	clear(last)
	for i, cell := range cells {
		earlier[i], last[cell>>shift] = last[cell>>shift], int32(i)
		pairs[i] = neighbours{int32(i), int32(i)}
	}
	for range cellDepth {
		kept := 0
		for _, n := range pairs {
			n.b = earlier[n.b]
			pairs[kept] = n
			kept += count(cells[n.a] == cells[n.b]) & count(n.b > 0)
		}
		pairs = pairs[:kept]
		if !yield(pairs) {
			return
		}
	}
}

// count returns 1 for true, and compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
