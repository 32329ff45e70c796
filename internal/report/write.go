package report

import (
	"html/template"
	"io"

	"github.com/sra/sra/model"
)

// Write writes the report on a plan.
func Write(w io.Writer, in Input) error {
	page := template.Must(template.New("").Parse(`<!doctype html><meta charset="utf-8"><title>{{.Snapshot}}</title>
<p>Imbalance {{printf "%.2f" .Before}} to {{printf "%.2f" .After}} in {{.Moves}} moves.</p>
`))
	measure, plan := model.NewMeasure(in.Problem), &in.Solution.Plan
	return page.Execute(w, map[string]any{
		"Snapshot": in.Snapshot, "Before": measure.ImbalanceBefore(), "After": measure.ImbalanceAfter(plan), "Moves": plan.Moves(),
	})
}
