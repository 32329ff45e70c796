package report

import (
	"fmt"
	"slices"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// mostCourses is the most pools and resources that get a chart of the days to come.
const mostCourses = 4

func (v *view) horizon() string { return page.Duration(v.Metrics.Options.Horizon.Seconds()) }

// highestForecasts keeps those with the highest peaks, in the order of the pools.
func highestForecasts(all []result.Forecast, most int) []result.Forecast {
	return top(all, most, func(f result.Forecast) float64 { return max(f.Without.Percent, f.With.Percent) })
}

func (v *view) forecastSubject(f result.Forecast) string {
	return v.subject(result.Hottest{Pool: f.Pool, Resource: f.Resource})
}

// forecastTable has the resources that have a limit. The others are hottest now, as a write load is.
func (v *view) forecastTable(most int) page.Table {
	table := page.NewTable("hottest within "+v.horizon(), "without the plan", "on", "when", "with it", "on", "when")
	cells := func(at result.Moment) []string {
		return []string{page.Percent(at.Percent), name(at.Machine), when(at)}
	}
	for _, f := range highestForecasts(v.limitedForecasts(), most) {
		table.AddRow(slices.Concat([]string{v.forecastSubject(f)}, cells(f.Without.Moment), cells(f.With.Moment))...)
	}
	return table
}

func (v *view) limitedForecasts() []result.Forecast {
	return only(v.Metrics.Forecast, func(f result.Forecast) bool { return !v.named(f.Resource).BalanceOnly })
}

func when(at result.Moment) string {
	if at.Seconds == 0 {
		return "now"
	}
	return "in " + page.Duration(at.Seconds)
}

// passings words the first machine that passes each limit, as in "A passes 85% of its disk in 9 h".
func passings(resource string, o *result.Outlook) string {
	var text string
	for _, at := range []*result.Moment{o.PassesFillLimit, o.PassesCapacity} {
		if at == nil {
			continue
		}
		if text != "" {
			text += ", and "
		}
		text += fmt.Sprintf("%s passes %.3g%% of its %s %s", name(at.Machine), at.Percent, name(resource), when(*at))
	}
	return text
}

// forecastWarnings tell of the limits that growth will pass. The times count from the snapshot.
func (v *view) forecastWarnings() (list []string) {
	for _, f := range v.Metrics.Forecast {
		switch without, with := passings(f.Resource, &f.Without), passings(f.Resource, &f.With); {
		case with != "":
			list = append(list, "Warning: by the forecast, "+with+", even with the plan.")
		case without != "":
			list = append(list, "Warning: by the forecast, "+without+", unless the plan has run by then.")
		}
	}
	return first(list, summaryPeaks)
}

// willOverfill reports whether some machine is expected to pass a limit in spite of the plan.
func (v *view) willOverfill() bool {
	return slices.ContainsFunc(v.Metrics.Forecast, func(f result.Forecast) bool { return f.With.Passing() != nil })
}

func (v *view) daysToCome() *page.Section {
	if len(v.Metrics.Forecast) == 0 {
		return nil
	}
	section := &page.Section{Title: "The next " + v.horizon(), Paragraphs: []string{
		"The plan is made for the growth and the departures that the snapshot foresees. Shards that do not exist yet are not counted, " +
			"so later days end fuller and less even than is shown here, and need plans of their own.",
	}}
	if table := v.forecastTable(mostRows); len(table.Rows) > 0 {
		section.Tables = []page.Table{table}
	}
	for _, f := range highestForecasts(v.Metrics.Forecast, mostCourses) {
		aboveMean := func(label string, color page.Color, course []float64) page.Series {
			series := page.Series{Name: label, Style: page.Line, Color: color}
			for step, percent := range course {
				days := float64(v.Metrics.Options.Horizon) / float64(model.Day) * float64(step) / float64(len(course)-1)
				series.Points = append(series.Points, page.Point{X: days, Y: percent - f.Mean[step]})
			}
			return series
		}
		section.Charts = append(section.Charts, page.Chart{
			Title: "Hottest " + v.forecastSubject(f), XLabel: "days", YLabel: "points above the mean",
			Series: []page.Series{aboveMean("without the plan", page.Grey, f.Without.Course), aboveMean("with the plan", page.Blue, f.With.Course)},
		})
	}
	return section
}
