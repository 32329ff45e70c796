package diagnose

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Inspection describes a cluster as it stands.
type Inspection struct {
	Machines int `json:"machines"` // not borrowed; the drained and cordoned ones too
	Drained  int `json:"drained"`
	Cordoned int `json:"cordoned"`
	Borrowed int `json:"borrowed"`
	Shards   int `json:"shards"`
	Pinned   int `json:"pinned"`

	Imbalance float64 `json:"imbalance"`
	Usage     []Usage `json:"usage"`
	// Pools and Zones are empty where the cluster has only one.
	Pools []Usage `json:"pools"`
	Zones []Usage `json:"zones"` // within each pool

	Violations []constraints.Violation `json:"violations"`
	Shortfalls []Shortfall             `json:"shortfalls"` // of whole pools and zones
	Headroom   []Headroom              `json:"headroom"`   // per pool

	SkewedIndexes []SkewedIndex `json:"skewed_indexes"` // the most skewed first
}

// Usage is one resource on a set of serving machines, leaving out those that have none of it.
// The last four fields are in percent of the whole.
type Usage struct {
	Pool     string   `json:"pool,omitempty"`
	Zone     string   `json:"zone,omitempty"`
	Resource string   `json:"resource"`
	Machines int      `json:"machines"`
	Load     float64  `json:"load"`
	Usable   *float64 `json:"usable"`  // nil for a balance-only resource
	Fullest  string   `json:"fullest"` // the machine at the peak

	Lowest float64  `json:"lowest"`
	Mean   float64  `json:"mean"`
	Peak   float64  `json:"peak"`
	Target *float64 `json:"target"` // nil across pools
}

// Inspect measures balance, violations and headroom.
func (c *Cluster) Inspect() *Inspection {
	p := c.p
	report := &Inspection{
		Shards: len(p.Shards), Imbalance: c.measure.Imbalance(c.now.Loads, c.kept),
		Pools: []Usage{}, Zones: []Usage{}, Shortfalls: append([]Shortfall{}, c.SpaceShortfalls()...),
		Headroom: c.headroom(), SkewedIndexes: c.skewedIndexes(),
	}
	report.Violations, _ = constraints.Violations(c.given, c.now.At, c.kept)
	report.count(p)
	report.Usage = c.usage(func(*model.Machine) area { return area{anyPool, anyZone} })
	if len(p.Pools) > 1 {
		report.Pools = c.usage(func(m *model.Machine) area { return area{m.Pool, anyZone} })
	}
	if len(p.Zones) > 1 {
		report.Zones = c.usage(func(m *model.Machine) area { return area{m.Pool, m.Zone} })
	}
	return report
}

func (report *Inspection) count(p *model.Problem) {
	for _, machine := range p.Machines {
		switch {
		case machine.Borrowed:
			report.Borrowed++
		case machine.State == model.Drain:
			report.Drained++
		case machine.State == model.Cordon:
			report.Cordoned++
		}
	}
	report.Machines = len(p.Machines) - report.Borrowed
	for _, shard := range p.Shards {
		if shard.Pinned {
			report.Pinned++
		}
	}
}

// area is a part of the cluster.
type area struct {
	pool model.PoolID
	zone model.ZoneID
}

const (
	anyPool model.PoolID = -1
	anyZone model.ZoneID = -1
)

func (c *Cluster) usage(areaOf func(*model.Machine) area) []Usage {
	members := map[area][]model.MachineID{}
	for m := range c.machineCount() {
		if machine := &c.p.Machines[m]; c.kept[m] {
			members[areaOf(machine)] = append(members[areaOf(machine)], m)
		}
	}
	byPoolAndZone := func(a, b area) int { return cmp.Or(cmp.Compare(a.pool, b.pool), cmp.Compare(a.zone, b.zone)) }
	rows := []Usage{}
	for _, where := range slices.SortedFunc(maps.Keys(members), byPoolAndZone) {
		for r := range c.p.Resources {
			if c.p.Resources[r].Auxiliary() {
				continue
			}
			row := c.usageOf(members[where], r)
			if where.pool != anyPool || len(c.p.Pools) == 1 {
				row.Pool, row.Target = c.p.Pools[max(0, where.pool)], new(c.measure.WholeTarget(members[where], r))
			}
			if where.zone != anyZone {
				row.Zone = c.p.Zones[where.zone]
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *Cluster) usageOf(machines []model.MachineID, r int) Usage {
	resource := &c.p.Resources[r]
	row := Usage{Resource: resource.Name}
	var load, usable int64
	for _, m := range machines {
		if c.measure.PerUnit(m)[r] == 0 {
			continue
		}
		row.Machines++
		load, usable = load+c.load(m)[r], usable+c.p.Usable(m, r)
		utilization := c.measure.Percent(m, r, c.load(m)[r])
		row.Mean += (utilization - row.Mean) / float64(row.Machines)
		if row.Machines == 1 || utilization < row.Lowest {
			row.Lowest = utilization
		}
		if row.Machines == 1 || utilization > row.Peak {
			row.Peak, row.Fullest = utilization, c.p.Machines[m].ID
		}
	}
	row.Load = resource.Value(load)
	if !resource.BalanceOnly {
		row.Usable = new(resource.Value(usable))
	}
	return row
}
