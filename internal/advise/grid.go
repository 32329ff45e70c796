package advise

import (
	"slices"
	"sort"

	"github.com/sra/sra/bench"
)

// cell is a setting on the grid that advice searches: a step of machines from 0, and waves from 1.
type cell struct{ step, waves int }

// grid is what the trials so far have shown.
type grid struct {
	last cell // the dearest
	// tried holds the imbalance of each trial, or +Inf if it repaired less than another did.
	tried map[cell]float64
	level float64 // the imbalance to meet
}

// next picks the trial that may find a cheaper cell that meets the level, and returns false if none
// can. It bisects the machines at the most waves, then the waves. A solver's results scatter, so
// further trials go down the cheaper cells one by one.
func (g *grid) next() (cell, bool) {
	// The bisections start afresh each time, as the level may have moved. Their first question
	// without an answer is the next trial.
	var asked []cell
	meets := func(c cell) bool {
		asked = append(asked, c)
		return g.meets(c)
	}
	// Fewer waves can do better than the most, as the waves share the search's work.
	for waves := g.last.waves; waves > 0; waves-- {
		step := 0
		if !meets(cell{0, waves}) {
			if !meets(cell{g.last.step, waves}) {
				continue
			}
			step = 1 + sort.Search(g.last.step-1, func(i int) bool { return meets(cell{1 + i, waves}) })
		}
		sort.Search(waves-1, func(i int) bool { return meets(cell{step, 1 + i}) })
		break
	}
	cheaper := g.cells()
	if cheapest := slices.IndexFunc(cheaper, g.meets); cheapest >= 0 {
		cheaper = cheaper[:cheapest]
	}
	slices.Reverse(cheaper)
	return g.firstUntried(append(asked, cheaper...))
}

// cells lists the grid, cheapest first: fewest machines, then fewest waves.
func (g *grid) cells() []cell {
	var cells []cell
	for step := range g.last.step + 1 {
		for waves := range g.last.waves {
			cells = append(cells, cell{step, waves + 1})
		}
	}
	return cells
}

func (g *grid) meets(c cell) bool {
	imbalance, tried := g.tried[c]
	return tried && bench.AtMost(imbalance, g.level)
}

func (g *grid) firstUntried(cells []cell) (cell, bool) {
	for _, c := range cells {
		if _, tried := g.tried[c]; !tried {
			return c, true
		}
	}
	return cell{}, false
}
