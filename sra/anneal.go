package sra

import (
	"math"
"slices"
"github.com/sra/sra/model"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
)

func (s *solver) planWaves(stage search.Stage, depth float64) {
	waves := s.Rules.Waves
	early := tune("EARLY", 0.2)
	for w := 1; w <= waves; w++ {
		if w > s.Waves() {
			s.OpenWave(s.Waves() + 1)
		}
		if w < waves {
			s.anneal(w, stage.Part(early*float64(w-1), early*float64(w)), min(depth, tune("EDEPTH", 0.5)))
		} else {
			s.anneal(w, stage.Part(early*float64(w-1), 1), depth)
		}
	}
}

func (s *solver) anneal(wave int, stage search.Stage, depth float64) {
	size := s.Measure.MeanSize()
	first, last := size*tune("P0", 1), size*tune("P1", 0.003)
	kappa, b0, b1, gamma := tune("K", 0.1), tune("B0", 16), tune("B1", 128), tune("G", 1)
	terms := trade.Terms{Wave: wave}
	var toll search.Toll
	machines := int64(len(s.Problem.Machines))
	perMachine := max(1, min(int64(tune("VISIT", 30000)), stage.Work()/int64(tune("ROUNDS", 60))/machines))
	next := 0.0
	alpha, rel := tune("ALPHA", 0), tune("REL", 2)
	memory := tune("MEM", 0.7)
	stress, avg := make([]float64, machines), make([]float64, machines)
	var costs []float64
	price, was := first, 0.0
	eps := tune("EPS", 0.03)
	var sum trade.Counts
	base := size * s.Options.MinGain
	if s.Options.Pure {
		base = 0
	}
	for !stage.Over() && !s.Optimal() {
		raw := stage.Progress()
		x := math.Pow(raw, gamma) * depth
		costs = costs[:0]
		for m := range avg {
			c := s.Cost(model.MachineID(m))
			avg[m] = memory*avg[m] + (1-memory)*c
			if s.Kept(model.MachineID(m)) && m%(1+len(avg)/200) == 0 {
				costs = append(costs, c)
			}
		}
		slices.Sort(costs)
		median := max(costs[len(costs)/2], 1e-9)
		last = min(price, median*eps)
		price *= math.Pow(last/price, (x-was)/(1-was))
		was = x
		fade := min(1, max(0, (0.97-raw)/tune("FADE", 0.15)))
		for m := range avg {
			stress[m] = alpha * fade * avg[m] / (avg[m] + rel*median)
		}
		temperature := kappa * price
		if raw > 0.97 {
			temperature = 0
		}
		terms.Tariff = toll.Tariff(s.State, max(0, price-base))
		terms.Tariff.Stress = stress
		terms.Bundles = int(b0*math.Pow(b1/b0, x)+4) / 8 * 8
		s.Round(func(b *search.Block) {
			t := s.traders[b.Worker]
			t.Open(b, &terms)
			t.Sweep(temperature, perMachine*int64(len(b.Machines)))
			t.Close()
		})
		c := trade.Collect(s.traders)
		s.Evaluations += c.Evaluations
		sum.Pairs += c.Pairs
		sum.Trades += c.Trades
		sum.Evaluations += c.Evaluations
		if raw >= next && depth == 1 {
			next += 0.05
			tracef("x=%.2f price=%.4f I=%.2f moves=%d pairs=%d trades=%d evals/pair=%d B=%d", raw, price, s.Imbalance(), s.Moves(), sum.Pairs, sum.Trades, sum.Evaluations/max(1, sum.Pairs), terms.Bundles)
			sum = trade.Counts{}
		}
	}
}
