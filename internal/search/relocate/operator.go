package relocate

import (
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/estimate"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Work, in the units of package pace.
const (
	workPerStep     = 150
	workPerPair     = 150
	workPerSeen     = 12 // a shard in a range
	workPerEstimate = 25 // and axis
	workPerOffer    = 40
	workPerLook     = 400 // at the rules
	workPerTrade    = 900
	workPerArrival  = 200
	workPerBalance  = 40
)

// mostBlock is the most machines in a block. The more there are, the better the partner that an arrival finds.
const mostBlock = 256

// Settings are the conditions of the trades in one round.
type Settings struct {
	Temperature float64 // a trade may cost this times an exponential random number
	NewMoves    float64 // how much of the work goes to moves that the plan does not have yet, from 0 to 1
	Rehouse     float64 // the share of the steps that try to rehouse a large shard
	Penalty     state.Penalty
	Work        int64 // for each machine
}

// Operator runs rounds of trades on all threads of a search.
type Operator struct {
	search  *search.Search
	workers []*worker
}

// New returns the operator for a search.
func New(s *search.Search) *Operator {
	axes := estimate.NewAxes(s.State)
	// A resource with neither a cost nor a budget matters only to the rules.
	axes = append(axes[:1], slices.DeleteFunc(axes[1:], func(a estimate.Axis) bool {
		return s.State.Cost.Weights[a.Resource] == 0 && s.State.Limits.MaxMoved[a.Resource] == model.NoLimit
	})...)
	o, c := &Operator{search: s}, newCatalog(s.State, axes)
	for range s.Workers.Count() {
		scratch := func() []float32 { return make([]float32, len(axes), len(axes)+state.CacheLine/4) }
		o.workers = append(o.workers, &worker{
			st: s.State, axes: axes, catalog: c, byID: make([]*machine, s.State.Machines()),
			flow: scratch(), rests: scratch(), nothing: scratch(),
		})
	}
	return o
}

// Round gives every block its share of steps, and returns the trades made.
func (o *Operator) Round(settings *Settings) (trades int64) {
	o.search.Round(mostBlock, func(block *search.Block) {
		w := o.workers[block.Worker]
		w.open(block, settings)
		for end := block.Edit.Work + settings.Work*int64(len(block.Machines)); block.Edit.Work < end; {
			w.step(float64(settings.Temperature*block.Rand.ExpFloat64()) - state.Noise)
		}
		w.close()
	})
	count := o.search.Counter("relocate")
	for _, w := range o.workers {
		count.Tries += w.tries
		trades += w.gains
		o.search.Evaluations += w.evaluations
		w.tries, w.gains, w.evaluations = 0, 0, 0
	}
	count.Gains += trades
	return trades
}
