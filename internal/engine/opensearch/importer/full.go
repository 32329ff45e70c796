package importer

import (
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// nearlyFull is the share of its low watermark at which the balancer is taken to have stopped filling a node.
const nearlyFull = 0.98

// leaveFullNodes cordons those that a balancer that weighs bytes leaves light only because they are full. It
// would fill any room that a plan made there. A node that is past its high watermark is still relieved.
func (b *builder) leaveFullNodes() {
	p, weights := b.Problem, b.settings.Weights()
	if weights.PerByte == 0 {
		return
	}
	ofNode, stored := make([]float64, len(p.Machines)), make([]int64, len(p.Machines))
	ofPool, serving := make([]float64, len(p.Pools)), make([]float64, len(p.Pools))
	for _, c := range b.copies {
		if shard := &p.Shards[c.id]; shard.Home != model.Unassigned {
			weight := weights.PerCopy + c.furtherWeight(weights)
			ofNode[shard.Home] += weight
			ofPool[shard.Pool] += weight
			stored[shard.Home] += c.size
		}
	}
	for _, machine := range p.Machines {
		if machine.Serving() {
			serving[machine.Pool]++
		}
	}
	for m := range model.MachineID(len(p.Machines)) {
		machine := &p.Machines[m]
		full := float64(stored[m]) > nearlyFull*float64(p.FillLimit.Row(int(m))[importing.Disk]) && stored[m] <= p.Usable(m, importing.Disk)
		if machine.Serving() && full && ofNode[m]+weights.PerCopy+weights.PerIndexCopy < ofPool[machine.Pool]/serving[machine.Pool] {
			machine.State = model.Cordon
			b.Assumptions.Add("these nodes are left nearly full, as the cluster's balancer would fill any room made on them unless "+api.DiskWeightKey+" is 0", machine.ID)
		}
	}
	for _, c := range b.copies {
		if shard := &p.Shards[c.id]; b.cordoned(shard.Home) {
			shard.Pinned = true
		}
	}
}
