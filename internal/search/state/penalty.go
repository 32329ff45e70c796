package state

// Penalty steers a search without being part of the score.
type Penalty struct {
	PerMove float64
	PerUnit []float64 // per resource: on the demand moved; or nil
	Weights []float64 // per machine: the share by which its cost counts more; or nil
}

// Times returns the penalty on moves, multiplied by a factor. It has no Weights.
func (p Penalty) Times(factor float64) Penalty {
	scaled := Penalty{PerMove: float64(factor * p.PerMove)}
	for _, rate := range p.PerUnit {
		scaled.PerUnit = append(scaled.PerUnit, factor*rate)
	}
	return scaled
}

// On returns the penalty on a number of moves that carry moved.
func (p *Penalty) On(moves int, moved []int64) float64 {
	penalty := float64(p.PerMove * float64(moves))
	for r, rate := range p.PerUnit {
		penalty += float64(rate * float64(moved[r]))
	}
	return penalty
}
