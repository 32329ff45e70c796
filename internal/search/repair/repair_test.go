package repair_test

import (
	"context"
	"testing"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/repair"
	"github.com/sra/sra/model"
)

func TestATightDrainSucceedsWhateverTheOptions(t *testing.T) {
	for seed := range uint64(10) {
		p := tightDrain(seed)
		for name, change := range map[string]func(*model.Options){
			"none":        func(*model.Options) {},
			"pure":        func(o *model.Options) { o.Pure = true },
			"no exchange": func(o *model.Options) { o.NoExchange, o.Waves = true, 2 },
		} {
			o := solve(t, p, change, func(o *model.Options) { o.Effort = 0.001 })
			if len(o.ViolationsAfter) > 0 {
				t.Errorf("seed %d, options %s: %s", seed, name, o.ViolationsAfter[0].Message)
			}
		}
	}
}

// Each of these repairs checks ten thousand edits or more if it is left to run.
func TestARepairEndsSoonAfterAnInterrupt(t *testing.T) {
	drain, counts := dealt(1, 21, 0, 1000, 10), withEvenCounts(dealt(1, 21, 9, 1000, 10))
	for m := range 6 {
		drain.Machines[m].State = model.Drain
	}
	for name, c := range map[string]struct {
		p       *model.Problem
		ceiling map[string]float64
	}{"drain": {p: drain}, "counts": {p: counts}, "ceiling": {dealt(1, 21, 21, 1000, 10), map[string]float64{"disk": 30}}} {
		for _, ticks := range []int{1, 10, 100} {
			ctx, cancel := context.WithCancel(t.Context())
			var s *search.Search
			checked, options := int64(-1), model.DefaultOptions()
			options.MaxUtilization = c.ceiling
			options.Observe = func(model.Progress) {
				ticks--
				if ticks == 0 {
					checked = s.Edit.Evaluations
					cancel()
				}
			}
			s, err := search.New(ctx, c.p, options)
			if err != nil {
				t.Fatal(err)
			}
			repair.Start(s)
			if more := s.Edit.Evaluations - checked; checked < 0 || more > 100 || !s.State.Broken() {
				t.Errorf("%s: %d edits were checked before the interrupt, and %d after it", name, checked, more)
			}
			s.Round(search.MaxBlock, func(*search.Block) { t.Errorf("%s: a round began after the interrupt", name) })
			cancel()
		}
	}
}
