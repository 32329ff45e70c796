package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/model"
)

const (
	// notableRise is the points by which a repair must raise a peak to get a note.
	notableRise = 1
	// highPeak is the percentage below which a raised peak is routine: every drain raises one.
	highPeak = 80
)

// Annotate adds the diagnosis to the metrics, in words, and the notes: what the figures of a run do not
// say, the most urgent first.
func (in *Input) Annotate() {
	v, m, diagnosis := in.view(), in.Metrics, in.Diagnosis
	v.wordShortfalls(diagnosis.Shortfalls)
	diagnosis.MainCause.Message = v.mainCause(&diagnosis.MainCause, m)
	m.MainCause, m.Shortfalls = &diagnosis.MainCause, diagnosis.Shortfalls
	m.Notes = append(v.warnings(), v.notes()...)
}

func (v *view) notes() (list []string) {
	m, p, diagnosis := v.Metrics, v.p, v.Diagnosis
	add := func(format string, args ...any) { list = append(list, fmt.Sprintf(format, args...)) }
	for _, shortfall := range diagnosis.Shortfalls {
		add("Not repaired: %s.", shortfall.Message)
	}
	for _, h := range m.Hottest {
		if len(m.ViolationsBefore) > 0 && h.After.Percent > max(h.Before.Percent, highPeak)+notableRise {
			add("The plan raises the peak of %s from %.1f%% to %.1f%%, on %s, as repair comes before balance. --max-utilization sets a ceiling.",
				model.Printable(h.Resource), h.Before.Percent, h.After.Percent, model.Printable(h.After.Machine))
		}
	}
	for i := range m.Failures {
		m.Failures[i].Warnings = lossWarnings(p, &m.Failures[i])
		list = append(list, m.Failures[i].Warnings...)
	}
	list = append(list, lossCaveats(p, m.Options.Survive, m.Failures)...)
	if m.Stopped == model.StopInterrupted {
		add("The search was interrupted, and this is its best plan so far.")
	}
	if m.DroppedForChurn && m.Promotions > 0 {
		add("After the promotions, the best moves found gained too little, and were dropped.")
	} else if m.DroppedForChurn {
		add("The best plan found gained too little to be worth its moves, and was dropped for the empty plan.")
	}
	switch cause := diagnosis.MainCause; {
	case cause.Negligible(), cause.Kind == diagnose.Churn:
	case cause.Kind == diagnose.RepairOnly:
		add("--repair-only makes no move for balance.")
	case cause.Kind == diagnose.Movable && m.Stopped == model.StopInterrupted:
	default:
		add("Main cause of the imbalance left: %s.", cause.Message)
	}
	list = append(list, v.advice(diagnosis, m)...)
	list = append(list, flagNotes(m, p)...)
	list = append(list, OverrideNotes(&m.Source, m.Load)...)
	if m.Source.Previous != "" {
		var tolerances []string
		for _, name := range slices.Sorted(maps.Keys(m.Source.Tolerance)) {
			tolerances = append(tolerances, fmt.Sprintf("%s=%g", model.Printable(name), m.Source.Tolerance[name]))
		}
		add("Tolerances in points, after measuring the noise since %s: %s.", model.Printable(m.Source.Previous), cmp.Or(strings.Join(tolerances, ", "), "unchanged"))
	}
	if len(m.IgnoredColumns) > 0 {
		add("Ignored columns: %s.", model.Printable(strings.Join(m.IgnoredColumns, ", ")))
	}
	return list
}
