package bench

import (
	"math"
	"math/rand/v2"
	"testing"
)

// searchSurface searches a surface of imbalances, and returns the cell found and the true cheapest.
func searchSurface(surface map[cell]float64, level float64) (found, cheapest cell, ok bool) {
	const trials = 10
	g := grid{last: cell{adviceSteps, 4}, tried: map[cell]float64{}, level: level}
	for len(g.tried) < trials {
		next, more := g.next(trials - len(g.tried))
		if !more {
			break
		}
		if g.isTried(next) {
			panic("a trial was repeated")
		}
		g.tried[next] = surface[next]
	}
	found, ok = g.cheapest()
	g.tried = surface
	cheapest, _ = g.cheapest()
	return found, cheapest, ok
}

// randomSurface falls with machines and with waves, less with each, and is then scattered by noise.
func randomSurface(random *rand.Rand, noise float64) map[cell]float64 {
	perStep, perWave, floor := 0.02+0.2*random.Float64(), 0.2+random.Float64(), 200*random.Float64()
	surface := map[cell]float64{}
	for _, c := range (&grid{last: cell{adviceSteps, 4}}).cells() {
		surface[c] = (floor + 1000*math.Exp(-perStep*float64(c.step)-perWave*float64(c.waves))) * math.Exp(noise*random.NormFloat64())
	}
	return surface
}

func TestSearchIsExactOnAFallingSurface(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		surface := randomSurface(random, 0)
		for _, level := range surface {
			if found, cheapest, ok := searchSurface(surface, level); !ok || found != cheapest {
				t.Fatalf("found %v, %v; want %v", found, ok, cheapest)
			}
		}
	}
}

// With 2% of noise, neighbouring cells often swap places. Every cell's value serves as a level,
// the lucky ones too.
func TestSearchSurvivesNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	near, all := 0, 0
	for range 50 {
		surface := randomSurface(random, 0.02)
		for _, level := range surface {
			found, cheapest, ok := searchSurface(surface, level)
			if all++; ok && found.step <= cheapest.step+1 {
				near++
			}
		}
	}
	if near < all*97/100 {
		t.Errorf("%d of %d searches came within a step of the cheapest", near, all)
	}
}

func TestSearchLooksPastAnUnluckyTrial(t *testing.T) {
	surface := map[cell]float64{}
	for _, c := range (&grid{last: cell{adviceSteps, 4}}).cells() {
		surface[c] = float64(1000/c.waves - 10*c.step)
	}
	surface[cell{5, 4}] = 225 // where the bisection starts; its neighbours have 210 and 190
	if found, cheapest, _ := searchSurface(surface, 220); found != cheapest {
		t.Errorf("found %v, want %v", found, cheapest)
	}
}

func TestSearchTriesFewerWavesWhereMoreFail(t *testing.T) {
	surface := map[cell]float64{}
	for _, c := range (&grid{last: cell{adviceSteps, 4}}).cells() {
		surface[c] = []float64{1: 2000, 2: 400, 3: 550, 4: 700}[c.waves]
	}
	if found, cheapest, _ := searchSurface(surface, 450); found != cheapest {
		t.Errorf("found %v, want %v", found, cheapest)
	}
}
