package datasets

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// maxSetting bounds a weight and a tolerance, so that no sum of points overflows.
const maxSetting = 1e12

// readResources starts the problem with a resource for each capacity and demand column, and
// reports whether it could.
func (r *reader) readResources() bool {
	names := r.shards.resources(demandPrefix)
	for _, t := range r.machineTables() {
		names = append(names, t.resources(capacityPrefix)...)
	}
	names = sortedSet(names)
	if len(names) > MaxResources {
		r.faults.addf("", "the snapshot has %d resources; the limit is %d", len(names), MaxResources)
		return false
	}
	resources := make([]model.Resource, len(names))
	for i, name := range names {
		resources[i] = model.Resource{Name: name, Weight: 1, Transient: true}
	}
	r.problem = model.NewProblem(resources...)
	r.loaded.settle(r.problem)
	if len(names) == 0 {
		r.faults.addf(r.own.Path, "has no resource; add capacity_disk, say, and demand_disk to the shards, or name them with --rename OLD=NEW")
		return true
	}
	find := func(name string) (*model.Resource, error) {
		if i := r.problem.ResourceNamed(ResourceName(name)); i >= 0 {
			return &resources[i], nil
		}
		return new(model.Resource), fmt.Errorf("is no resource of the snapshot, which has %q", names)
	}
	if r.resources != nil {
		r.readSettings(find)
	}
	r.overrideSettings(find)
	r.checkResourceColumns()
	return true
}

// finder returns the resource with a name; or a spare one to write to, and an error.
type finder func(name string) (*model.Resource, error)

func (r *reader) readSettings(find finder) {
	t := r.resources
	t.require("resource", "")
	rows, seen := make([]*model.Resource, t.Rows), map[*model.Resource]bool{}
	for row, name := range t.keys("resource") {
		resource, err := find(name)
		if seen[resource] {
			err = errors.New("is listed twice; keep one row")
		}
		if err != nil && name != "" {
			t.fault(row, "resource", err)
		}
		rows[row], seen[resource] = resource, true
	}
	each(t, "unit", (*table.Column).Name, func(row int, unit string) error { rows[row].Unit = strings.TrimSpace(unit); return nil })
	t.bools("transient", func(row int, value bool) { rows[row].Transient = value })
	t.bools("balance_only", func(row int, value bool) { rows[row].BalanceOnly = value })
	t.bools("failover", func(row int, value bool) { rows[row].Failover = value })
	each(t, "weight", (*table.Column).Number, func(row int, n table.Number) error { return readSetting(&rows[row].Weight, n) })
	each(t, "tolerance", (*table.Column).Number, func(row int, n table.Number) error { return readSetting(&rows[row].Tolerance, n) })
	each(t, "penalty", (*table.Column).Number, func(row int, n table.Number) error { return readSetting(&rows[row].Penalty, n) })
}

func readSetting(setting *float64, n table.Number) error {
	if n.Bytes {
		return errors.New("is a size; give a plain number, in points for a tolerance")
	}
	return setSetting(setting, n.Float())
}

func setSetting(setting *float64, value float64) error {
	if math.IsNaN(value) || value < 0 || value > maxSetting {
		return fmt.Errorf("is out of range; give a number from 0 to %g", float64(maxSetting))
	}
	*setting = value
	return nil
}

func (r *reader) overrideSettings(find finder) {
	named := func(flag, name string) *model.Resource {
		resource, err := find(name)
		if err != nil {
			r.faults.addf("", "--%s: %q %v", flag, name, err)
		}
		return resource
	}
	override := func(flag string, values map[string]float64, setting func(*model.Resource) *float64) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if err := setSetting(setting(named(flag, name)), values[name]); err != nil {
				r.faults.addf("", "--%s: %v for %q %v", flag, values[name], name, err)
			}
		}
	}
	override("weight", r.source.Weight, func(resource *model.Resource) *float64 { return &resource.Weight })
	override("tolerance", r.source.Tolerance, func(resource *model.Resource) *float64 { return &resource.Tolerance })
	for _, name := range r.source.BalanceOnly {
		named("balance-only", name).BalanceOnly = true
	}
	for i := range r.problem.Resources {
		resource := &r.problem.Resources[i]
		resource.Transient = resource.Transient && !resource.BalanceOnly && r.source.Transient == nil
	}
	for _, name := range r.source.Transient {
		if _, err := find(name); err != nil && (name == "" || ResourceName(name) == "none") {
			continue
		}
		resource := named("transient", name)
		resource.Transient = true
		if resource.BalanceOnly {
			r.faults.addf("", "--transient: %q is balance-only, and so never transient; leave it out", name)
		}
	}
}

// checkResourceColumns requires a demand for each capacity, and a capacity in both machine tables
// for each demand. A balance-only resource may have a capacity in neither.
func (r *reader) checkResourceColumns() {
	tables := r.machineTables()
	for _, resource := range r.problem.Resources {
		r.shards.require(demandPrefix+resource.Name, "")
		column, orElse := capacityPrefix+resource.Name, ""
		if !slices.ContainsFunc(tables, func(t *inputTable) bool { return t.has(column) }) {
			orElse = "; if the resource has no limit, pass --balance-only " + model.Printable(resource.Name)
			if !resource.BalanceOnly {
				r.own.require(column, orElse)
			}
			continue
		}
		for _, t := range tables {
			if t.Rows > 0 {
				t.require(column, orElse)
			}
		}
	}
	for _, t := range tables {
		for _, prefix := range []string{reservedPrefix, fillLimitPrefix} {
			for _, name := range t.resources(prefix) {
				if r.problem.ResourceNamed(name) < 0 {
					t.ignored = append(t.ignored, t.Columns[prefix+name].Header)
				}
			}
		}
	}
}
