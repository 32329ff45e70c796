package repair

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
)

const (
	// idleWaves is how many more waves in a row may repair nothing before repair gives up.
	idleWaves = 2
	// repairShare is the most of the work left that augmenting paths and ejection chains may take.
	repairShare = 0.6
	// pathWorkPerShard is the work that the first wave may spend on the count ranges.
	pathWorkPerShard = 20_000
	// Progress is reported, and the clock read, after this much work and so much more for each machine.
	workPerTick, workPerTickAndMachine = 100_000, 200
)

// Start repairs the snapshot, unless the search resumes from a checkpoint, and remembers the plan.
func Start(s *search.Search) {
	if s.Options.Resume == nil {
		s.Phase = "repair"
		rp := &repairer{search: s, st: s.State}
		rp.firstWave()
		rp.run(false)
	}
	s.Remember()
}

// Run lessens the violations that the plan leaves, within a share of the work that is left.
func Run(s *search.Search) { (&repairer{search: s, st: s.State}).run(true) }

type repairer struct {
	search *search.Search
	st     *state.State

	unpaced bool  // the work does not count against the effort
	work    int64 // done up to the last tick
	late    bool  // an interrupt or the time limit has been seen
}

// firstWave repairs what it can in one wave, without the borrowed machines. It has work of its own, in
// proportion to the snapshot. So no effort, number of waves or exchange can lose its result.
func (rp *repairer) firstWave() {
	if !rp.st.Broken() {
		return
	}
	rp.unpaced = true
	rp.placeGreedily()
	rp.repack()
	limit := rp.work + pathWorkPerShard*int64(len(rp.st.Problem.Shards))
	rp.fitCounts(func() bool { return rp.work > limit })
	rp.tick()
	rp.unpaced = false
}

// run takes one wave after another. Unless afresh, the quick steps have been through the first.
func (rp *repairer) run(afresh bool) {
	defer rp.tick()
	stage := rp.search.Pace.Stage(repairShare)
	for idle := 0; rp.st.Broken() && idle <= idleWaves && !rp.mustStop(); idle, afresh = idle+1, true {
		before := rp.st.Severity()
		if afresh {
			rp.placeGreedily()
			rp.fitCounts(stage.Over)
		}
		rp.eject(stage)
		if after := rp.st.Severity(); after.Compare(&before) < 0 || !afresh {
			idle = 0
		}
		if !rp.st.Broken() || rp.st.Waves() == rp.st.Limits.Rules.Waves || rp.mustStop() {
			break
		}
		rp.st.OpenWave(rp.st.Waves() + 1)
	}
}

// tick accounts for the work done, and reports progress. No edit may be open.
func (rp *repairer) tick() {
	e := rp.search.Edit
	rp.work += e.Work
	if rp.unpaced {
		e.Work = 0
	}
	rp.search.Tick()
}

// isLate reads the clock.
func (rp *repairer) isLate() bool {
	rp.late = rp.late || rp.search.Pace.Late()
	return rp.late
}

// mustStop reports whether the repair has to end. No plan may be given while shards are stranded, so
// those are still placed when it is late.
func (rp *repairer) mustStop() bool { return rp.isLate() && rp.st.Severity().Stranded == 0 }

// stop is isLate for an inner loop: it ticks, and reads the clock, only when that is due.
func (rp *repairer) stop() bool {
	if rp.search.Edit.Work >= workPerTick+workPerTickAndMachine*int64(rp.st.Machines()) {
		rp.tick()
		rp.isLate()
	}
	return rp.late
}
