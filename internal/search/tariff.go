package search

// Tariff is a surcharge on moves that steers a search without being part of the score.
type Tariff struct {
	PerMove float64
	PerUnit []float64 // per resource, or nil
	// Stress, if not nil, is a surcharge on the cost of each machine, as a share of that cost.
	Stress []float64
}

// On returns the surcharge on a number of moves that carry moved.
func (t *Tariff) On(moves int, moved []int64) float64 {
	charge := float64(t.PerMove * float64(moves))
	for r, rate := range t.PerUnit {
		charge += float64(rate * float64(moved[r]))
	}
	return charge
}
