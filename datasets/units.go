package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

const (
	// maxDemandRatio is how many times the demand may exceed the capacity before a mix-up of units
	// is likelier than an overloaded cluster.
	maxDemandRatio = 10
	// leastDemandRatio is the reverse, applied only where one of the two has units and the other none.
	leastDemandRatio = 1e-3
	// leastBareRatio is the share of its column's mean size below which a bare number has more likely
	// lost its unit than counts bytes. One that means KiB would be near a 1,024th.
	leastBareRatio = 1.0 / 256
)

// notation is how the numbers of a column were written.
type notation struct {
	sizes     int     // cells with a unit
	clear     bool    // one of them has more than a bare K or M
	bytes     float64 // in those cells
	leastBare float64 // above 0, or 0 if there is none
}

func (s *notation) observe(n table.Number) {
	switch value := n.Float(); {
	case n.Bytes:
		s.sizes++
		s.bytes += value
		s.clear = s.clear || !n.Vague
	case value > 0:
		s.leastBare = min(value, cmp.Or(s.leastBare, value))
	}
}

// bareBytes returns the size of the declared unit if cells carry sizes too, so that all amounts have
// to become bytes; and otherwise 0.
func (a *resourceAmounts) bareBytes() int64 {
	unit := int64(a.BytesPerUnit())
	if unit == 0 {
		return 0
	}
	for _, amounts := range a.columns() {
		for _, t := range amounts.tables {
			for row, text := range t.cells(amounts.column) {
				if text == "" || text[len(text)-1] <= '9' { // spares parsing the many that end in a digit
					continue
				}
				if n, _ := t.Columns[amounts.column].Number(row); n.Bytes { // a bad cell is reported when it is read
					return unit
				}
			}
		}
	}
	return 0
}

var (
	errVagueUnit      = errors.New("may be a size, a count or a part of a core; write the number in full, or a size with its b, as in 512mb")
	errLostUnit       = errors.New("has no unit, unlike others in its column; write it, or name the unit of bare numbers in the unit column of the resources table")
	errLostMarginUnit = errors.New("has no unit, unlike others in its column; " + marginRemedy)
)

// settleUnit makes a resource whose cells carry sizes one of bytes, unless a cell casts doubt on that.
func (a *resourceAmounts) settleUnit() {
	anyColumn := func(test func(notation) bool) bool {
		return slices.ContainsFunc(a.columns(), func(column *amounts) bool { return test(column.notation) })
	}
	if !anyColumn(func(s notation) bool { return s.sizes > 0 }) {
		return
	}
	var errSize error
	switch {
	case a.BytesPerUnit() > 0:
	case a.Unit != "":
		errSize = fmt.Errorf("is a size, but the resources table gives the unit %q; change one of them", a.Unit)
	case !anyColumn(func(s notation) bool { return s.clear }):
		errSize = errVagueUnit
	}
	for _, column := range a.columns() {
		s := column.notation
		least := leastBareRatio * s.bytes / float64(max(1, s.sizes))
		errBare := errLostUnit
		if column == &a.reserved || column == &a.fillLimit {
			errBare = errLostMarginUnit
		}
		if errSize != nil {
			least = 0 // the sizes are at fault, not the bare numbers
		} else if s.leastBare == 0 || s.leastBare >= least {
			continue
		}
		column.each(func(_ int, n table.Number) error {
			switch {
			case n.Bytes:
				return errSize
			case n.Digits > 0 && n.Float() < least:
				return errBare
			}
			return nil
		})
	}
	a.Unit = model.Bytes
}

// checkTotals refuses capacities and demands that cannot be in one unit.
func (r *reader) checkTotals(a *resourceAmounts) {
	const totals = "the shards demand %.6g of %s in all, and the machines have %.6g; "
	switch capacity, demand, name := &a.capacity, &a.demand, model.Printable(a.Name); {
	case a.BalanceOnly:
	case demand.total > maxDemandRatio*capacity.total:
		r.faults.addf(r.shards.Path, totals+"the two are probably in different units, such as bytes and gigabytes, so convert one",
			demand.total, name, capacity.total)
	case capacity.notation.sizes > 0 && demand.notation.sizes == 0 && demand.total > 0 && demand.total < leastDemandRatio*capacity.total:
		r.faults.addf(r.shards.Path, totals+"the capacities have units and the demands none, which means bytes, so write the demands' unit too, "+
			"or name it in the unit column of the resources table", demand.total, name, capacity.total)
	}
}

// assumeImportedUnit knows the unit of disk in an import that has no unit column, as those of the
// first release lack one.
func (r *reader) assumeImportedUnit() {
	if r.origin.Kind != OpenSearch || r.resources == nil || r.resources.has("unit") {
		return
	}
	for i := range r.problem.Resources {
		if resource := &r.problem.Resources[i]; resource.Name == "disk" {
			resource.Unit = model.Bytes
		}
	}
}
