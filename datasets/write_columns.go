package datasets

import (
	"cmp"
	"math"
	"strconv"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// layout gathers the columns of a table, leaving out the optional ones that no row uses.
type layout struct {
	rows    int
	columns []table.Output
}

func (l *layout) any(test func(row int) bool) bool {
	for row := range l.rows {
		if test(row) {
			return true
		}
	}
	return false
}

func (l *layout) add(columns ...table.Output) { l.columns = append(l.columns, columns...) }

func (l *layout) addIf(used func(row int) bool, column table.Output) {
	if l.any(used) {
		l.add(column)
	}
}

func (l *layout) optionalText(name string, text func(row int) string) {
	l.addIf(func(row int) bool { return text(row) != "" }, table.Output{Name: name, Text: text})
}

func (l *layout) optionalBool(name string, value func(row int) bool) {
	l.addIf(value, table.Output{Name: name, Bool: value})
}

func (l *layout) optionalList(name string, list func(row int) []string) {
	l.addIf(func(row int) bool { return len(list(row)) > 0 }, table.Output{Name: name, List: list})
}

// optionalCount writes a count of 0, which sets no limit, as a null.
func (l *layout) optionalCount(name string, count func(row int) int32) {
	l.addIf(func(row int) bool { return count(row) != 0 },
		table.Output{Name: name, Int: func(row int) int64 { return cmp.Or(int64(count(row)), table.NullInt) }})
}

// optionalFloat writes 0, which is unknown, as a null.
func (l *layout) optionalFloat(name string, value func(row int) float64) {
	l.addIf(func(row int) bool { return value(row) != 0 },
		table.Output{Name: name, Float: func(row int) float64 { return cmp.Or(value(row), math.NaN()) }})
}

// amounts returns a column in the snapshot's own unit: integers if all are whole, else doubles.
// NoLimit is a null.
func (l *layout) amounts(name string, resource *model.Resource, amount func(row int) int64) table.Output {
	decimals := resource.Decimals
	isFraction := func(row int) bool {
		whole := shifted(amount(row), -decimals)
		return amount(row) != model.NoLimit && (whole == model.NoLimit || shifted(whole, decimals) != amount(row))
	}
	if decimals == 0 || !l.any(isFraction) {
		return table.Output{Name: name, Int: func(row int) int64 { return shifted(amount(row), -decimals) }}
	}
	return table.Output{Name: name, Float: func(row int) float64 {
		if amount(row) == model.NoLimit {
			return math.NaN()
		}
		return table.Float(amount(row), decimals)
	}}
}

func resourceColumns(p *model.Problem) []table.Output {
	l := layout{rows: len(p.Resources)}
	l.add(
		table.Output{Name: "resource", Text: func(r int) string { return p.Resources[r].Name }},
		table.Output{Name: "transient", Bool: func(r int) bool { return p.Resources[r].Transient }},
		table.Output{Name: "weight", Float: func(r int) float64 { return p.Resources[r].Weight }},
		table.Output{Name: "tolerance", Float: func(r int) float64 { return p.Resources[r].Tolerance }},
		table.Output{Name: "balance_only", Bool: func(r int) bool { return p.Resources[r].BalanceOnly }},
	)
	l.optionalBool("failover", func(r int) bool { return p.Resources[r].Failover })
	l.optionalFloat("penalty", func(r int) float64 { return p.Resources[r].Penalty })
	l.optionalText("unit", func(r int) string { return p.Resources[r].Unit })
	return l.columns
}

func machineColumns(p *model.Problem, machines []model.MachineID) []table.Output {
	l := layout{rows: len(machines)}
	machine := func(row int) *model.Machine { return &p.Machines[machines[row]] }
	l.add(table.Output{Name: "machine_id", Text: func(row int) string { return machine(row).ID }})
	for r := range p.Resources {
		resource := &p.Resources[r]
		of := func(matrix model.Matrix) func(int) int64 {
			return func(row int) int64 { return matrix.Row(int(machines[row]))[r] }
		}
		capacity, reserved, fillLimit := of(p.Capacity), of(p.Reserved), of(p.FillLimit)
		if hasCapacity(p, r) {
			l.add(l.amounts(capacityPrefix+resource.Name, resource, capacity))
		}
		l.addIf(func(row int) bool { return reserved(row) != 0 }, l.amounts(reservedPrefix+resource.Name, resource, reserved))
		l.addIf(func(row int) bool { return fillLimit(row) != model.NoLimit }, l.amounts(fillLimitPrefix+resource.Name, resource, fillLimit))
	}
	l.optionalText("host", func(row int) string { return machine(row).Host })
	l.optionalText("zone", func(row int) string { return p.Zones[machine(row).Zone] })
	l.optionalText("pool", func(row int) string { return p.Pools[machine(row).Pool] })
	l.optionalList("labels", func(row int) []string { return machine(row).Labels })
	l.addIf(func(row int) bool { return machine(row).State != model.Active },
		table.Output{Name: "state", Text: func(row int) string { return machine(row).State.String() }})
	l.addIf(func(row int) bool { return machine(row).Unreturnable },
		table.Output{Name: "returnable", Bool: func(row int) bool { return !machine(row).Unreturnable }})
	l.optionalBandwidth(func(row int) model.Rate { return machine(row).Bandwidth })
	l.optionalBool("half_duplex", func(row int) bool { return machine(row).HalfDuplex })
	l.optionalFloat("high_watermark", func(row int) float64 { return machine(row).HighWatermark })
	l.optionalCount("min_shards", func(row int) int32 { return machine(row).Count.Least })
	l.optionalCount("max_shards", func(row int) int32 { return machine(row).Count.Most })
	return l.columns
}

// hasCapacity is false for a balance-only resource whose capacity only stands in for a column.
func hasCapacity(p *model.Problem, r int) bool {
	machines := layout{rows: len(p.Machines)}
	return !p.Resources[r].BalanceOnly || machines.any(func(m int) bool { return p.Capacity.Row(m)[r] != 1 || p.Reserved.Row(m)[r] != 0 })
}

func machineName(p *model.Problem, m model.MachineID) string {
	if m == model.Unassigned {
		return ""
	}
	return p.Machines[m].ID
}

func shardColumns(p *model.Problem, at []model.MachineID) []table.Output {
	l := layout{rows: len(p.Shards)}
	index := func(s int) *model.Index { return &p.Indexes[p.Shards[s].Index] }
	groupNames := setNames(p.Groups, "group", func(g model.Group) string { return g.Name })
	indexNames := setNames(p.Indexes, "index", func(x model.Index) string { return x.Name })
	l.add(
		table.Output{Name: "shard_id", Text: func(s int) string { return p.Shards[s].ID }},
		table.Output{Name: "group", Text: func(s int) string { return groupNames[p.Shards[s].Group] }},
		table.Output{Name: "machine_id", Text: func(s int) string { return machineName(p, at[s]) }},
	)
	for r := range p.Resources {
		l.add(l.amounts(demandPrefix+p.Resources[r].Name, &p.Resources[r], func(s int) int64 { return p.OwnDemand(model.ShardID(s), r) }))
	}
	l.optionalForecasts(p)
	l.optionalCount("max_per_zone", func(s int) int32 { return p.Groups[p.Shards[s].Group].MaxPerZone })
	l.optionalText("index", func(s int) string { return indexNames[p.Shards[s].Index] })
	l.optionalCount("max_per_machine", func(s int) int32 { return index(s).MaxPerMachine })
	l.optionalCount("end_min_per_machine", func(s int) int32 { return index(s).Count.Least })
	l.optionalCount("end_max_per_machine", func(s int) int32 { return index(s).Count.Most })
	l.optionalPrimaries(p)
	l.optionalBool("pinned", func(s int) bool { return p.Shards[s].Pinned })
	l.optionalText("pool", func(s int) string { return p.Pools[p.Shards[s].Pool] })
	l.optionalList("requires", func(s int) []string { return p.Requirements[p.Shards[s].Requires] })
	return l.columns
}

// setNames names the groups or indexes. A problem built in code may leave one unnamed, and an empty
// cell would dissolve it.
func setNames[T any](sets []T, kind string, name func(T) string) []string {
	names := make([]string, len(sets))
	for i := 1; i < len(sets); i++ {
		names[i] = name(sets[i])
		if names[i] == "" {
			names[i] = "unnamed " + kind + " " + strconv.Itoa(i)
		}
	}
	return names
}
