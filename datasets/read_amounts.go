package datasets

import (
	"errors"
	"math"
	"slices"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// totalBudget bounds a scaled total, and leaves room for machines that a study adds.
const totalBudget = float64(model.MaxTotal / 4)

// amounts is one resource's column of a matrix while it is read. Until scale has run, a cell holds
// the digits of its number.
type amounts struct {
	matrix   model.Matrix
	resource int
	column   string
	tables   []*inputTable // whose rows follow one another in the matrix
	decimals []uint8       // per row; nil while all are 0
	total    float64
	largest  float64
	notation notation
}

func (a *amounts) cell(row int) *int64 { return &a.matrix.Values[row*a.matrix.Width+a.resource] }

// each passes on the number in every cell that has one, with its row in the matrix.
func (a *amounts) each(use func(row int, n table.Number) error) {
	first := 0
	for _, t := range a.tables {
		each(t, a.column, (*table.Column).Number, func(row int, n table.Number) error { return use(first+row, n) })
		first += t.Rows
	}
}

// read fills the column. If bareBytes is not 0, it is the size of a number without a unit.
func (a *amounts) read(bareBytes int64) {
	a.each(func(row int, n table.Number) (err error) {
		if bareBytes > 0 && !n.Bytes {
			n, err = n.InBytes(bareBytes)
			if err != nil {
				return err
			}
		}
		if n.Decimals > 0 && a.decimals == nil {
			a.decimals = make([]uint8, len(a.matrix.Values)/a.matrix.Width)
		}
		if a.decimals != nil {
			a.decimals[row] = n.Decimals
		}
		*a.cell(row) = n.Digits
		a.total, a.largest = a.total+n.Float(), max(a.largest, n.Float())
		a.notation.observe(n)
		return nil
	})
}

// scale turns each cell into units of 10^-decimals.
func (a *amounts) scale(decimals int) {
	if decimals == 0 && a.decimals == nil {
		return
	}
	for row := range len(a.matrix.Values) / a.matrix.Width {
		shift := decimals
		if a.decimals != nil {
			shift -= int(a.decimals[row])
		}
		*a.cell(row) = shifted(*a.cell(row), shift)
	}
}

// shifted returns digits × 10^shift, rounded, or NoLimit if that is beyond any total.
func shifted(digits int64, shift int) int64 {
	for ; shift > 0 && digits <= model.MaxTotal/10; shift-- {
		digits *= 10
	}
	switch {
	case shift > 0 || digits == model.NoLimit:
		return model.NoLimit
	case shift < -18:
		return 0
	}
	divisor := int64(math.Pow10(-shift))
	return digits/divisor + digits%divisor*2/divisor
}

func (r *reader) readAmounts() {
	p := r.problem
	width := len(p.Resources)
	p.Capacity, p.Demand = model.NewMatrix(len(p.Machines), width), model.NewMatrix(len(p.Shards), width)
	p.Reserved, p.FillLimit = p.Capacity.Clone(), p.Capacity.Clone()
	for i := range p.FillLimit.Values {
		p.FillLimit.Values[i] = model.NoLimit
	}
	if len(r.shards.resources(primaryPrefix)) > 0 {
		p.PrimaryDemand = p.Demand.Clone()
	}
	final := r.finalDemands()
	for i := range p.Resources {
		r.readResource(i, final)
	}
	r.readForecasts(final)
	r.addPrimaryDemands()
}

// resourceAmounts are the columns of one resource.
type resourceAmounts struct {
	*model.Resource
	capacity, reserved, fillLimit, demand, primary, final amounts
}

func (a *resourceAmounts) columns() []*amounts {
	all := []*amounts{&a.capacity, &a.reserved, &a.fillLimit, &a.demand}
	if a.primary.matrix.Values != nil {
		all = append(all, &a.primary)
	}
	if a.final.matrix.Values != nil {
		all = append(all, &a.final)
	}
	return all
}

var errOverReserved = errors.New("is more than the machine's capacity; reserve at most that, in the same unit")

func (r *reader) readResource(i int, final model.Matrix) {
	p, machines := r.problem, r.machineTables()
	column := func(matrix model.Matrix, prefix string, tables ...*inputTable) amounts {
		return amounts{matrix: matrix, resource: i, column: prefix + p.Resources[i].Name, tables: tables}
	}
	a := &resourceAmounts{
		Resource: &p.Resources[i], demand: column(p.Demand, demandPrefix, r.shards), capacity: column(p.Capacity, capacityPrefix, machines...),
		reserved: column(p.Reserved, reservedPrefix, machines...), fillLimit: column(p.FillLimit, fillLimitPrefix, machines...),
		primary: column(p.PrimaryDemand, primaryPrefix, r.shards), final: column(final, finalPrefix, r.shards),
	}
	faultsBefore, bareBytes := r.faults.count(), a.bareBytes()
	for _, required := range []*amounts{&a.capacity, &a.demand} {
		for _, t := range required.tables {
			t.requireFilled(errEmptyAmount, required.column)
		}
	}
	for _, column := range a.columns() {
		column.read(bareBytes)
	}
	if r.faults.count() == faultsBefore {
		a.settleUnit()
	}
	sound := r.faults.count() == faultsBefore
	hasCapacity := slices.ContainsFunc(machines, func(t *inputTable) bool { return t.has(a.capacity.column) })
	capacity := a.capacity.total + r.source.machinesToAdd()*a.capacity.largest
	scaleResource(a.Resource, max(capacity, a.demand.total+a.primary.total+a.final.total), a.columns()...)
	for m := range p.Machines {
		if t, row := r.machineRow(m); sound && *a.reserved.cell(m) > *a.capacity.cell(m) && (hasCapacity || a.BalanceOnly) {
			t.fault(row, a.reserved.column, errOverReserved)
		}
		if !hasCapacity {
			*a.capacity.cell(m) = 1
		}
	}
	if hasCapacity && sound {
		r.checkMargins(a)
		r.checkTotals(a)
	}
	delete(r.shards.Columns, a.demand.column) // frees its text
}

// scaleResource keeps as many decimals as the amounts have and their total allows. Whole amounts
// are rounded only if their total could overflow.
func scaleResource(resource *model.Resource, total float64, columns ...*amounts) {
	needed := 0
	for _, column := range columns {
		if column.decimals != nil {
			needed = max(needed, int(slices.Max(column.decimals)))
		}
	}
	resource.Decimals = needed
	for total*math.Pow10(resource.Decimals) > totalBudget && (resource.Decimals != 0 || total > 2*totalBudget) {
		resource.Decimals--
	}
	resource.Fractional = needed > 0 || resource.Decimals < 0
	for _, column := range columns {
		column.scale(resource.Decimals)
	}
}
