package report

import (
	"fmt"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// adjustment compares the plan with the one that it started from.
func (v *view) adjustment() []field {
	a := v.Metrics.From
	if a == nil {
		return nil
	}
	text := fmt.Sprintf("%s: %s kept, %s dropped, %s added", model.Printable(a.Result), page.Counted(a.Kept, "move"), page.Count(a.Dropped), page.Count(a.Added))
	if a.Done > 0 {
		text += "; " + page.Count(a.Done) + " done already"
	}
	return []field{{"From", text}}
}
