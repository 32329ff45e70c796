package progress

import (
	"slices"

	"github.com/sra/sra/model"
)

// NoCopy stands for a shard that the placement lacks.
const NoCopy model.ShardID = -1

// groupKey names the same replicas in any snapshot. A shard without a group is a group by itself.
type groupKey struct{ group, shard string }

func keyOf(p *model.Problem, s int) groupKey {
	if shard := &p.Shards[s]; shard.Group != model.NoGroup {
		return groupKey{group: p.Groups[shard.Group].Name}
	}
	return groupKey{shard: p.Shards[s].ID}
}

// MachineID returns "" for model.Unassigned, as a plan table does.
func MachineID(p *model.Problem, m model.MachineID) string {
	if m == model.Unassigned {
		return ""
	}
	return p.Machines[m].ID
}

// holders lists a group's copies by the id of their machine.
type holders map[string][]model.ShardID

// move takes a copy from one machine to another: the preferred one if it is there, or else any.
func (h holders) move(from, to string, preferred model.ShardID) model.ShardID {
	i := max(0, slices.Index(h[from], preferred))
	s := h[from][i]
	h[from] = slices.Delete(h[from], i, i+1)
	h[to] = append(h[to], s)
	return s
}

// pairCopies returns, for each shard of now, which is on at, its counterpart in planned or NoCopy;
// and for each shard of planned whether it has one. Within a group the machine counts before the id.
func pairCopies(planned, now *model.Problem, at []model.MachineID) (counterparts []model.ShardID, found []bool) {
	type key struct {
		groupKey
		machine, id string
	}
	counterparts, found = slices.Repeat([]model.ShardID{NoCopy}, len(now.Shards)), make([]bool, len(planned.Shards))
	for _, by := range []struct{ group, machine, id bool }{
		{machine: true, id: true}, {group: true, machine: true}, {id: true}, {group: true},
	} {
		keyFor := func(p *model.Problem, s int, m model.MachineID) (k key) {
			if by.group {
				k.groupKey = keyOf(p, s)
			}
			if by.machine {
				k.machine = MachineID(p, m)
			}
			if by.id {
				k.id = p.Shards[s].ID
			}
			return k
		}
		unpaired := map[key][]model.ShardID{}
		for s := range planned.Shards {
			if !found[s] {
				k := keyFor(planned, s, planned.Shards[s].Home)
				unpaired[k] = append(unpaired[k], model.ShardID(s))
			}
		}
		for s := range now.Shards {
			if k := keyFor(now, s, at[s]); counterparts[s] == NoCopy && len(unpaired[k]) > 0 {
				counterparts[s], unpaired[k] = unpaired[k][0], unpaired[k][1:]
				found[counterparts[s]] = true
			}
		}
	}
	return counterparts, found
}
