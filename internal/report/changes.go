package report

import "github.com/sra/sra/internal/report/page"

func (v *view) changes() *page.Section {
	if v.Metrics.MachinesChanged == 0 {
		return nil
	}
	table := v.changesTable(mostRows, mostResources, len(v.p.Pools) > 1)
	table.Footnote = leftOut(len(table.Rows), v.Metrics.MachinesChanged, "largest", "the utilization table")
	return &page.Section{Title: "Before and after", Tables: []page.Table{table}, Paragraphs: []string{
		"The plan changes " + page.Counted(v.Metrics.MachinesChanged, "machine") + ". The largest changes are first, and utilization is a share of the whole capacity.",
	}}
}

func (v *view) changesTable(mostMachines, mostColumns int, pools bool) page.Table {
	table, resources := page.Table{}, first(v.Metrics.Resources, mostColumns)
	table.AddColumns("machine")
	if pools {
		table.AddColumns("pool")
	}
	for _, resource := range resources {
		label := name(resource.Name)
		if resource.Relative {
			label += " (relative)"
		}
		table.AddColumns(label+" before", "after")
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
		for _, resource := range resources {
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
