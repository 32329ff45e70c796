package report

import (
	"fmt"
	"slices"

	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/model"
)

func (v *view) exchange() *page.Section {
	p, borrowed := v.Problem, v.Problem.Borrowed()
	if len(borrowed) == 0 {
		return nil
	}
	staying := slices.DeleteFunc(slices.Clone(borrowed), func(m model.MachineID) bool { return !v.Replay.Kept[m] })
	leaving := slices.DeleteFunc(slices.Clone(v.plan.Returned), func(m model.MachineID) bool { return p.Machines[m].Borrowed })
	section := &page.Section{Title: "Borrowed and returned"}
	if len(staying) == 0 {
		section.Paragraphs = []string{fmt.Sprintf("Every borrowed machine (%s) goes back vacant, and no leaf does.", page.Count(len(borrowed)))}
		return section
	}
	section.Paragraphs = []string{fmt.Sprintf("Borrowed: %s. Staying in the cluster: %s, in exchange for as many emptied leaves. Going back themselves: %s.",
		page.Counted(len(borrowed), "machine"), page.Count(len(staying)), page.Count(len(borrowed)-len(staying)))}

	balance := page.Table{Caption: "Usable capacity"}
	balance.AddText("resource")
	balance.AddNumbers("borrowed", "returned", "the cluster gains")
	for r := range min(len(p.Resources), mostRows) {
		if resource := &p.Resources[r]; !resource.BalanceOnly {
			in, out := v.usable(borrowed, r), v.usable(v.plan.Returned, r)
			balance.AddRow(v.resource(r), page.Compact(resource.Value(in)), page.Compact(resource.Value(out)), page.Compact(resource.Value(in-out)))
		}
	}
	section.Tables = []page.Table{
		v.machineTable("Leaves to give back, once empty", leaving, "before", v.Replay.Before),
		v.machineTable("Borrowed machines that stay", staying, "after", v.Replay.After),
		balance,
	}
	return section
}

func (v *view) usable(machines []model.MachineID, r int) (sum int64) {
	for _, m := range machines {
		sum += v.Problem.Usable(m, r)
	}
	return sum
}

func (v *view) machineTable(caption string, machines []model.MachineID, when string, loads model.Matrix) page.Table {
	p, table := v.Problem, page.Table{Caption: caption + " (" + page.Count(len(machines)) + ")"}
	table.AddText("machine")
	if len(p.Zones) > 1 {
		table.AddText("zone")
	}
	if len(p.Pools) > 1 {
		table.AddText("pool")
	}
	for r := range v.shown() {
		table.AddNumbers("usable "+v.resource(r), v.resource(r)+" "+when)
	}
	for _, m := range machines[:min(len(machines), mostRows)] {
		row := []string{v.machine(m)}
		if len(p.Zones) > 1 {
			row = append(row, name(p.Zones[p.Machines[m].Zone]))
		}
		if len(p.Pools) > 1 {
			row = append(row, name(p.Pools[p.Machines[m].Pool]))
		}
		for r := range v.shown() {
			usable := page.Missing
			if resource := &p.Resources[r]; !resource.BalanceOnly {
				usable = page.Compact(resource.Value(p.Usable(m, r)))
			}
			row = append(row, usable, page.Percent(v.measure.Utilization(m, r, loads.Row(int(m))[r])))
		}
		table.AddRow(row...)
	}
	table.Footnote = leftOut(len(table.Rows), len(machines), "first", "the utilization table")
	return table
}
