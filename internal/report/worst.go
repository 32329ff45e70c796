package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
)

func (v *view) worst() *page.Section {
	machines := only(v.Diagnosis.Worst, func(m diagnose.MachineReport) bool { return !m.Cause.Negligible() })
	if len(machines) == 0 || v.Diagnosis.MainCause.Negligible() {
		return nil
	}
	table := page.NewTable("machine", "shards", "points off", "farthest in", "utilization", "target", "why it stays there")
	for _, machine := range machines {
		farthest := slices.MaxFunc(machine.Resources, func(a, b diagnose.MachineResource) int {
			return cmp.Compare(math.Abs(a.Utilization-a.Target), math.Abs(b.Utilization-b.Target))
		})
		table.AddRow(name(machine.Machine), page.Count(machine.Shards), page.Points(machine.Imbalance), v.gauge(v.p.ResourceNamed(farthest.Resource)),
			page.Percent(farthest.Utilization), page.Percent(farthest.Target), page.Shorten(v.cause(&machine.Cause), longestText))
	}
	return &page.Section{Title: "Worst machines", Tables: []page.Table{table}, Paragraphs: []string{
		"The machines that end farthest from the target. For more on one, run sra explain on after/ with --machine.",
	}}
}
