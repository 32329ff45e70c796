package opensearch

import (
	"cmp"
	"slices"

	"github.com/docker/go-units"
)

const (
	recoveryLimitKey = "indices.recovery.max_bytes_per_sec"
	bandwidthPrefix  = "node.bandwidth.recovery."
	// bandwidthFactor is the share of a node's declared bandwidth that recoveries get by default.
	bandwidthFactor = 0.4
)

// RecoveryLimit returns the bytes a second at which a node copies shards, or 0 if it has no limit.
// Unlike the rules of placement, this is read by each node from its own file.
func (c *Cluster) RecoveryLimit(node *Node) int64 {
	own := Settings{Transient: c.Settings.Transient, Persistent: c.Settings.Persistent, Defaults: node.File}
	if len(node.File) == 0 { // the file of the node that answered is the best guess
		own.Defaults = c.Settings.Defaults
	}
	settings := own.InForce()
	if text := settings[recoveryLimitKey]; text != "" {
		return parseRate(text)
	}
	return max(c.defaultRecoveryLimit(node), declaredBandwidth(settings))
}

func parseRate(text string) int64 {
	rate, _ := units.RAMInBytes(text) // the cluster has validated it, and -1 means none
	return max(0, rate)
}

// defaultRecoveryLimit is 40 MiB/s, but Elasticsearch gives a dedicated cold node more, by its memory.
func (c *Cluster) defaultRecoveryLimit(node *Node) int64 {
	cold := !slices.ContainsFunc(node.Tiers(), func(tier string) bool { return tier != "data_cold" && tier != "data_frozen" })
	limit := int64(40)
	for _, step := range []struct{ aboveGiB, mib int64 }{{4, 60}, {8, 90}, {16, 125}, {32, 250}} {
		if cold && c.Stats[node.ID].Memory > step.aboveGiB*units.GiB {
			limit = step.mib
		}
	}
	return limit * units.MiB
}

// declaredBandwidth returns the recoveries' share of the slowest of the network, the disk's reads and
// its writes. It is 0 unless the node's file declares all three.
func declaredBandwidth(settings Flat) int64 {
	share := func(direction string) float64 {
		factor := cmp.Or(settings.Number(bandwidthPrefix+"factor."+direction), settings.Number(bandwidthPrefix+"operator.factor."+direction),
			settings.Number(bandwidthPrefix+"operator.factor"), bandwidthFactor)
		return factor * float64(min(parseRate(settings[bandwidthPrefix+"network"]), parseRate(settings[bandwidthPrefix+"disk."+direction])))
	}
	return int64(min(share("read"), share("write")))
}
