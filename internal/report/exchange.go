package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// exchanged returns the borrowed machines that stay, and the cluster's own that go back in their place.
func (v *view) exchanged() (staying, leaving []string) {
	for m, machine := range v.p.Machines {
		if machine.Borrowed && v.Replay.Kept[m] {
			staying = append(staying, name(machine.ID))
		} else if machine.Serving() && !v.Replay.Kept[m] {
			leaving = append(leaving, name(machine.ID))
		}
	}
	return staying, leaving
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
	fields := []field{{"Borrowed", text + ", of which the cluster keeps " + page.Count(len(leaving)) + " and gives back " + some(leaving, namedMachines)}}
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
