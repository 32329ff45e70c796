package schedule

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// ChooseSenders orders the moves of each wave, which decides where a replica is read from when its primary
// moves too. Replicas go first, so that a new machine need not send while it is being filled. One follows
// its primary only where the primary's old machine has more to copy than the new one would, as in a drain.
func ChooseSenders(p *model.Problem, plan *model.Plan, network *model.Network) {
	t := newTraffic(p, network)
	at := p.Homes()
	for _, wave := range plan.Waves {
		for _, move := range wave {
			t.add(network.Sender(move, at), move)
		}
		for _, move := range wave {
			at[move.Shard] = move.To
		}
	}
	const primary, replicaLast = 1, 2 // any other move has turn 0
	for _, wave := range plan.Waves {
		turn, primaries := map[model.ShardID]int{}, map[model.ShardID]model.Move{}
		for _, move := range wave {
			if p.Shards[move.Shard].Primary {
				turn[move.Shard], primaries[move.Shard] = primary, move
			}
		}
		for _, move := range wave {
			source, isReplica := network.Primary(move.Shard)
			lead, moves := primaries[source]
			if isReplica && moves && lead.From != model.Unassigned && t.handOver(lead, network.Size(move.Shard)) {
				turn[move.Shard] = replicaLast
			}
		}
		slices.SortFunc(wave, func(a, b model.Move) int {
			return cmp.Or(cmp.Compare(turn[a.Shard], turn[b.Shard]), cmp.Compare(a.Shard, b.Shard))
		})
	}
}

// traffic is what each machine sends and receives, in amounts of the copied resource.
type traffic struct {
	network        *model.Network
	sent, received []int64
}

func newTraffic(p *model.Problem, network *model.Network) traffic {
	return traffic{network, make([]int64, len(p.Machines)), make([]int64, len(p.Machines))}
}

func (t traffic) add(sender model.MachineID, move model.Move) {
	size := t.network.Size(move.Shard)
	t.received[move.To] += size
	if sender != model.Unassigned {
		t.sent[sender] += size
	}
}

// seconds returns how long machine m would take if it had that much more to send.
func (t traffic) seconds(m model.MachineID, more int64) float64 {
	return float64(t.network.Traffic(m, t.sent[m]+more, t.received[m])) / t.network.Rate(m)
}

// handOver lets the target of a primary's move send a copy in place of its source, if both are then done sooner.
func (t traffic) handOver(primary model.Move, size int64) bool {
	if max(t.seconds(primary.From, -size), t.seconds(primary.To, size)) >= t.seconds(primary.From, 0) {
		return false
	}
	t.sent[primary.From] -= size
	t.sent[primary.To] += size
	return true
}
