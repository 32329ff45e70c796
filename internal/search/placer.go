package search

import "github.com/sra/sra/model"

const (
	// placerChoices is how many machines that accept a shard are compared.
	placerChoices = 12
	// placerProbes is how many machines a shard may look at, on average. It keeps a cluster without
	// room from taking time in proportion to shards × machines.
	placerProbes = 256
	// placerReserve is how many more probes all shards have together.
	placerReserve = 20_000_000
)

// Placer finds new machines for shards that must move, one shard at a time.
type Placer struct {
	s      *Search
	probes int  // left
	snug   bool // prefer the machine with the least room, not the best balance

	found   bool
	wave    int
	machine model.MachineID
	change  Score
}

// NewPlacer returns a placer for one pass over some shards.
func (s *Search) NewPlacer() *Placer { return &Placer{s: s, probes: placerReserve} }

// Place moves a shard so as to lessen the violations, to the best of a sample of the machines that
// accept it, and reports whether it could. If the move is optional it makes no hot spot.
func (p *Placer) Place(shard model.ShardID, optional bool) bool {
	s := p.s
	p.found, p.probes = false, p.probes+placerProbes
	pool := s.hosts(shard)
	start, choices := s.Rand.IntN(max(1, len(pool))), 0
	for i := 0; i < len(pool) && (choices < placerChoices || p.snug) && p.probes > 0; i++ {
		if p.probes--; p.try(shard, pool[(start+i)%len(pool)], optional) {
			choices++
		}
	}
	if !p.found {
		return false
	}
	s.Edit.Direct(shard, p.wave, p.machine)
	return s.Edit.End(s.Edit.Judge())
}

// try reports whether machine m accepts the shard in some wave, and notes it if it is the best yet.
func (p *Placer) try(shard model.ShardID, m model.MachineID, optional bool) bool {
	s, e := p.s, p.s.Edit
	if e.Work += workPerProbe; s.closed[m] || m == s.End(shard) {
		return false
	}
	for w := 1; w <= s.Waves(); w++ {
		if m != s.At(0, shard) && (!s.HasRoom(w, shard, m) || e.Bars(w, shard, m)) {
			continue
		}
		p.probes -= 8 // a judgement costs as much as several probes
		e.Direct(shard, w, m)
		accepts := e.Judge() && e.Mends() > 0 && (!optional || !e.Hot())
		if accepts && p.snug {
			e.Change.Heat, e.Change.Cost = 0, 0
			for r := range s.weights {
				room := s.freeRoom(m, r)
				e.Change.Cost += float64(room * room)
			}
		}
		if accepts && (!p.found || e.Change.Better(&p.change)) {
			p.found, p.wave, p.machine, p.change = true, w, m, e.Change
		}
		if e.Rollback(); accepts {
			return true
		}
	}
	return false
}
