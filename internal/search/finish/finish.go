package finish

import (
	"fmt"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/operator"
	"github.com/sra/sra/model"
)

// nearlyDone is the share of a search from which it counts as having run its course.
const nearlyDone = 0.97

// spreadPasses bounds the passes that spread the primaries. Later ones find little.
const spreadPasses = 8

// Run finishes the better of the state and the incumbent.
func Run(s *search.Search) (*model.Solution, error) {
	st, stopped := s.State, stopReason(s.Pace)
	s.Phase = "tidy"
	s.RestoreBest()
	if stranded := st.Severity().Stranded; stranded > 0 {
		return nil, fmt.Errorf("%w: found no room for %d shards on the machines to return; allow more waves or a larger budget", model.ErrQuota, stranded)
	}
	Tidy(s)
	if !s.Options.Promotes(st.Problem) && s.Options.BalancesAnyPrimaries(st.Problem) {
		spread := operator.NewSpreadPrimaries(s)
		for pass := 0; pass < spreadPasses && spread.Pass(); pass++ {
			for compact, advanced := operator.NewCompact(s), true; advanced; {
				advanced = compact.Pass()
			}
		}
	}
	if stopped != model.StopInterrupted && s.Optimal() && s.AtBound() {
		stopped = model.StopBound
	}
	return s.Solution(stopped), nil
}

// Tidy leaves out every move that the plan can do without, and pulls the other moves
// into the earliest wave that is safe.
func Tidy(s *search.Search) {
	prune, compact := operator.NewPrune(s), operator.NewCompact(s)
	for changed := true; changed; {
		changed = prune.Pass() || compact.Pass()
	}
}

func stopReason(pace *pace.Pace) model.StopReason {
	switch {
	case pace.Interrupted():
		return model.StopInterrupted
	case pace.Done() < nearlyDone:
		return model.StopConverged
	case pace.Timed():
		return model.StopTimeLimit
	default:
		return model.StopEffort
	}
}
