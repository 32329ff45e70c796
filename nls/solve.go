package nls

import (
	"context"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
	"github.com/sra/sra/model"
)

const (
	ranges = 5
	noise  = 10 // the factor on the weight of one resource
	// patience is how many escapes in a row may fail before the next range, or a restart.
	patience = 4
	// idleRestarts is how many restarts in a row may fail before a search without a time limit ends.
	idleRestarts = 20
)

// Solve plans a rebalance of p. If ctx is cancelled it returns the best plan so far. Borrowed
// machines receive nothing, whatever the options say.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	options.NoExchange = true
	return search.Run(ctx, p, options, func(s *search.Search) { newSolver(s).run() })
}

type solver struct {
	*search.Search
	traders    []*trade.Trader
	leastSizes [ranges]float64
	terms      trade.Terms
	toll       search.Toll
}

func newSolver(s *search.Search) *solver {
	n := &solver{Search: s, traders: trade.NewTraders(s), terms: trade.Terms{Singles: true, Bundles: 64}}
	sizes := make([]float64, len(s.Problem.Shards))
	for i := range sizes {
		sizes[i] = s.Measure.Size(model.ShardID(i))
	}
	slices.Sort(sizes)
	for i := range ranges - 1 { // the last range holds every shard
		n.leastSizes[i] = sizes[len(sizes)*(ranges-1-i)/ranges]
	}
	return n
}

func (n *solver) run() {
	n.Phase = "balance"
	for wave := 1; wave <= n.Rules.Waves && !n.Optimal(); wave++ {
		n.terms.Wave = wave
		before := n.Best().Score
		n.restart(n.Pace.Stage(1 / float64(n.Rules.Waves-wave+1)))
		n.Restore(n.Best())
		if wave >= n.Waves() && !n.Best().Score.Better(&before) {
			return
		}
	}
}

// restart searches one wave again and again from the same start.
func (n *solver) restart(stage search.Stage) {
	start := n.Keep()
	for idle := 0; !stage.Over() && !n.Optimal() && (idle < idleRestarts || n.Pace.Timed()); idle++ {
		before := n.Best().Score
		n.Restore(&start)
		for i, least := range n.leastSizes {
			n.terms.LeastSize = least
			n.searchRange(stage.Rest(1 / float64(ranges-i)))
		}
		if n.Best().Score.Better(&before) {
			idle = 0
		}
	}
}

// searchRange descends, then escapes and descends until that stops helping. It ends on its best plan.
func (n *solver) searchRange(stage search.Stage) {
	n.descend(stage)
	n.Remember()
	best := n.Keep()
	for failed, r := 0, 0; failed < patience && !stage.Over() && !n.Optimal(); r = (r + 1) % len(n.Problem.Resources) {
		weight := n.Weight(r)
		n.SetWeight(r, noise*weight)
		n.descend(stage.Rest(0.5))
		n.SetWeight(r, weight)
		n.descend(stage)
		if score := n.Score(); score.Better(&best.Score) {
			n.Remember()
			best, failed = n.Keep(), 0
		} else {
			failed++
		}
	}
	n.Restore(&best)
}
