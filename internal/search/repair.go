package search

import "github.com/sra/sra/model"

const (
	// idleWaves is how many more waves in a row may mend nothing before repair gives up.
	idleWaves = 2
	// wantingTried is how many machines below their least count each shard is offered to.
	wantingTried = 6
	// repairShare is the most of the work left that ejection chains may take.
	repairShare = 0.6
)

// Repair lessens the violations as far as it can, most urgent first, and opens waves as it needs them.
func (s *Search) Repair() {
	defer s.Tick()
	stage := s.Pace.Stage(repairShare)
	for idle := 0; s.Broken() && idle <= idleWaves; idle++ {
		before := s.ledger.severity
		s.repairGreedily()
		s.repairByChains(stage)
		if s.ledger.severity.Compare(&before) < 0 {
			idle = 0
		}
		if !s.Broken() || s.Waves() == s.Rules.Waves || s.mustStop() {
			break
		}
		s.OpenWave(s.Waves() + 1)
	}
}

// mustStop reports whether even a repair by single moves has to end. No plan may be given while
// shards are stranded, so then it goes on.
func (s *Search) mustStop() bool {
	return s.ledger.severity.Stranded == 0 && (s.Pace.Interrupted() || s.Pace.Timed() && s.Pace.Done() >= 1)
}

// tactic is a way to place the shards in violation one at a time.
type tactic struct {
	smallestFirst bool // places the most shards where not all fit
	snug          bool // fills machines up instead of balancing them, which keeps room in one piece
}

// repairGreedily tries each tactic until one mends everything, and keeps the best.
func (s *Search) repairGreedily() {
	start, waves := s.Keep(), s.Waves()
	best := start
	for i, t := range []tactic{{}, {snug: true}, {snug: true, smallestFirst: true}} {
		if i > 0 {
			s.Restore(&start)
			s.OpenWave(waves)
		}
		for helped := true; helped && s.Broken(); {
			helped = s.repairDirectly(t)
		}
		if !s.Broken() {
			return
		}
		if s.ledger.severity.Compare(&best.Score.Severity) < 0 {
			best = s.Keep()
		}
		if s.mustStop() {
			break
		}
	}
	s.Restore(&best)
	s.OpenWave(waves)
}

// repairDirectly tries single moves, and reports whether any helped.
func (s *Search) repairDirectly(t tactic) (helped bool) {
	placer := s.NewPlacer()
	placer.snug = t.snug
	for i, o := range s.offenders(t) {
		if s.pause(i) {
			return false
		}
		if _, offends := s.urgency(o.shard); offends && placer.Place(o.shard, false) {
			helped = true
		}
	}
	return s.fillWanting() || helped
}

// pause reports progress at every so many steps of a repair, and whether it has to end.
func (s *Search) pause(step int) bool {
	if every := 64 + len(s.standing)/16; step%every != every-1 {
		return false
	}
	s.Tick()
	return s.mustStop()
}

// wanting lists the kept machines that may hold fewer shards than they should.
func (s *Search) wanting() []model.MachineID {
	var list []model.MachineID
	for m := range model.MachineID(len(s.standing)) {
		hasLeast := s.leastSum[m] > 0 || s.Problem.Machines[m].Count.Least > 0
		if hasLeast && s.Kept(m) && s.standing[m].severity.Rules[model.RankCount] > 0 {
			list = append(list, m)
		}
	}
	return list
}

// fillWanting offers every shard to some of the machines that have too few.
func (s *Search) fillWanting() (helped bool) {
	wanting, e := s.wanting(), s.Edit
	if len(wanting) == 0 {
		return false
	}
	for step, i := range s.Rand.Perm(len(s.Problem.Shards)) {
		shard, start := model.ShardID(i), s.Rand.IntN(len(wanting))
		for k := range min(wantingTried, len(wanting)) {
			m := wanting[(start+k)%len(wanting)]
			if s.standing[m].severity.Rules[model.RankCount] > 0 && s.HasRoom(s.Waves(), shard, m) {
				e.Direct(shard, s.Waves(), m)
				helped = e.End(e.Judge() && e.Mends() > 0) || helped
			}
		}
		if s.pause(step) {
			return false
		}
	}
	return helped
}
