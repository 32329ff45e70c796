package search

import (
	"slices"

	"github.com/sra/sra/model"
)

// Tidy leaves out every move and exchange that the plan can do without, and pulls the other moves
// into the earliest wave that is safe.
func (s *Search) Tidy() {
	for changed := true; changed; {
		changed = s.prune() || s.undoExchanges() || s.hasten()
	}
}

// Shorten is one pass of Tidy over the moves.
func (s *Search) Shorten() {
	s.prune()
	s.hasten()
}

// lossless ends an edit, keeping it if it is safe and the plan is no worse for it.
func (e *Edit) lossless() bool {
	return e.End(len(e.touched) > 0 && e.Judge() && e.Acceptable(&Tariff{}, Noise))
}

// eachMove calls try for every move of the plan until that is a move no more, and reports whether
// any call returned true.
func (s *Search) eachMove(firstWave int, try func(shard model.ShardID, w int) bool) (changed bool) {
	for w := firstWave; w <= s.Waves(); w++ {
		before, after := s.layers[w-1].at, s.layers[w].at
		s.Edit.Work += int64(len(after)) * workPerVisitor
		for shard := range after {
			if before[shard] != after[shard] && try(model.ShardID(shard), w) {
				changed = true
			}
		}
	}
	return changed
}

// prune drops single moves. A shard that moves again goes straight to its next stop instead.
func (s *Search) prune() bool {
	e := s.Edit
	return s.eachMove(1, func(shard model.ShardID, w int) bool {
		stop, next := s.At(w, shard), w
		for next <= s.Waves() && s.At(next, shard) == stop {
			next++
		}
		for leaves := next; leaves >= w && (leaves == next || next <= s.Waves()); leaves-- {
			path := e.Path(shard)
			for i := w; i < next; i++ {
				if path[i] = path[w-1]; i >= leaves {
					path[i] = path[next]
				}
			}
			if e.SetPath(shard, path); e.lossless() {
				return true
			}
		}
		return false
	})
}

// hasten pulls moves into earlier waves.
func (s *Search) hasten() bool {
	e := s.Edit
	advance := func(shard model.ShardID, w, earlier int) {
		path := e.Path(shard)
		for i := earlier; i < w; i++ {
			path[i] = path[w]
		}
		e.SetPath(shard, path)
	}
	changed := s.eachMove(2, func(shard model.ShardID, w int) bool {
		for earlier := 1; earlier < w; earlier++ {
			if s.At(earlier-1, shard) == s.At(w-1, shard) && s.HasRoom(earlier, shard, s.At(w, shard)) {
				if advance(shard, w, earlier); e.lossless() {
					return true
				}
			}
		}
		return false
	})
	// Moves that free a resource for each other can advance only together.
	for w := 2; w <= s.Waves() && !changed; w++ {
		for shard := range model.ShardID(len(s.Problem.Shards)) {
			if s.At(w-1, shard) != s.At(w, shard) {
				advance(shard, w, w-1)
			}
		}
		changed = e.lossless()
	}
	return changed
}

// undoExchanges keeps a returned machine after all, and returns the one that took its shards.
func (s *Search) undoExchanges() (changed bool) {
	for m := range model.MachineID(len(s.closed)) {
		if !s.closed[m] {
			continue
		}
		for _, v := range slices.Clone(s.visitors[m]) {
			if heir := s.End(v.Shard); v.In(0) && s.class[heir] == s.class[m] && s.natives[heir] == 0 && s.undoExchange(m, heir) {
				changed = true
				break
			}
		}
	}
	return changed
}

func (s *Search) undoExchange(m, heir model.MachineID) bool {
	e := s.Edit
	e.Exchange(heir, m)
	for _, v := range slices.Clone(s.visitors[heir]) {
		path := e.Path(v.Shard)
		for w := range path {
			if path[w] == heir {
				path[w] = m
			}
		}
		e.SetPath(v.Shard, path)
	}
	return e.End(e.Judge() && e.Change.Moves < 0 && e.Acceptable(&Tariff{}, Noise))
}
