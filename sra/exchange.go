package sra

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

func (s *solver) mayExchange() bool { return len(s.Quotas) > 0 && !s.Rules.NoExchange }

func (s *solver) chooseExchange(base *search.Kept, stage search.Stage) {
	s.Phase = "exchange"
	trials := int(tune("TRIALS", 4))
	f := newForecast(s)
	var best search.Score
	chosen := base.Plan.Returned
	returned := chosen
	for i := range trials {
		s.planWaves(stage.Part(float64(i)/float64(trials), float64(i+1)/float64(trials)), tune("DEPTH", 0.6))
		s.Remember()
		score := s.Score()
		if i == 0 || score.Better(&best) {
			best, chosen = score, s.Plan().Returned
		}
		f.learn()
		returned = f.choose()
		tracef("trial %d: I=%.1f cost=%.1f moves=%d", i, s.Imbalance(), score.Cost, score.Moves)
		if i == trials-1 && trials > 1 {
			returned = chosen
		}
		s.Restore(base)
		s.exchange(returned)
	}
}

// exchange returns the given machines instead of those now closed, as far as they can be emptied.
func (s *solver) exchange(returned []model.MachineID) {
	wanted := make([]bool, len(s.Problem.Machines))
	for _, m := range returned {
		wanted[m] = true
	}
	type swap struct{ leaving, staying model.MachineID }
	var swaps []swap
	for _, class := range s.Quotas {
		var leaving, staying []model.MachineID
		for _, m := range class.Payers {
			if wanted[m] && !s.Closed(m) {
				leaving = append(leaving, m)
			} else if !wanted[m] && s.Closed(m) {
				staying = append(staying, m)
			}
		}
		bulk := func(m model.MachineID) (sum float64) {
			for r, unit := range s.Measure.MeanPerUnit() {
				if s.Problem.Resources[r].Transient {
					unit *= 4
				}
				sum += unit * float64(s.Problem.Usable(m, r))
			}
			return sum
		}
		order := func(a, b model.MachineID) int { return cmp.Compare(bulk(a), bulk(b)) }
		slices.SortStableFunc(leaving, order)
		slices.SortStableFunc(staying, order)
		for i := range leaving {
			swaps = append(swaps, swap{leaving[i], staying[i]})
		}
	}
	placer, e := s.NewPlacer(), s.Edit
	var shards []model.ShardID
	var paths [][]model.MachineID
	failed := 0
	for _, x := range swaps {
		e.Exchange(x.leaving, x.staying)
		if !e.End(e.Judge()) {
			failed++
			continue
		}
		shards, paths = s.Residents(x.leaving, shards[:0]), paths[:0]
		slices.SortFunc(shards, func(a, b model.ShardID) int { return cmp.Compare(s.Measure.Size(b), s.Measure.Size(a)) })
		for _, shard := range shards {
			paths = append(paths, slices.Clone(e.Path(shard)))
			e.Direct(shard, 1, x.staying)
			if !e.End(e.Judge() && e.Mends() > 0 && !e.Hot) && !placer.Place(shard, nil, true) {
				break
			}
		}
		if s.EndCount(x.leaving) > 0 {
			failed++
			for i, path := range paths {
				e.SetPath(shards[i], path)
			}
			e.Exchange(x.staying, x.leaving)
			e.End(e.Judge())
		}
	}
	tracef("exchanged %d, failed %d", len(swaps)-failed, failed)
}
