package advise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// searchSurface searches a surface of imbalances, and returns the cell found and the true cheapest.
func searchSurface(surface map[cell]float64, level float64) (found, cheapest cell, ok bool) {
	const trials = 10
	g := grid{last: cell{adviceSteps, 4}, tried: map[cell]float64{}, level: level}
	for len(g.tried) < trials {
		next, more := g.next()
		if !more {
			break
		}
		if _, tried := g.tried[next]; tried {
			panic("a trial was repeated")
		}
		g.tried[next] = surface[next]
	}
	cells := g.cells()
	at := slices.IndexFunc(cells, g.meets)
	g.tried = surface
	return cells[max(0, at)], cells[slices.IndexFunc(cells, g.meets)], at >= 0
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
			all++
			if ok && found.step <= cheapest.step+1 {
				near++
			}
		}
	}
	if near < all*95/100 {
		t.Errorf("%d of %d searches came within a step of the cheapest", near, all)
	}
}

func TestSearchLooksPastAnUnluckyTrial(t *testing.T) {
	surface := map[cell]float64{}
	for _, c := range (&grid{last: cell{adviceSteps, 4}}).cells() {
		surface[c] = float64(1000/c.waves - 10*c.step)
	}
	surface[cell{3, 4}], surface[cell{3, 3}] = 225, 215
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
