package page

import (
	"math"

	"gonum.org/v1/plot"
)

// roundTicks marks a linear axis at multiples of 1, 2 or 5 times a power of ten. The library's own
// ticks are as few as three, and print a large amount in full.
type roundTicks struct{ whole bool }

const mostTicks = 7

func (t roundTicks) Ticks(low, high float64) []plot.Tick {
	least := (high - low) / mostTicks
	if t.whole {
		least = max(1, least)
	}
	step := roundSteps(least, 10*least)[0]
	var ticks []plot.Tick
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: Compact(i * step)})
	}
	return ticks
}

// logTicks marks a logarithmic axis at 1, 2 and 5 times each power of ten.
type logTicks struct{}

func (logTicks) Ticks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for _, value := range roundSteps(low, high) {
		ticks = append(ticks, plot.Tick{Value: value, Label: Compact(value)})
	}
	return ticks
}

func roundSteps(low, high float64) []float64 {
	var steps []float64
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, factor := range []float64{1, 2, 5} {
			if step := factor * math.Pow10(power); low <= step && step <= high {
				steps = append(steps, step)
			}
		}
	}
	return steps
}
