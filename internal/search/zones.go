package search

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// inZone counts the shards of group g in zone z in layer w.
func (st *State) inZone(g model.GroupID, z model.ZoneID, w int) int32 {
	var count int32
	for _, s := range st.members[g] {
		if st.layers[w].zone[s] == z {
			count++
		}
	}
	return count
}

// zoneTraffic counts the shards of group g in zone z before wave w, and those that enter in it.
func (st *State) zoneTraffic(g model.GroupID, z model.ZoneID, w int) (before, arriving int32) {
	for _, s := range st.members[g] {
		if st.layers[w-1].zone[s] == z {
			before++
		} else if st.layers[w].zone[s] == z {
			arriving++
		}
	}
	return before, arriving
}

// endZoneExcess returns the shards of group g beyond its limit in zone z when the plan has run.
func (st *State) endZoneExcess(g model.GroupID, z model.ZoneID) int32 {
	if z == noZone {
		return 0
	}
	return constraints.Excess(st.inZone(g, z, st.Waves()), st.MaxPerZone[g])
}

// eachZoneCount calls visit with the number of shards that each limited group ends with in each of
// the zones that it uses.
func (st *State) eachZoneCount(visit func(g model.GroupID, count int32)) {
	counts, zones := make([]int32, len(st.Problem.Zones)), st.layers[st.Waves()].zone
	for g, members := range st.members {
		for _, s := range members {
			if zones[s] != noZone {
				counts[zones[s]]++
			}
		}
		for _, s := range members {
			if z := zones[s]; z != noZone && counts[z] > 0 {
				visit(model.GroupID(g), counts[z])
				counts[z] = 0
			}
		}
	}
}

func (st *State) zoneExcess() float64 {
	var excess int32
	st.eachZoneCount(func(g model.GroupID, count int32) { excess += constraints.Excess(count, st.MaxPerZone[g]) })
	return float64(excess)
}

// zoneFreedom estimates the chance that a shard may enter a given other zone.
func (st *State) zoneFreedom() float64 {
	zones := float64(len(st.Problem.Zones))
	barred := 0.0
	st.eachZoneCount(func(g model.GroupID, count int32) {
		if count >= st.MaxPerZone[g] {
			barred += float64(len(st.members[g]) - int(count))
		}
	})
	return 1 - barred/(float64(len(st.Problem.Shards))*max(1, zones-1))
}

// zoneBars reports whether the zone rule, or another block's hold on the shard's group, keeps shard
// s from moving to machine m in wave w, if nothing else moves.
func (e *Edit) zoneBars(w int, s model.ShardID, m model.MachineID) bool {
	st := e.st
	if !st.zoned {
		return false
	}
	g, z := st.Problem.Shards[s].Group, st.zoneOf(m)
	if st.MaxPerZone[g] == 0 || st.layers[w].zone[s] == z {
		return false
	}
	if !e.mayCrossZones(g) {
		return true
	}
	return st.layers[w-1].zone[s] != z && constraints.Crowded(st.inZone(g, z, w-1), 1, st.MaxPerZone[g])
}

// mayCrossZones keeps two threads from filling the same place in a zone.
func (e *Edit) mayCrossZones(g model.GroupID) bool {
	return e.block == wholeCluster || e.st.zoneOwner[g] == e.block
}
