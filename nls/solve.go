package nls

import (
	"context"
	"slices"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/finish"
	"github.com/sra/sra/internal/search/repair"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/search/survive"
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
	// wavesAhead is the most waves for which work is set aside, however many are allowed.
	wavesAhead = 4
)

// Solve plans a rebalance of p. If ctx is cancelled it returns the best plan so far. Borrowed
// machines receive nothing, whatever the options say.
func Solve(ctx context.Context, p *model.Problem, options model.Options) (*model.Solution, error) {
	options.NoExchange = true
	s, err := search.New(ctx, p, options)
	if err != nil {
		return nil, err
	}
	repair.Start(s)
	if len(p.Shards) > 0 {
		newSolver(s).run()
	}
	survive.Run(s)
	return finish.Run(s)
}

type solver struct {
	search     *search.Search
	st         *state.State
	trades     *trade.Operator
	leastSizes [ranges]float64
	settings   trade.Settings
	shadow     search.ShadowPrices
}

func newSolver(s *search.Search) *solver {
	n := &solver{search: s, st: s.State, trades: trade.New(s), settings: trade.Settings{Singles: true, Bundles: 64}}
	sizes := make([]float64, len(n.st.Problem.Shards))
	for i := range sizes {
		sizes[i] = n.st.Measure.Size(model.ShardID(i))
	}
	slices.Sort(sizes)
	for i := range ranges - 1 { // the last range holds every shard
		n.leastSizes[i] = sizes[len(sizes)*(ranges-1-i)/ranges]
	}
	return n
}

func (n *solver) run() {
	n.search.Phase = "balance"
	for wave := 1; wave <= n.st.Limits.Rules.Waves && !n.search.Optimal(); wave++ {
		n.settings.Wave = wave
		before := n.search.Best().Score
		n.restart(n.search.Pace.Stage(1 / float64(min(wavesAhead, n.st.Limits.Rules.Waves-wave+1))))
		n.search.Restore(n.search.Best())
		if wave >= n.st.Waves() && !n.search.Best().Score.Better(&before) {
			return
		}
	}
}

// restart searches one wave again and again from the same start.
func (n *solver) restart(stage pace.Stage) {
	start := n.search.Save()
	for idle := 0; !stage.Over() && !n.search.Optimal() && (idle < idleRestarts || n.search.Pace.Timed()); idle++ {
		before := n.search.Best().Score
		n.search.Restore(&start)
		for i, least := range n.leastSizes {
			n.settings.LeastSize = least
			n.searchRange(stage.Rest(1 / float64(ranges-i)))
		}
		if n.search.Best().Score.Better(&before) {
			idle = 0
		}
	}
}

// searchRange descends, then escapes and descends until that stops helping. It ends on its best plan.
func (n *solver) searchRange(stage pace.Stage) {
	n.descend(stage)
	n.search.Remember()
	best := n.search.Save()
	for failed, r := 0, 0; failed < patience && !stage.Over() && !n.search.Optimal(); r = (r + 1) % len(n.st.Problem.Resources) {
		weight := n.st.Cost.Weights[r]
		n.st.SetWeight(r, noise*weight)
		n.descend(stage.Rest(0.5))
		n.st.SetWeight(r, weight)
		n.descend(stage)
		if score := n.st.Score(); score.Better(&best.Score) {
			n.search.Remember()
			best, failed = n.search.Save(), 0
		} else {
			failed++
		}
	}
	n.search.Restore(&best)
}
