package series

import (
	"math"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/model"
)

const (
	// measuredWrites is the resource of an import that has sampled the load of indexing.
	measuredWrites = "indexing"
	// One copy may be much of a machine's writes, and then no plan can make them even. So the busiest copy
	// weighs at most busiestPoints.
	busiestPoints = 5
	// writesTolerance is in points, of which the mean machine has 50. No day's writes are foretold more exactly.
	writesTolerance = 3
)

// expectWrites ends the write load of each index with its growth. Where no load was measured, the speed
// of that growth stands for it.
func expectWrites(p *model.Problem, members []*member, matter bool, notes *importing.Notes) {
	r := p.ResourceNamed(measuredWrites)
	if r < 0 {
		if !matter || !addWrites(p, members) {
			return
		}
		r = len(p.Resources) - 1
		notes.Add("no load of indexing was measured, so the resource writes stands for it: the bytes by which a copy grows in a day")
	}
	for s := range model.ShardID(len(p.Shards)) {
		if f := p.Shards[s].Forecast; f != nil && f.GrowsFor > 0 {
			f.Change = append(f.Change, 0)[:len(p.Resources)]
			f.Change[r] = -p.OwnDemand(s, r)
		}
	}
}

// addWrites adds the resource, unless nothing is written.
func addWrites(p *model.Problem, members []*member) bool {
	demand := make([]int64, len(p.Shards))
	daily := 0.0
	for _, m := range members {
		for _, s := range m.Copies {
			if m.growsFor > 0 {
				demand[s] = int64(m.growth / float64(m.shards) * float64(model.Day) / float64(rounded(m.growsFor)))
			}
			daily += float64(demand[s])
		}
	}
	if daily == 0 || daily > float64(model.MaxTotal/8) {
		return false
	}
	equal := func(model.MachineID) int64 { return 1 }
	p.AddResource(model.Resource{Name: "writes", Unit: model.Bytes, Tolerance: writesTolerance, BalanceOnly: true}, equal, func(s model.ShardID) int64 { return demand[s] })
	writes, measure, busiest := &p.Resources[len(p.Resources)-1], model.NewMeasure(p), 0.0
	for s, shard := range p.Shards {
		if shard.Home != model.Unassigned {
			busiest = max(busiest, measure.Utilization(shard.Home, len(p.Resources)-1, demand[s]))
		}
	}
	writes.Weight = math.Ceil(100*min(1, busiestPoints/busiest)) / 100
	return true
}
