package constraints

import (
	"slices"

	"github.com/sra/sra/model"
)

// Receives reports whether any shard may arrive on machine m.
func (l *Limits) Receives(m model.MachineID) bool {
	machine := &l.Problem.Machines[m]
	return machine.State == model.Active && (!machine.Borrowed || !l.Rules.NoExchange)
}

// HasLabels reports whether machine m has every label that shard s requires.
func (l *Limits) HasLabels(s model.ShardID, m model.MachineID) bool {
	for _, label := range l.Problem.Requirements[l.Problem.Shards[s].Requires] {
		if _, found := slices.BinarySearch(l.Problem.Machines[m].Labels, label); !found {
			return false
		}
	}
	return true
}

// Eligible reports whether machine m is in the pool of shard s and has the labels that it requires.
func (l *Limits) Eligible(s model.ShardID, m model.MachineID) bool {
	return l.Problem.Shards[s].Pool == l.Problem.Machines[m].Pool && l.HasLabels(s, m)
}

// MayArrive applies the rules that no other move affects: pin, cordon, drain, pool and labels.
func (l *Limits) MayArrive(s model.ShardID, m model.MachineID) bool {
	return !l.Problem.Shards[s].Pinned && l.Receives(m) && l.Eligible(s, m)
}

// MustLeave reports whether shard s on machine m is a violation: m is drained or in another pool.
func (l *Limits) MustLeave(s model.ShardID, m model.MachineID) bool {
	machine := &l.Problem.Machines[m]
	return machine.State == model.Drain || machine.Pool != l.Problem.Shards[s].Pool
}
