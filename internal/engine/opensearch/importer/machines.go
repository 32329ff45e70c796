package importer

import (
	"fmt"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

func picks(node *api.Node, selector string) bool {
	key, value, byAttribute := strings.Cut(selector, "=")
	return node.ID == selector || byAttribute && node.Matches(key, value)
}

func (b *builder) addMachines() error {
	// Excluding a borrowed node keeps the balancer from filling it. Apply lifts that.
	admission, err := b.cluster.Admit(b.Borrowed)
	if err != nil {
		return err
	}
	before := b.cluster.Filter()
	b.cluster.Settings = b.cluster.Settings.With(admission)
	filter, namesakes := b.cluster.Filter(), map[string]int{}
	for _, node := range b.Nodes {
		namesakes[node.Name]++
	}
	return b.AddMachines(func(node *api.Node) importing.Node {
		machine := model.Machine{ID: node.Name}
		if namesakes[node.Name] > 1 || node.Name == "" {
			machine.ID += "#" + node.ID
		}
		if limit := b.cluster.RecoveryLimit(node); limit > 0 {
			// One limiter covers what a node sends and what it receives.
			machine.Bandwidth, machine.HalfDuplex = model.Rate{PerSecond: float64(limit), Bytes: true}, true
		}
		if node.Shutdown == api.Restart || node.Shutdown == api.Replace {
			machine.State = model.Cordon
			b.Notes.Add("left as they are, as the shutdown API is restarting or replacing them", machine.ID)
		}
		described := importing.Node{Machine: machine, ID: node.ID, Disk: b.cluster.Stats[node.ID].Total, Barred: b.barred(node, filter)}
		if node.ManagerEligible() {
			described.Essential = "manager-eligible"
		}
		if described.Barred == "" && !before.Allows(node) {
			b.Notes.Add("borrowed but excluded; apply lifts the exclusion if the plan uses the node", machine.ID)
		}
		return described
	})
}

// barred says why the cluster lets a node hold no shard, or returns "".
func (b *builder) barred(node *api.Node, filter api.Filter) string {
	for _, attribute := range b.settings.List(awarenessKey) {
		if _, has := node.Attributes[attribute]; !has {
			return fmt.Sprintf("it lacks the awareness attribute %q", attribute)
		}
	}
	if node.Shutdown != "" && node.Shutdown != api.Restart && node.Shutdown != api.Replace {
		return "the shutdown API has marked it for removal"
	}
	if !filter.Allows(node) {
		return "the cluster's filter shuts it out"
	}
	return ""
}

// limitShardsPerNode makes the cluster's cap a resource of which each copy needs one.
func (b *builder) limitShardsPerNode() {
	limit := int64(b.settings.Number(api.AllocationPrefix + "total_shards_per_node"))
	if limit <= 0 {
		return
	}
	p := b.Problem
	b.Problem.AddResource(model.Resource{Name: "shards", Transient: true}, func(model.MachineID) int64 { return limit }, func(model.ShardID) int64 { return 1 })
	for shard, copies := range b.cluster.Routing.Shards {
		for _, held := range copies {
			if m, known := b.Machines[held.Destination()]; known && b.indexes[shard.Index] == nil {
				reserved := &p.Reserved.Row(int(m))[len(p.Resources)-1] // by a copy that was left out
				*reserved = min(limit, *reserved+1)
			}
		}
	}
}
