package bench

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// cell is a setting on the grid that advice searches: a step of machines from 0, and waves from 1.
type cell struct{ step, waves int }

// compare orders cells by cost: fewest machines, then fewest waves.
func (c cell) compare(other cell) int { return cmp.Or(c.step-other.step, c.waves-other.waves) }

// grid is what the trials so far have shown.
type grid struct {
	last cell // the dearest
	// tried holds the imbalance of each trial, or +Inf if it repaired less than another did.
	tried map[cell]float64
	level float64 // the imbalance to meet
}

// doubt is how many times the level a cell's estimate may be for the cell to be worth a trial. A
// solver's results scatter, so a cheaper setting can beat a dearer one.
const doubt = 1.25

// next picks the trial that is most likely to find a cheaper cell that meets the level, with left
// trials to go. It returns false when none is.
//
// If more machines and more waves never hurt, two bisections would do: of the machines at the most
// waves, then of the waves. The trials that those leave over go to cheaper cells near the level.
func (g *grid) next(left int) (cell, bool) {
	best, found := g.cheapest()
	if !found {
		// Fewer waves can do better, as the waves share the search's work.
		half := (g.last.waves + 1) / 2
		if opening, ok := g.firstUntried(cell{0, g.last.waves}, g.last, cell{0, half}, cell{g.last.step, half}); ok {
			return opening, true
		}
		return g.likeliest(func(cell) bool { return true })
	}
	if middle, ok := g.between(best, func(c cell) int { return c.step }, -1, func(step int) cell { return cell{step, best.waves} }); ok {
		return middle, true
	}
	// The waves come last, as a find with fewer machines makes their trials void.
	if forWaves := bits.Len(uint(best.waves - 1)); left > forWaves {
		if fewer, ok := g.likeliest(func(c cell) bool { return c.step < best.step }); ok {
			return fewer, true
		}
	}
	if middle, ok := g.between(best, func(c cell) int { return c.waves }, 0, func(waves int) cell { return cell{best.step, waves} }); ok {
		return middle, true
	}
	return g.likeliest(func(c cell) bool { return c.compare(best) < 0 })
}

// cells lists the grid, cheapest first.
func (g *grid) cells() []cell {
	var cells []cell
	for step := range g.last.step + 1 {
		for waves := range g.last.waves {
			cells = append(cells, cell{step, waves + 1})
		}
	}
	return cells
}

func (g *grid) isTried(c cell) bool {
	_, tried := g.tried[c]
	return tried
}

func (g *grid) firstUntried(cells ...cell) (cell, bool) {
	if i := slices.IndexFunc(cells, func(c cell) bool { return !g.isTried(c) }); i >= 0 {
		return cells[i], true
	}
	return cell{}, false
}

// cheapest returns the cheapest trial that meets the level.
func (g *grid) cheapest() (cell, bool) {
	for _, c := range g.cells() {
		if g.isTried(c) && atMost(g.tried[c], g.level) {
			return c, true
		}
	}
	return cell{}, false
}

// between returns the cell halfway between best and the nearest trial below it on one axis, or the
// position below the axis's first if there is no such trial.
func (g *grid) between(best cell, position func(cell) int, below int, at func(int) cell) (cell, bool) {
	high := position(best)
	low := high - 1
	for low > below && !g.isTried(at(low)) {
		low--
	}
	return at((low + high) / 2), high-low > 1
}

// likeliest returns the untried cell with the lowest estimate among those wanted, if it is in doubt.
func (g *grid) likeliest(wanted func(cell) bool) (likeliest cell, found bool) {
	lowest := doubt * g.level
	for _, c := range g.cells() {
		if !g.isTried(c) && wanted(c) {
			if estimate := g.estimate(c); estimate < lowest {
				likeliest, lowest, found = c, estimate, true
			}
		}
	}
	return likeliest, found
}

// estimate interpolates the trials, weighting each by its nearness.
func (g *grid) estimate(c cell) float64 {
	sum, weights := 0.0, 0.0
	for _, other := range g.cells() {
		if g.isTried(other) {
			weight := math.Pow(distance(c, other), -4)
			// The cap keeps one far miss, or one failed repair, from hiding its neighbours.
			sum, weights = sum+weight*min(g.tried[other], 2*g.level), weights+weight
		}
	}
	return sum / weights
}

// distance measures how different the results of two cells are likely to be. Both machines and
// waves gain less with each one added, and a wave gains more than a step of machines.
func distance(a, b cell) float64 {
	machines := math.Sqrt(float64(a.step)/adviceSteps) - math.Sqrt(float64(b.step)/adviceSteps)
	waves := 1/float64(a.waves) - 1/float64(b.waves)
	return math.Hypot(machines, 2*waves)
}

// leastKnown returns the untried cell that is farthest from every trial.
func (g *grid) leastKnown() (farthest cell, found bool) {
	most := 0.0
	for _, c := range g.cells() {
		nearest := math.Inf(1)
		for other := range g.tried {
			nearest = min(nearest, distance(c, other))
		}
		if nearest > most {
			farthest, most, found = c, nearest, true
		}
	}
	return farthest, found
}
