package importer

import (
	"slices"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

const (
	balancePrefix = api.AllocationPrefix + "balance."
	// From 8.6 Elasticsearch adds a node's bytes and its forecast write load to its counts.
	diskWeightKey  = balancePrefix + "disk_usage"
	writeWeightKey = balancePrefix + "write_load"
)

// followOtherWeights deals with a balancer that looks at more than counts.
func (b *builder) followOtherWeights() {
	if b.settings.Number(diskWeightKey) > 0 || b.settings.Number(writeWeightKey) > 0 {
		b.Notes.Add("the cluster's balancer also weighs bytes or write load, so it may move some shards after the plan; " +
			"to prevent that, set " + diskWeightKey + " and " + writeWeightKey + " to 0")
	}
	if b.settings[balancePrefix+"prefer_primary"] == "true" {
		b.Notes.Add("the cluster's balancer also spreads primaries, so it may move some shards after the plan")
	}
	// With even counts, a difference that outweighs one copy sets the balancer off.
	if b.bytesApart()*b.settings.Number(diskWeightKey) > nodeWeight {
		b.evenOutBytes()
		b.Notes.Add("the disks differ in size, and the balancer would undo a plan that fills them equally, " +
			"so this one evens out bytes as the balancer does; to even out fill, set " + diskWeightKey + " to 0 and import again")
	}
}

// bytesApart returns by how much two nodes of a pool would differ at most if they were equally full.
func (b *builder) bytesApart() (apart float64) {
	p := b.Problem
	measure := model.NewMeasure(p)
	for pool, sizes := range b.usableDisks() {
		apart = max(apart, measure.Target(pool)[importing.Disk]/100*float64(slices.Max(sizes)-slices.Min(sizes)))
	}
	return apart
}

// usableDisks lists, by pool, those of the nodes that may keep shards.
func (b *builder) usableDisks() map[model.PoolID][]int64 {
	sizes := map[model.PoolID][]int64{}
	for m, machine := range b.Problem.Machines {
		if machine.State != model.Drain {
			sizes[machine.Pool] = append(sizes[machine.Pool], b.Problem.Usable(model.MachineID(m), importing.Disk))
		}
	}
	return sizes
}

// evenOutBytes leaves the disks as limits, and balances the same demands against one capacity for
// a whole pool. That is its largest disk's, so it limits nothing.
func (b *builder) evenOutBytes() {
	p, sizes := b.Problem, b.usableDisks()
	capacity := func(m model.MachineID) int64 {
		return slices.Max(append([]int64{p.Usable(m, importing.Disk)}, sizes[p.Machines[m].Pool]...))
	}
	b.AddResource(model.Resource{Name: "bytes", Unit: model.Bytes, Weight: 1}, capacity, func(s model.ShardID) int64 { return p.Demand.Row(int(s))[importing.Disk] })
	p.Resources[importing.Disk].Weight = 0
}
