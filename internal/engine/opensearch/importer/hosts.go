package importer

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

func address(node *api.Node) string { return cmp.Or(node.IP, node.Host) }

// followHosts follows same_shard.host, under which even the moving copy bars its own host.
func (b *builder) followHosts() {
	if b.settings[api.AllocationPrefix+"same_shard.host"] == "true" {
		for m, node := range b.Nodes {
			b.Problem.Machines[m].Host = address(node)
		}
	}
}

func (b *builder) oneHost() bool {
	machines := b.Problem.Machines
	return machines[0].Host != "" && !slices.ContainsFunc(machines, func(m model.Machine) bool { return m.Host != machines[0].Host })
}

// inferHosts keeps a shard's copies apart where nodes share a disk, or a value of an awareness attribute
// that is finer than the zone, such as the Kubernetes node. It reports whether that made a new rule.
func (b *builder) inferHosts() bool {
	copies := b.mostCopies()
	var traits []trait
	for i, a := range b.awareness() {
		if i > 0 && int(a.values) >= copies { // so no two copies may share a value
			traits = append(traits, b.attribute(a.attribute))
		}
	}
	traits = append(traits, func(m model.MachineID) string {
		if len(b.sharers[m]) > 1 {
			return address(b.Nodes[m])
		}
		return ""
	})
	inferred := false
	for _, host := range traits {
		hosts := make([]string, len(b.Nodes))
		for m := range hosts {
			hosts[m] = host(model.MachineID(m))
		}
		// A machine has one host, so a trait can only widen those that are set.
		if b.within(b.host, host) && b.SetHosts(hosts, copies) {
			inferred = inferred || slices.ContainsFunc(b.Problem.Machines, func(m model.Machine) bool { return m.Host != "" })
		}
	}
	for m, sharers := range b.sharers {
		if machine := &b.Problem.Machines[m]; len(sharers) > 1 && machine.Host == "" {
			b.Assumptions.Add("there are too few hosts to keep all copies apart, so a plan may put several of a shard on the disk that these share", machine.ID)
		}
	}
	return inferred
}

// mostCopies returns the most that a shard has, among the indexes that are not on every node.
func (b *builder) mostCopies() (most int) {
	for shard, copies := range b.cluster.Routing.Shards {
		if len(copies) > most && !strings.HasSuffix(b.cluster.Indexes[shard.Index].Settings[api.AutoExpandKey], "-all") {
			most = len(copies)
		}
	}
	return most
}
