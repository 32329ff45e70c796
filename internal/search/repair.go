package search

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

const (
	// idleWaves is how many more waves in a row may mend nothing before repair gives up.
	idleWaves = 2
	// chainsPerOffender is how many ejection chains may fail in a row, for each shard in violation.
	chainsPerOffender = 300
	// chainShare is the part of the work left that one pass of chains may take.
	chainShare = 0.1
	// wantingTried is how many machines below their least count each shard is offered to.
	wantingTried = 6
)

// Repair lessens the violations as far as it can, most urgent first, and opens waves as it needs them.
func (s *Search) Repair() {
	defer s.Tick()
	for idle := 0; s.Broken() && idle <= idleWaves; idle++ {
		before := s.ledger.severity
		for s.Broken() && s.repairDirectly() {
		}
		s.repairByChains()
		if s.ledger.severity.Compare(&before) < 0 {
			idle = 0
		}
		if !s.Broken() || s.Waves() == s.Rules.Waves || s.Pace.Interrupted() {
			break
		}
		s.OpenWave(s.Waves() + 1)
	}
}

// offender is a shard whose removal would lessen a violation.
type offender struct {
	shard   model.ShardID
	urgency int // the rank of that violation, or -1 for a stranded shard
	size    float64
}

// offenders lists the movable shards in violation, the most urgent and then the largest first.
func (s *Search) offenders() []offender {
	var list []offender
	zoneExcess := s.zoned && s.ledger.severity.Rules[model.RankSpread] > 0
	for i := range s.Problem.Shards {
		shard, m := model.ShardID(i), s.End(model.ShardID(i))
		if s.Problem.Shards[i].Pinned || m != model.Unassigned && !zoneExcess && s.standing[m].severity.None() {
			continue
		}
		if urgency, offends := s.urgency(shard); offends {
			list = append(list, offender{shard, urgency, s.Measure.Size(shard)})
		}
	}
	s.Edit.Work += int64(len(s.Problem.Shards)) * workPerProbe
	slices.SortStableFunc(list, func(a, b offender) int {
		return cmp.Or(a.urgency-b.urgency, cmp.Compare(b.size, a.size))
	})
	return list
}

// urgency lifts a shard off its machine to see which violation that lessens.
func (s *Search) urgency(shard model.ShardID) (urgency int, offends bool) {
	switch m := s.End(shard); {
	case m == model.Unassigned:
		return int(model.RankUnassigned), true
	case s.closed[m]:
		return -1, true
	}
	e := s.Edit
	e.Route(shard, s.Waves(), model.Unassigned)
	e.rate()
	rank := slices.IndexFunc(e.Change.Severity.Rules[:], func(change float64) bool { return change < -Noise })
	e.Rollback()
	return rank, rank >= 0
}

// wanting lists the kept machines that may hold fewer shards than they should.
func (s *Search) wanting() []model.MachineID {
	var list []model.MachineID
	for m := range model.MachineID(len(s.standing)) {
		hasLeast := s.leastSum[m] > 0 || s.Problem.Machines[m].Count.Least > 0
		if hasLeast && s.Kept(m) && s.standing[m].severity.Rules[model.RankSpread] > 0 {
			list = append(list, m)
		}
	}
	return list
}

// repairDirectly tries single moves, and reports whether any helped.
func (s *Search) repairDirectly() (helped bool) {
	placer := s.NewPlacer()
	for i, o := range s.offenders() {
		if i%256 == 255 {
			if s.Tick(); s.Pace.Interrupted() && o.urgency >= 0 {
				return false
			}
		}
		if _, offends := s.urgency(o.shard); offends && placer.Place(o.shard, false) {
			helped = true
		}
	}
	return s.fillWanting() || helped
}

// fillWanting offers every shard to some of the machines that have too few.
func (s *Search) fillWanting() (helped bool) {
	wanting, e := s.wanting(), s.Edit
	if len(wanting) == 0 {
		return false
	}
	for _, i := range s.Rand.Perm(len(s.Problem.Shards)) {
		shard, start := model.ShardID(i), s.Rand.IntN(len(wanting))
		for k := range min(wantingTried, len(wanting)) {
			m := wanting[(start+k)%len(wanting)]
			if s.standing[m].severity.Rules[model.RankSpread] > 0 && s.HasRoom(s.Waves(), shard, m) {
				e.Direct(shard, s.Waves(), m)
				helped = e.End(e.Judge() && e.Mends() > 0) || helped
			}
		}
		if s.Pace.Interrupted() {
			return false
		}
	}
	return helped
}

// repairByChains tries ejection chains from random offenders, until they stop helping.
func (s *Search) repairByChains() {
	stage := s.Pace.Stage(chainShare)
	for helped := true; helped && s.Broken(); {
		offenders, wanting := s.offenders(), s.wanting()
		helped = false
		for try := range chainsPerOffender * (len(offenders) + len(wanting)) {
			if try%256 == 255 {
				// No plan may be given while shards are stranded, so time does not end that repair.
				if s.Tick(); s.Pace.Interrupted() || s.ledger.severity.Stranded == 0 && stage.Over() {
					return
				}
			}
			if s.mendByChain(offenders, wanting) {
				if helped = true; !s.Broken() {
					return
				}
			}
		}
	}
}

func (s *Search) mendByChain(offenders []offender, wanting []model.MachineID) bool {
	e, pick := s.Edit, s.Rand.IntN(len(offenders)+len(wanting))
	switch {
	case s.Rand.IntN(16) == 0 && s.Chain.ProposeExchange():
	case pick < len(offenders):
		s.Chain.Propose(offenders[pick].shard, model.Unassigned)
	default:
		s.Chain.Propose(model.ShardID(s.Rand.IntN(len(s.Problem.Shards))), wanting[pick-len(offenders)])
	}
	return s.Chain.Close() && e.End(e.Mends() > 0)
}
