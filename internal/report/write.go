package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/model"
)

// The caps that bound the page's size.
const (
	mostCharts    = 12  // of utilization
	chartPoints   = 400 // per line
	mostRows      = 200 // of machines, violations or resources
	mostMoves     = 2000
	mostResources = 6   // as columns of a table
	longestName   = 100 // in characters
	longestText   = 600
)

// Write writes the report on a plan.
func Write(w io.Writer, in Input) error {
	return newView(in).document().WriteHTML(w)
}

// view is the input, with what several sections derive from it.
type view struct {
	Input
	plan          *model.Plan
	measure       *model.Measure
	keptBefore    []bool
	before, after float64 // imbalance
	moved, demand []int64 // per resource
	// data lists the resources that a move copies, which are the transient ones, or all if none is.
	data []int
}

func newView(in Input) *view {
	p, measure := in.Problem, in.Replay.Limits.Measure
	v := &view{Input: in, plan: &in.Solution.Plan, measure: measure, keptBefore: p.Kept(p.Borrowed())}
	v.before, v.after = measure.Imbalance(in.Replay.Before, v.keptBefore), measure.Imbalance(in.Replay.After, in.Replay.Kept)
	total := model.NewMatrix(1, len(p.Resources))
	for s := range p.Shards {
		total.Add(0, p.Demand.Row(s))
	}
	v.moved, v.demand = v.plan.Moved(p), total.Values
	copies := slices.ContainsFunc(p.Resources, func(r model.Resource) bool { return r.Transient })
	for r, resource := range p.Resources {
		if (resource.Transient || !copies) && len(v.data) < mostResources {
			v.data = append(v.data, r)
		}
	}
	return v
}

func (v *view) document() *page.Document {
	document := &page.Document{Title: "Rebalance plan for " + name(v.Snapshot), Subtitle: v.cluster(), Figures: v.figures()}
	document.Verdict, document.Tone = v.verdict()
	for _, note := range v.Notes {
		document.Notes = append(document.Notes, page.Shorten(note, longestText))
	}
	for _, section := range []*page.Section{
		v.violations(), v.utilization(), v.gain(), v.waves(), v.exchange(), v.worst(), v.moves(), v.run(),
	} {
		if section != nil {
			document.Sections = append(document.Sections, *section)
		}
	}
	return document
}

func name(text string) string { return page.Shorten(model.Printable(text), longestName) }

func (v *view) machine(m model.MachineID) string {
	return page.Shorten(v.Problem.MachineName(m), longestName)
}

func (v *view) resource(r int) string { return name(v.Problem.Resources[r].Name) }

// shown returns how many resources a table has columns for.
func (v *view) shown() int { return min(len(v.Problem.Resources), mostResources) }

// share returns an amount of resource r in percent of what all shards demand.
func (v *view) share(r int, amount int64) float64 {
	return 100 * float64(amount) / float64(max(1, v.demand[r]))
}

// leftOut is the footnote of a table that lists some of its entries.
func leftOut(shown, all int, which, file string) string {
	if shown == all {
		return ""
	}
	return fmt.Sprintf("The %s %s of %s. See %s for more.", page.Count(shown), which, page.Count(all), file)
}
