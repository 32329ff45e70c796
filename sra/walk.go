package sra

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

const (
	walkBatch       = 64 // proposals between looks at the clock
	workPerProposal = 150
	walkWaves       = 3 // how many empty waves a walk may open
	// exchangeOdds is one in how many proposals change the machines returned.
	exchangeOdds = 12
	// relapseOdds is one in how many edits that worsen a violation a hot walk takes all the same.
	relapseOdds = 8

	// An attempt on a small cluster has this much work per shard, and starts at a temperature of up
	// to hottest × the mean shard's size.
	workPerAttempt = 100_000
	hottest        = 2
	// How many attempts in a row may fail: once the bound is met, and without a time limit.
	idleWhenOptimal, idleAttempts = 12, 80
)

// explore searches a small cluster by attempt after attempt: a hot walk from the best plan, or now
// and then from the start, and then trades. Once the bound is met it still looks for fewer moves.
func (s *solver) explore() {
	s.Remember()
	for idle := 0; s.Pace.Done() < 1; idle++ {
		s.Restore(s.Best())
		if s.Optimal() && (idle >= idleWhenOptimal || s.Moves() == 0) || idle >= idleAttempts && !s.Pace.Timed() {
			return
		}
		before, stage := s.Best().Score, s.Pace.StageOf(workPerAttempt*int64(len(s.Problem.Shards)))
		if s.Rand.IntN(4) == 0 {
			s.StartAfresh()
		}
		s.walk(stage.Part(0, 0.75), hottest*between(1, 0.1, s.Rand.Float64()))
		s.anneal(stage.Rest(1), 1, nil)
		s.Tidy()
		if s.Remember(); s.Best().Score.Better(&before) {
			idle = 0
		}
	}
}

// walk anneals the whole plan, all waves and the machines returned, by ejection chains. It is slow
// beside the trades, but no plan is out of its reach.
func (s *solver) walk(stage search.Stage, hot float64) {
	s.OpenWave(min(s.Rules.Waves, s.Waves()+walkWaves))
	e, size := s.Edit, max(s.Measure.MeanSize(), 1)
	for progress := stage.Progress(); progress < 1; progress = stage.Progress() {
		temperature := size * between(hot, hot/100, progress)
		tariff := search.Tariff{PerMove: temperature / 4}
		for range walkBatch {
			if !s.chain(model.ShardID(s.Rand.IntN(len(s.Problem.Shards)))) {
				continue
			}
			relapse := e.Mends() < 0 && progress < 0.5 && !e.Hot() && s.Rand.IntN(relapseOdds) == 0
			if e.End(relapse || e.Acceptable(&tariff, temperature*s.Rand.ExpFloat64())) {
				s.Remember()
			}
		}
		s.Tick()
	}
}

// chain begins with a move of the shard, or with an exchange, and reports whether it could make
// that safe. If so the edit is judged, and the caller ends it.
func (s *solver) chain(shard model.ShardID) bool {
	s.Edit.Work += workPerProposal
	if !s.mayExchange() || s.Rand.IntN(exchangeOdds) > 0 || !s.Chain.ProposeExchange() {
		s.Chain.Propose(shard, model.Unassigned)
	}
	return s.Chain.Close()
}
