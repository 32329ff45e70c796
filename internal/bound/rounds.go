package bound

const (
	sweeps              = 8 // over all blocks after a round; they cost little beside finding the options
	speedUp, slowDown   = 1.5, 0.7
	boldness            = 12 // the shortfall, as a multiple of the progress, above which the pace falls
	leastPace, mostPace = 1e-3, 1e9
)

// average moves the mean towards the prices, once so large a share of the blocks has had its turn.
func (m *master) average(share float64) {
	for n, price := range m.prices {
		m.mean[n] += min(1, 2*share) * (price - m.mean[n])
	}
	m.steps += len(m.prices)
}

// endRound moves the centres to the prices and balances the blocks. If the mixes were far from the
// best options, the prices are running ahead of them, and the pace falls. When cooling it falls
// anyway, since a bound suffers more from noisy prices than from slow ones.
func (m *master) endRound(cooling bool) {
	progress := 0.0
	for n, r := range m.rows {
		progress += r.surplus * (m.prices[n] - r.centre)
	}
	switch {
	case cooling:
		m.pace *= slowDown * slowDown
	case m.shortfall > boldness*progress:
		m.pace *= slowDown
	default:
		m.pace *= speedUp
	}
	m.pace = min(max(m.pace, leastPace), mostPace)
	m.calm, m.shortfall = max(m.calm/4, m.shortfall+progress), 0
	for n := range m.rows {
		m.rows[n].centre = m.prices[n]
		m.reprice(n)
	}
	for range sweeps {
		for block := range m.blocks {
			m.balance(block)
		}
	}
	m.steps += 10*len(m.rows) + 4*sweeps*len(m.blocks)
}

// estimate returns the cost of the blocks' mixes with their surplus priced, which tends to the
// best bound.
func (m *master) estimate() (value float64) {
	for _, options := range m.blocks {
		for _, o := range options {
			value += o.share * o.cost
		}
	}
	for n, r := range m.rows {
		value += r.surplus * m.prices[n]
	}
	return value
}
