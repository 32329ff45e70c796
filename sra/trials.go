package sra

import (
	"github.com/sra/sra/internal/search"
)

const (
	// workPerTrial is the least work, per machine, that tells stuck machines from the others.
	workPerTrial = 300_000
	mostTrials   = 12
	// trialDepth is where in the schedule a trial stops, and reheat where the search resumes from one.
	trialDepth, reheat = 0.5, 0.1
	// trialNoise is the share of the cost by which two trials of one choice may differ.
	trialNoise = 0.01
)

func (s *solver) mayExchange() bool { return len(s.Quotas) > 0 && !s.Rules.NoExchange }

// chooseExchange runs short trials, and after each revises which machines are returned. It leaves the
// state with the best choice, and returns the point of the schedule from which to go on.
func (s *solver) chooseExchange(stage search.Stage) (from float64) {
	s.Phase = "exchange"
	trials := int(min(mostTrials, stage.Work()/(workPerTrial*int64(len(s.Problem.Machines)))))
	if trials = int(tune("TRIALS", float64(trials))); s.Budgeted() {
		trials = max(trials, 2) // the moves of an exchange may be better spent
	}
	start, outlook := s.Keep(), newForecast(s)
	trial := func(share float64) {
		s.planWaves(1, stage.Rest(share), cooling{0, tune("DEPTH", trialDepth)})
		s.Remember()
		outlook.learn()
		tracef("trial: I=%.1f cost=%.1f moves=%d", s.Imbalance(), s.Score().Cost, s.Moves())
	}
	if trials < 2 && s.Rules.Waves == 1 { // no time to start again
		trial(1)
		s.exchange(outlook.choose())
		return tune("REHEAT", reheat)
	}
	var best search.Kept
	for left := max(2, trials); left > 0 && !s.Pace.Interrupted(); left-- {
		if best.Plan.Returned != nil {
			returned := outlook.choose()
			s.Restore(&start)
			s.exchange(returned)
		}
		trial(1 / float64(left))
		if s.Optimal() {
			return 0
		}
		// A later choice knows more, so it wins a near tie.
		score := s.Score()
		if score.Cost *= 1 - trialNoise; best.Plan.Returned == nil || score.Better(&best.Score) {
			best = s.Keep()
		}
	}
	if best.Plan.Returned != nil && !s.Pace.Interrupted() {
		s.Restore(&start)
		s.exchange(best.Plan.Returned)
	}
	return 0
}
