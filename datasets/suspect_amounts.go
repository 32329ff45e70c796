package datasets

import (
	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// leastMargin is the share of a capacity below which a reservation or a fill limit has lost its unit.
const leastMargin = 1e-6

const marginRemedy = "write an amount in the capacity's unit, not a share or a percentage"

// checkMargins finds the fill limits and reservations that are shares, percentages, or amounts in
// another unit than the capacity. The columns are scaled already.
func (r *reader) checkMargins(a *resourceAmounts) {
	mostReserved := 0.0
	for m := range r.problem.Machines {
		mostReserved = max(mostReserved, a.Value(*a.reserved.cell(m)))
	}
	for m := range r.problem.Machines {
		t, row := r.machineRow(m)
		capacity, reserved, limit := a.Value(*a.capacity.cell(m)), a.Value(*a.reserved.cell(m)), a.Value(*a.fillLimit.cell(m))
		switch isShare, isPercent := limit <= 1 && capacity > 2, limit >= 50 && limit <= 100 && capacity > 4*limit; {
		case limit == 0 || *a.fillLimit.cell(m) == model.NoLimit:
		case isShare || isPercent || limit < leastMargin*capacity:
			t.suspect(row, a.fillLimit.column, "is a small part of the machine's capacity of %s; %s, or use --fill-limit %s=PERCENT",
				a.FormatValue(capacity), marginRemedy, model.Printable(a.Name))
		case a.fillLimit.notation.sizes > 0 && a.capacity.notation.sizes == 0 && limit > maxDemandRatio*capacity:
			t.suspect(row, a.fillLimit.column, "is far above the machine's capacity, which has no unit and so counts bytes; write the capacity's unit too")
		}
		// Half a core is often reserved, but not less than 1 in 1,000 on every machine.
		isShare := mostReserved < 1 && capacity >= 1000
		if reserved > 0 && (isShare || a.capacity.notation.sizes > 0 && reserved < leastMargin*capacity) {
			t.suspect(row, a.reserved.column, "is a tiny part of the machine's capacity of %s; %s", a.FormatValue(capacity), marginRemedy)
		}
	}
}

// leastLoadRatio is how far a load table may lower the demands that it replaces. Seconds in place of
// milliseconds would make every machine look idle. The reverse mistake overloads them, and so shows.
const leastLoadRatio = 1.0 / 200

// demandChange sums the demands that are replaced, where the old and the new are both sizes or both bare.
type demandChange struct{ before, now float64 }

func (c *demandChange) add(old *table.Column, row int, now table.Number) {
	if old == nil {
		return
	}
	if before, err := old.Number(row); err == nil && before.Bytes == now.Bytes {
		c.before += before.Float()
		c.now += now.Float()
	}
}

// check lets a load table have any unit if it brings its own capacities.
func (c *demandChange) check(load *inputTable, resource string) {
	column, tiny := demandPrefix+resource, c.now > 0 && c.now < leastLoadRatio*c.before
	if tiny && !load.has(capacityPrefix+resource) && !load.isAsWritten(column) {
		load.faults.addf(load.Path, "gives %.6g of %s in all to shards that have %.6g in the snapshot, so it is probably in another unit; "+
			"convert it, or give the resource another name. If it is meant, pass --as-written %s", c.now, model.Printable(resource), c.before, model.Printable(column))
	}
}
