package datasets

import (
	"slices"

	"github.com/sra/sra/model"
)

// listedNames is how many names a Names holds.
const listedNames = 20

// Names counts some things, and names the first of them in sorted order.
type Names struct {
	Count int      `json:"count"`
	First []string `json:"first"`
}

func namesOf(all []string) Names {
	slices.Sort(all)
	return Names{Count: len(all), First: append([]string{}, all[:min(len(all), listedNames)]...)}
}

// LoadMatch says how the table of Source.Load fitted the snapshot.
type LoadMatch struct {
	UnmatchedRows Names          `json:"unmatched_rows"` // by their key
	Resources     []LoadResource `json:"resources"`
}

// LoadResource is one demand column of a load table.
type LoadResource struct {
	Name string `json:"name"`
	// New says that the snapshot lacks the resource, so that a shard with no row has a demand of 0.
	New           bool  `json:"new"`
	NoCapacity    bool  `json:"no_capacity"` // so it is balance-only
	Shards        int   `json:"shards"`      // that got an amount
	ShardsWithout Names `json:"shards_without"`
}

// settle gives the new resources their defaults. A load is not copied with its shard, so it is not
// transient. The copies share it, so those that survive a loss take it over.
func (m *LoadMatch) settle(p *model.Problem) {
	for r := range p.Resources {
		if resource := &p.Resources[r]; m.isNew(resource.Name) {
			resource.Transient, resource.Failover, resource.BalanceOnly = false, true, m.of(resource.Name).NoCapacity
		}
	}
}

// of returns nil unless there is a load table, with the demands of that resource.
func (m *LoadMatch) of(resource string) *LoadResource {
	for i := 0; m != nil && i < len(m.Resources); i++ {
		if m.Resources[i].Name == ResourceName(resource) {
			return &m.Resources[i]
		}
	}
	return nil
}

func (m *LoadMatch) isNew(resource string) bool { return m.of(resource) != nil && m.of(resource).New }
