package sra

import (
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/finish"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	walkBatch       = 64 // proposals between looks at the clock
	workPerProposal = 150
	walkWaves       = 3 // how many empty waves a walk may open
	// exchangeOdds is one in how many proposals change the machines returned.
	exchangeOdds = 12
	// worsenOdds is one in how many edits that worsen a violation a hot walk takes all the same.
	worsenOdds = 8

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
	s.search.Remember()
	for idle := 0; s.search.Pace.Done() < 1; idle++ {
		s.search.Restore(s.search.Best())
		if s.search.Optimal() && (idle >= idleWhenOptimal || s.st.Moves() == 0) || idle >= idleAttempts && !s.search.Pace.Timed() {
			return
		}
		before, stage := s.search.Best().Score, s.search.Pace.StageOf(workPerAttempt*int64(len(s.st.Problem.Shards)))
		if s.search.Rand.IntN(4) == 0 {
			s.startAfresh()
		}
		s.walk(stage.Part(0, 0.75), hottest*between(1, 0.1, s.search.Rand.Float64()))
		s.anneal(stage.Rest(1), 1, nil)
		finish.Tidy(s.search)
		s.search.Remember()
		if s.search.Best().Score.Better(&before) {
			idle = 0
		}
	}
}

// walk anneals the whole plan, all waves and the machines returned, by ejection chains. It is slow
// beside the trades, but no plan is out of its reach.
func (s *solver) walk(stage pace.Stage, hot float64) {
	s.st.OpenWave(min(s.st.Limits.Rules.Waves, s.st.Waves()+walkWaves))
	e, size := s.search.Edit, max(s.st.Measure.MeanSize(), 1)
	for progress := stage.Progress(); progress < 1; progress = stage.Progress() {
		temperature := size * between(hot, hot/100, progress)
		penalty := state.Penalty{PerMove: temperature / 4}
		for range walkBatch {
			if !s.startChain(model.ShardID(s.search.Rand.IntN(len(s.st.Problem.Shards)))) {
				continue
			}
			worsens := e.Repairs() < 0 && progress < 0.5 && s.search.Rand.IntN(worsenOdds) == 0
			if s.chain.End(worsens || e.Acceptable(&penalty, temperature*s.search.Rand.ExpFloat64())) {
				s.search.Remember()
			}
		}
		s.search.Tick()
	}
}

// startChain begins with a move of the shard, or with an exchange, and reports whether it could make
// that safe. If so the edit is evaluated, and the caller ends it.
func (s *solver) startChain(shard model.ShardID) bool {
	s.search.Edit.Work += workPerProposal
	if !s.mayExchange() || s.search.Rand.IntN(exchangeOdds) > 0 || !s.chain.StartExchange() {
		s.chain.Start(shard, model.Unassigned)
	}
	return s.chain.Close()
}
