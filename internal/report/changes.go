package report

import "github.com/sra/sra/internal/report/page"

func (v *view) changes() *page.Section {
	if v.Metrics.MachinesChanged == 0 {
		return nil
	}
	table := v.changesTable(mostRows, mostResources, len(v.p.Pools) > 1)
	table.Footnote = leftOut(len(table.Rows), v.Metrics.MachinesChanged, "largest", "the utilization table")
	return &page.Section{Title: "Largest changes", Tables: []page.Table{table}, Paragraphs: []string{
		"The plan changes " + page.Counted(v.Metrics.MachinesChanged, "machine") + ". The largest changes are first.",
	}}
}

func (v *view) changesTable(mostMachines, mostColumns int, pools bool) page.Table {
	table, resources := page.Table{}, first(v.shown, mostColumns)
	table.AddColumns("machine")
	if pools {
		table.AddColumns("pool")
	}
	for _, r := range resources {
		table.AddColumns(v.gauge(r)+" before", "after")
	}
	table.AddColumns("shards before", "after")
	for _, change := range first(v.Metrics.LargestChanges, mostMachines) {
		row := []string{name(change.Machine)}
		if change.Role != "" {
			row[0] += " (" + change.Role + ")"
		}
		if pools {
			row = append(row, name(change.Pool))
		}
		for _, r := range resources {
			resource := &v.p.Resources[r]
			if before, has := change.Before[resource.Name]; has {
				row = append(row, page.Percent(before), page.Percent(change.After[resource.Name]))
			} else {
				row = append(row, page.Missing, page.Missing)
			}
		}
		table.AddRow(append(row, page.Count(change.ShardsBefore), page.Count(change.ShardsAfter))...)
	}
	return table
}
