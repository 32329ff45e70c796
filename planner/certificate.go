package planner

import (
	"context"

	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/bound/peak"
	"github.com/sra/sra/internal/primary"
)

// closedGap is the difference, in points, below which an imbalance has met its bound.
const closedGap = 1e-6

// prove finds the bounds on any plan for the request. They know no forecast or promotion, and say little of
// a plan that is held to an earlier one.
func (pl *planning) prove(ctx context.Context) bound.Certificate {
	options := pl.options
	if pl.Bare || pl.From != nil || options.Horizon > 0 || primary.Matters(pl.problem, &options) {
		return bound.Certificate{}
	}
	announce(&options, PhaseBound)
	options.NoExchange = options.NoExchange || pl.Algorithm == NLS // which borrows no machine
	return bound.Certify(ctx, pl.problem, &options)
}

// certify adds to the metrics the bounds that hold for the plan.
func (r *Result) certify(c bound.Certificate) {
	m := &r.Metrics
	if len(m.Violations) == 0 {
		m.LowerBound, m.CostBound, m.Gap = &c.Imbalance, &c.Cost, new(0.0)
		if above := m.ImbalanceAfter - c.Imbalance; above > closedGap {
			*m.Gap = above / m.ImbalanceAfter
		}
	}
	if c.Peaks == nil || !peak.Holds(&r.Replay.SeverityAfter) {
		return
	}
	r.peaks = c.Peaks
	for i := range m.Resources {
		highest := 0.0
		for pool, machines := range r.Replay.Limits.Problem.PoolMembers() {
			highest = max(highest, wholeBound(r.Replay, machines, i, c.Peaks[pool][i].Percent))
		}
		m.Resources[i].PeakBound = &highest
	}
}
