package sra

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

const (
	// workPerTrial is the least work, per machine, of trials that are compared with each other.
	workPerTrial = 300_000
	mostTrials   = 12
	// The shares of the search for one trial alone, and for several.
	oneTrialShare, trialsShare = 0.08, 0.2
	// With several waves a trial ends with a descent, which finds the way stations. It may take
	// trialDescent of the search that is left, or stuckDescent if trades leave stuckShare of the cost.
	trialDescent, stuckDescent, stuckShare = 0.1, 0.5, 0.75
	// trialDepth is where in the schedule a trial stops.
	trialDepth = 0.5
	// trialNoise is the share of the cost, or of the gain if that is less, by which
	// two trials of one choice may differ.
	trialNoise = 0.01
)

func (s *solver) mayExchange() bool {
	return len(s.st.Limits.Quotas) > 0 && !s.st.Limits.Rules.NoExchange
}

// trials returns how many trials a stage has the work for. With a budget or several waves it plans
// at least two: the moves of an exchange may be better spent, and later waves may do without it.
// Those that a long descent leaves no time for are skipped.
func (s *solver) trials(stage pace.Stage) int {
	least := 1
	if s.st.Budgeted() || s.st.Limits.Rules.Waves > 1 {
		least = 2
	}
	return max(least, int(min(mostTrials, stage.Work()/(workPerTrial*float64(s.st.Machines())))))
}

func (s *solver) exchangeShare(stage pace.Stage) float64 {
	if s.trials(stage.Part(0, trialsShare)) == 1 {
		return oneTrialShare
	}
	return trialsShare
}

// chooseExchange runs short trials, and after each revises which machines are returned. It leaves the
// state with the best choice. It is false if the first trial showed no reason to choose otherwise.
func (s *solver) chooseExchange(stage pace.Stage) (changed bool) {
	s.search.Phase = "exchange"
	start, outlook, trials := s.search.Save(), newForecast(s), s.trials(stage)
	released := s.released(trialTenths)
	var (
		best     search.Saved
		returned []model.MachineID
	)
	for trial := 0; trial < trials && (trial == 0 || !stage.Over()); trial++ {
		if trial > 0 {
			s.search.Restore(&start)
			s.exchange.Return(returned)
		}
		penalty := s.anneal(stage.Rest(1/float64(trials-trial)), trialDepth, nil)
		if s.st.Limits.Rules.Waves > 1 {
			share := trialDescent
			if s.st.Score().Cost > stuckShare*start.Score.Cost {
				share = stuckDescent
			}
			s.descend(s.search.Pace.Stage(share))
		}
		s.search.Remember()
		if s.search.Optimal() || s.search.Pace.Interrupted() {
			return trial > 0
		}
		outlook.learn(penalty)
		if trial == 0 || trial < trials-1 {
			returned = outlook.choose(released)
		}
		if trial == 0 && !slices.ContainsFunc(returned, s.st.Kept) {
			return false
		}
		if trials == 1 { // there is no time to start again, or to test the forecast
			s.exchange.Return(returned)
			return true
		}
		// A later choice knows more, so it wins a near tie, unless its moves come out of a budget.
		score := s.st.Score()
		if !s.st.Budgeted() {
			score.Cost -= float64(trialNoise * min(score.Cost, math.Abs(start.Score.Cost-score.Cost)))
		}
		if trial == 0 || score.Better(&best.Score) {
			best = s.search.Save()
		}
	}
	s.search.Restore(&best)
	return true
}
