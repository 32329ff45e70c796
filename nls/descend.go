package nls

import (
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
)

// A descent ends once the last few rounds have lowered the cost by less than this share.
const (
	settledRounds = 4
	settledGain   = 0.002
)

// tollStep is the most, in mean shards, by which a budget's shadow price changes in a round.
const tollStep = 0.1

// descend makes improving moves of the three kinds until they dry up. It makes at least one round.
func (n *solver) descend(stage search.Stage) {
	n.OpenWave(n.terms.Wave)
	for {
		before := n.Score()
		for range settledRounds {
			n.toll.Adjust(n.State, 0, tollStep*n.Measure.MeanSize())
			n.terms.Tariff = n.toll.Tariff(0)
			n.Round(n.visit)
			n.Evaluations += trade.Collect(n.traders).Evaluations
			if stage.Over() {
				return
			}
		}
		if before.Cost-n.Score().Cost <= settledGain*before.Cost {
			return
		}
	}
}

func (n *solver) visit(block *search.Block) {
	trader := n.traders[block.Worker]
	trader.Open(block, &n.terms)
	for range block.Machines {
		n.rearrange(block, trader)
	}
	trader.Sweep(0) // the shifts and swaps of all pairs
	trader.Close()
}
