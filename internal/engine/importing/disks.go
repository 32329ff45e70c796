package importing

import (
	"slices"

	"github.com/sra/sra/model"
)

// sameDisk is the share of a disk by which two of its nodes may differ on its figures, as they do not
// measure at the same moment.
const sameDisk = 1e-3

// Volume is a disk as one node sees it, in bytes.
type Volume struct {
	Place       string // the node's host, and the mount if that is known; "" if the host is not
	Total, Free int64
	Held        int64 // by the node's own copies
}

// ShareDisks returns, for each machine, all those that use its disk, itself among them. Nodes share a
// disk if they see the same figures in the same place, and what is in use has room for the copies of
// them all. That tells one disk from several of one size that are equally full.
func (d *Draft) ShareDisks(volumes []Volume) [][]model.MachineID {
	sharers := make([][]model.MachineID, len(volumes))
	for m, volume := range volumes {
		if sharers[m] != nil {
			continue
		}
		slack := int64(sameDisk * float64(volume.Total))
		near := func(x, y int64) bool { return max(x-y, y-x) <= slack }
		alike, held := []model.MachineID{model.MachineID(m)}, volume.Held
		for o := m + 1; o < len(volumes) && volume.Place != ""; o++ {
			if other := volumes[o]; sharers[o] == nil && other.Place == volume.Place && near(other.Total, volume.Total) && near(other.Free, volume.Free) {
				alike, held = append(alike, model.MachineID(o)), held+other.Held
			}
		}
		fits := held > 0 && held <= volume.Total-volume.Free+min(slack, held/4)
		for _, o := range alike {
			sharers[o] = []model.MachineID{o}
			if fits && len(alike) > 1 {
				sharers[o] = alike
				d.Notes.Add("these share a disk, so each counts as having an equal part of it", d.Problem.Machines[o].ID)
			}
		}
	}
	return sharers
}

// SetHosts keeps the copies of a shard on different hosts, and reports whether it could: the hosts must
// be at least as many as the copies. A machine's host is "" if it has one to itself.
func (d *Draft) SetHosts(hosts []string, copies int) bool {
	shared := slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return host == "" })
	distinct := len(hosts) - len(shared) + len(slices.Compact(slices.Sorted(slices.Values(shared))))
	if distinct == len(hosts) {
		return true
	}
	if distinct < max(2, copies) {
		return false
	}
	for m, host := range hosts {
		d.Problem.Machines[m].Host = host
	}
	return true
}
