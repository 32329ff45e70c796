package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// exchanged returns the borrowed machines that stay, and the cluster's own that go back in their place.
func (v *view) exchanged() (staying, leaving []model.MachineID) {
	return slices.DeleteFunc(v.p.Borrowed(), func(m model.MachineID) bool { return !v.Replay.Kept[m] }),
		slices.DeleteFunc(slices.Clone(v.Plan.Returned), func(m model.MachineID) bool { return v.p.Machines[m].Borrowed })
}

// namedMachines is how many machines a line of the summary names.
const namedMachines = 3

// borrowed says what becomes of the borrowed machines, and what that does to the cluster's capacity.
func (v *view) borrowed() []field {
	if len(v.Metrics.BorrowedMachines) == 0 {
		return nil
	}
	text := page.Counted(len(v.Metrics.BorrowedMachines), "machine")
	_, leaving := v.exchanged()
	if len(leaving) == 0 {
		return []field{{"Borrowed", text + ", of which none stays"}}
	}
	var names []string
	for _, m := range first(leaving, namedMachines) {
		names = append(names, v.machine(m))
	}
	text += fmt.Sprintf(", of which the cluster keeps %s and gives back %s", page.Count(len(leaving)), strings.Join(names, ", "))
	if more := len(leaving) - len(names); more > 0 {
		text += " and " + page.Count(more) + " more"
	}
	fields := []field{{"Borrowed", text}}
	if change := v.capacityChange(); change != "" {
		fields = append(fields, field{"Capacity", change})
	}
	return fields
}

// capacityChange states every loss of usable capacity first, as those are what an approver must not miss.
func (v *view) capacityChange() string {
	p := v.p
	var losses, gains, parts []string
	for r, resource := range v.Metrics.Resources {
		var own int64
		for m := range model.MachineID(len(p.Machines)) {
			if p.Machines[m].Serving() {
				own += p.Usable(m, r)
			}
		}
		change := resource.CapacityBorrowed - resource.CapacityReturned
		text := fmt.Sprintf("%s of %s (%s)", resource.Format(math.Abs(change)), v.resource(r), page.Percent(100*math.Abs(change)/p.Resources[r].Value(max(1, own))))
		if change < 0 {
			losses = append(losses, text)
		} else if change > 0 {
			gains = append(gains, text)
		}
	}
	if len(losses) > 0 {
		parts = append(parts, "costs the cluster "+strings.Join(first(losses, mostResources), ", "))
	}
	if len(gains) > 0 {
		parts = append(parts, "adds "+strings.Join(first(gains, mostResources), ", "))
	}
	if len(parts) == 0 {
		return ""
	}
	return "the exchange " + strings.Join(parts, ", and ")
}

func (v *view) exchange() *page.Section {
	fields := v.borrowed()
	if len(fields) == 0 {
		return nil
	}
	section := &page.Section{Title: "Borrowed and returned", Paragraphs: sentences(fields)}
	if staying, leaving := v.exchanged(); len(staying) > 0 {
		section.Tables = []page.Table{v.machineTable("To give back, once empty", leaving), v.machineTable("Borrowed machines that stay", staying)}
	}
	return section
}

func (v *view) machineTable(caption string, machines []model.MachineID) page.Table {
	p, table := v.p, page.Table{Caption: caption + " (" + page.Count(len(machines)) + ")"}
	table.AddColumns("machine")
	if len(p.Zones) > 1 {
		table.AddColumns("zone")
	}
	if len(p.Pools) > 1 {
		table.AddColumns("pool")
	}
	for r := range v.shown() {
		table.AddColumns("usable " + v.resource(r))
	}
	for _, m := range first(machines, mostRows) {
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
				usable = resource.Format(p.Usable(m, r))
			}
			row = append(row, usable)
		}
		table.AddRow(row...)
	}
	table.Footnote = leftOut(len(table.Rows), len(machines), "first", "the utilization table")
	return table
}
