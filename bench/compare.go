package bench

import (
	"fmt"
	"slices"

	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Comparison is the benchmark: solvers side by side on snapshots as they are, under any options.
type Comparison struct {
	Subjects []*Subject
	Solvers  []Solver
	Options  model.Options
	Seeds    int
	Reach    Level // the imbalance to which the runs are timed
}

func (c *Comparison) setting(subject *Subject, solver Solver) Setting {
	setting := newSetting(subject, AsListed, solver, c.Options.TimeLimit)
	setting.NoExchange = setting.NoExchange || c.Options.NoExchange
	return setting
}

// Batch lists the runs. Each bound gets the time that it would in a solve.
func (c *Comparison) Batch() *Batch {
	batch := &Batch{Options: c.Options, Seeds: c.Seeds}
	for _, subject := range c.Subjects {
		for _, solver := range c.Solvers {
			setting := c.setting(subject, solver)
			batch.Settings = append(batch.Settings, setting, setting.bound(bound.ForSolve(&c.Options).TimeLimit))
		}
	}
	return batch
}

// Document reports on the results of the whole batch.
func (c *Comparison) Document(results *Results) *page.Document {
	table := page.NewTable("snapshot", "solver", "before", "imbalance", "bound", "gap", "moves", "time", "reach", "time to reach", "evals/s", "memory")
	operators := page.Table{Footnote: "A gain is a try that improved the plan. Counts are summed over the seeds."}
	operators.AddColumns("snapshot", "solver", "operator", "tries", "gains", "gain rate")
	var charts []page.Chart
	for _, subject := range c.Subjects {
		chart := page.Chart{Title: subject.Name, XLabel: fmt.Sprintf("seconds, seed %d", c.Options.Seed), YLabel: "imbalance"}
		for _, solver := range c.Solvers {
			setting := c.setting(subject, solver)
			table.AddRow(results.comparisonRow(setting, results.level(subject, c.Reach))...)
			operators.Rows = append(operators.Rows, results.operatorRows(setting)...)
			chart.Series = append(chart.Series, course(results.outcomes[setting][0]))
		}
		charts = append(charts, chart)
	}
	sections := []page.Section{{Title: "Results", Tables: []page.Table{table}}, {Title: "Imbalance over time", Charts: charts}}
	if len(operators.Rows) > 0 {
		sections = append(sections, page.Section{Title: "Operators", Tables: []page.Table{operators}})
	}
	return &page.Document{Title: "Solvers side by side", Subtitle: results.method(), Notes: results.violationNotes(), Sections: sections}
}

func (r *Results) operatorRows(setting Setting) (rows [][]string) {
	var names []string
	tries, gains := map[string]int{}, map[string]int{}
	for _, outcome := range r.outcomes[setting] {
		for _, operator := range outcome.Operators {
			if !slices.Contains(names, operator.Name) {
				names = append(names, operator.Name)
			}
			tries[operator.Name] += int(operator.Tries)
			gains[operator.Name] += int(operator.Gains)
		}
	}
	for _, name := range names {
		rows = append(rows, []string{
			setting.Subject.Name, string(setting.Solver), name,
			page.Count(tries[name]), page.Count(gains[name]), page.Percent(100 * float64(gains[name]) / float64(max(1, tries[name]))),
		})
	}
	return rows
}

func (r *Results) comparisonRow(setting Setting, level float64) []string {
	outcomes, gap := r.outcomes[setting], gapCells(r.gap(setting))
	memory := uint64(0)
	for _, outcome := range outcomes {
		memory = max(memory, outcome.PeakMemory)
	}
	return []string{
		setting.Subject.Name, string(setting.Solver), page.Points(outcomes[0].Before), r.imbalance(setting).String(), gap[0], gap[1],
		page.Fixed(r.moves(setting), 0), seconds(r.sample(setting, func(o *Outcome) float64 { return o.Seconds }).mean),
		page.Points(level), timeToReach(outcomes, level),
		page.Compact(r.sample(setting, (*Outcome).Speed).mean), model.FormatBytes(float64(memory)),
	}
}

// timeToReach gives the mean over the seeds that reached the level, and says if some did not.
func timeToReach(outcomes []*Outcome, level float64) string {
	sum, count := 0.0, 0
	for _, outcome := range outcomes {
		if seconds, reached := outcome.Trace.Reached(level); reached {
			sum, count = sum+seconds, count+1
		}
	}
	switch count {
	case 0:
		return "never"
	case len(outcomes):
		return seconds(sum / float64(count))
	default:
		return fmt.Sprintf("%s (%d of %d)", seconds(sum/float64(count)), count, len(outcomes))
	}
}

func seconds(value float64) string { return page.Fixed(value, 2) + " s" }

func course(o *Outcome) page.Series {
	series := solverSeries(o.Solver, page.Line)
	for _, moment := range o.Trace {
		series.Points = append(series.Points, page.Point{X: moment.Seconds, Y: moment.Imbalance})
	}
	return series
}

// solverSeries starts a solver's series, in the colour that it has in every chart.
func solverSeries(s Solver, style page.Style) page.Series {
	colors := map[Solver]page.Color{NLS: page.Grey, NoExchange: page.Orange, SRA: page.Blue, LowerBound: page.Green}
	return page.Series{Name: s.Title(), Style: style, Color: colors[s]}
}
