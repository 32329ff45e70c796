package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/report/page"
)

// namedRows is how many rows or shards a note on the load table names.
const namedRows = 3

// OverrideNotes says which machines --add has made up, and what the table of --load has matched and missed.
func OverrideNotes(source *datasets.Source, load *datasets.LoadMatch) (notes []string) {
	if source.Grow != 0 {
		notes = append(notes, fmt.Sprintf("Demand was raised by %g%%, so the figures before the plan are not today's.", source.Grow))
	}
	if len(source.Add) > 0 {
		notes = append(notes, addedNote(source.Add))
	}
	if load == nil {
		return notes
	}
	file := name(source.Load)
	for _, resource := range load.Resources {
		note := fmt.Sprintf("%s gives %s to %s.", file, name(resource.Name), page.Counted(resource.Shards, "shard"))
		if resource.NoCapacity {
			note += " With no capacities, it is balanced but has no limit."
		}
		if without := resource.ShardsWithout; without.Count > 0 && resource.New {
			note += " With no row, and so at 0: " + listed(without, "shard")
		} else if without.Count > 0 {
			note += " With no row, and so as in the snapshot: " + listed(without, "shard")
		}
		notes = append(notes, note)
	}
	if load.UnmatchedRows.Count > 0 {
		notes = append(notes, "In "+file+", matching nothing in the snapshot: "+listed(load.UnmatchedRows, "row"))
	}
	return notes
}

func listed(names datasets.Names, noun string) string {
	var shown []string
	for _, each := range first(names.First, namedRows) {
		shown = append(shown, name(each))
	}
	if names.Count > len(shown) {
		shown = append(shown, page.Count(names.Count-len(shown))+" more")
	}
	return page.Counted(names.Count, noun) + " (" + and(shown) + ")."
}

func addedNote(added []datasets.Addition) string {
	counts := map[string]int{}
	for _, addition := range added {
		kind := "like " + name(addition.Like)
		if addition.Zone != "" {
			kind += " in zone " + name(addition.Zone)
		}
		counts[kind]++
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, page.Count(counts[kind])+" "+kind)
	}
	ids := added[0].ID
	if len(added) > 1 {
		ids += " to " + added[len(added)-1].ID
	}
	return fmt.Sprintf("--add counts on %s that the snapshot lacks (%s): %s.", page.Counted(len(added), "machine"), ids, and(kinds))
}
