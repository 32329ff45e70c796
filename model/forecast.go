package model

import (
	"fmt"
	"slices"
	"time"
)

// Day is the unit of retentions, and the time after which the next plan is expected.
const Day = 24 * time.Hour

// DefaultHorizon is how far ahead a plan looks. In two weeks a passing deviation fades, and a drift shows.
const DefaultHorizon = 14 * Day

// Forecast is what is expected of a shard. Its times count from the snapshot.
type Forecast struct {
	// Change is, per resource, the final demand less the present one. It may be shorter than the
	// resources, and the rest are then unchanged.
	Change []int64
	// GrowsFor is how long the shard is still written. A demand that rises does so evenly until then,
	// as a disk does. One that falls holds until then, as a write load does.
	GrowsFor time.Duration
	StaysFor time.Duration // until it is deleted or leaves its pool; 0 is for good
}

// ChangeOf returns the change in resource r. A nil forecast has none.
func (f *Forecast) ChangeOf(r int) int64 {
	if f == nil || r >= len(f.Change) {
		return 0
	}
	return f.Change[r]
}

// Leaves reports whether the shard is gone after so long.
func (f *Forecast) Leaves(within time.Duration) bool {
	return f != nil && f.StaysFor > 0 && f.StaysFor <= within
}

// HasForecast reports whether any shard is expected to change or to leave.
func (p *Problem) HasForecast() bool {
	return slices.ContainsFunc(p.Shards, func(s Shard) bool { return s.Forecast != nil })
}

// writtenPools marks the pools in which some shard is still written.
func (p *Problem) writtenPools() []bool {
	written := make([]bool, len(p.Pools))
	for _, shard := range p.Shards {
		written[shard.Pool] = written[shard.Pool] || shard.Forecast != nil && shard.Forecast.GrowsFor > 0
	}
	return written
}

// DemandAt returns the demand of shard s in resource r after so long.
func (p *Problem) DemandAt(s ShardID, r int, after time.Duration) int64 {
	if p.Shards[s].Forecast.Leaves(after) {
		return 0
	}
	return p.demandIfStaying(s, r, after)
}

func (p *Problem) demandIfStaying(s ShardID, r int, after time.Duration) int64 {
	f, demand := p.Shards[s].Forecast, p.Demand.Row(int(s))[r]
	switch change := f.ChangeOf(r); {
	case change == 0 || after == 0:
		return demand
	case after >= f.GrowsFor:
		return max(0, demand+change)
	case change > 0:
		return demand + int64(float64(change)*float64(after)/float64(f.GrowsFor))
	default:
		return demand
	}
}

func (p *Problem) validateForecasts() error {
	totals := make([]int64, len(p.Resources))
	for s := range ShardID(len(p.Shards)) {
		f := p.Shards[s].Forecast
		if f != nil && (f.GrowsFor < 0 || f.StaysFor < 0 || len(f.Change) > len(p.Resources)) {
			return fmt.Errorf("shard %q: its forecast has a negative time, or more changes than there are resources", p.Shards[s].ID)
		}
		for r, demand := range p.Demand.Row(int(s)) {
			growth := max(0, f.ChangeOf(r))
			if growth > MaxTotal-totals[r]-demand {
				return fmt.Errorf("shard %q: it takes the total final demand of %q past %d; use a larger unit", p.Shards[s].ID, p.Resources[r].Name, MaxTotal)
			}
			totals[r] += demand + growth
		}
	}
	return nil
}
