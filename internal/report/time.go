package report

import (
	"strings"

	"github.com/sra/sra/internal/report/page"
)

const timelineSteps = 100

func (v *view) duration() []field {
	m := v.Metrics
	if m.DurationSeconds == nil || m.Moves == 0 {
		return nil
	}
	text := page.Duration(*m.DurationSeconds)
	if window := m.Options.Window; window > 0 {
		text += ", in a window of " + page.Duration(window.Seconds())
	}
	if m.Bottleneck == nil {
		return []field{{"Duration", text}}
	}
	return []field{{"Duration", text}, {"Bottleneck", v.bottleneck()}}
}

// bottleneck reads as in "hot-03 sends 2 TiB at 100 MiB/s, which takes 5 h 50 min".
func (v *view) bottleneck() string {
	b := v.Metrics.Bottleneck
	format := v.p.Resources[v.network.Copied].FormatValue
	both := v.p.Machines[v.Schedule.Bottleneck.Machine].HalfDuplex
	var traffic []string
	if b.Sent > b.Received || both && b.Sent > 0 {
		traffic = append(traffic, "sends "+format(b.Sent))
	}
	if b.Sent <= b.Received || both && b.Received > 0 {
		traffic = append(traffic, "receives "+format(b.Received))
	}
	return name(b.Machine) + " " + strings.Join(traffic, " and ") + " at " + format(b.Bandwidth) + "/s, which takes " + page.Duration(b.Seconds)
}

func (v *view) overTime() *page.Section {
	if v.Metrics.Bottleneck == nil {
		return nil
	}
	unit, seconds := timeUnit(v.Schedule.Duration)
	peaks := page.Chart{Title: "Hottest machine", XLabel: unit, YLabel: "%"}
	for i, r := range v.shown {
		peaks.Series = append(peaks.Series, page.Series{Name: v.gauge(r), Style: page.Line, Color: page.Hue(i)})
	}
	limits := *v.Replay.Limits
	limits.Problem = v.p.Promoted(v.Plan.PromotionsAfter(0))
	for _, moment := range v.Schedule.Timeline(&limits, timelineSteps) {
		for i, r := range v.shown {
			peaks.Series[i].Points = append(peaks.Series[i].Points, page.Point{X: moment.Seconds / seconds, Y: moment.Peaks[r]})
		}
	}
	return &page.Section{Title: "Over time", Charts: []page.Chart{peaks}, Paragraphs: []string{
		"The schedule does not wait for waves: a move starts once the moves that it needs have ended. A machine has at most " +
			page.Count(v.network.MaxPerNode) + " in flight, and the hottest machines are relieved first.",
	}}
}

// timeUnit returns a unit for an axis of that many seconds, and its length.
func timeUnit(duration float64) (unit string, seconds float64) {
	switch {
	case duration > 2*3600:
		return "hours", 3600
	case duration > 2*60:
		return "minutes", 60
	}
	return "seconds", 1
}
