package report

import (
	"cmp"
	"fmt"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
)

// adjustment compares the plan with the one that it started from.
func (v *view) adjustment() []field {
	a := v.Metrics.From
	if a == nil {
		return nil
	}
	text := fmt.Sprintf("%s: %s kept, %s dropped, %s added", name(a.Result), page.Counted(a.Kept, "move"), page.Count(a.Dropped), page.Count(a.Added))
	if a.Done > 0 {
		text += "; " + page.Count(a.Done) + " done already"
	}
	return []field{{"From", text}}
}

// adjusted lists what someone who approved the earlier plan has yet to see.
func (v *view) adjusted() *page.Section {
	a := v.Metrics.From
	if a == nil || a.Dropped+a.Added == 0 {
		return nil
	}
	section := &page.Section{Title: "Dropped and added"}
	add := func(caption string, moves []result.Move, all int) {
		table := page.NewTable("shard", "from", "to")
		for _, move := range moves {
			table.AddRow(name(move.Shard), name(cmp.Or(move.From, page.Missing)), name(move.To))
		}
		table.Caption, table.Footnote = caption, leftOut(len(moves), all, "first", "the two plan tables")
		section.Tables = append(section.Tables, table)
	}
	add("Dropped", a.DroppedMoves, a.Dropped)
	add("Added", a.AddedMoves, a.Added)
	return section
}
