package nls

import (
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/trade"
)

// A descent ends once the last few rounds have lowered the cost by less than this share.
const (
	settledRounds = 4
	settledGain   = 0.002
)

// shadowStep is the most, in mean shards, by which a budget's shadow price changes in a round.
const shadowStep = 0.1

// descend makes improving moves of the three kinds until they dry up. It makes at least one round.
func (n *solver) descend(stage pace.Stage) {
	n.st.OpenWave(n.settings.Wave)
	for {
		before := n.st.Score()
		for range settledRounds {
			n.shadow.Adjust(n.st, 0, shadowStep*n.st.Measure.MeanSize())
			n.settings.Penalty = n.shadow.Penalty(0)
			n.trades.Round(&n.settings, n.visit)
			if stage.Over() {
				return
			}
		}
		if before.Cost-n.st.Score().Cost <= settledGain*before.Cost {
			return
		}
	}
}

func (n *solver) visit(block *search.Block, trader *trade.Trader) {
	for range block.Machines {
		n.rearrange(block, trader)
	}
	trader.Sweep(0) // the shifts and swaps of all pairs
}
