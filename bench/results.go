package bench

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/exp/stats"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/planner"
)

// Results are the outcomes of a batch.
type Results struct {
	settings []Setting // in the order of their runs
	outcomes map[Setting][]*Outcome
}

func (r *Results) add(setting Setting, outcome *Outcome) {
	if r.outcomes[setting] == nil {
		r.settings = append(r.settings, setting)
	}
	r.outcomes[setting] = append(r.outcomes[setting], outcome)
}

// bound returns the lower bound that holds for a run, or nil if the batch has none or if
// violations remain.
func (r *Results) bound(setting Setting, outcome *Outcome) *float64 {
	for _, other := range r.settings {
		if other == setting.bound(other.TimeLimit) && outcome.Severity.None() {
			return &r.outcomes[other][0].Imbalance
		}
	}
	return nil
}

// gap returns a setting's lower bound, and by how many percent it lies below the mean imbalance.
func (r *Results) gap(setting Setting) (bound, percent float64, known bool) {
	for _, outcome := range r.outcomes[setting] {
		least := r.bound(setting, outcome)
		if least == nil {
			return 0, 0, false
		}
		bound = *least
	}
	return bound, below(bound, r.imbalance(setting).mean), true
}

func gapCells(bound, percent float64, known bool) []string {
	if !known {
		return []string{page.Missing, page.Missing}
	}
	if bound == 0 && percent > 0 { // the gap would be 100%, however good the plan
		return []string{page.Points(bound), page.Missing}
	}
	return []string{page.Points(bound), page.Percent(percent)}
}

// sample is a figure over the seeds of one setting.
type sample struct{ mean, deviation float64 }

func (r *Results) sample(setting Setting, figure func(*Outcome) float64) sample {
	var values []float64
	for _, outcome := range r.outcomes[setting] {
		values = append(values, figure(outcome))
	}
	if len(values) == 1 {
		return sample{mean: values[0]}
	}
	mean, deviation := stats.MeanAndStdDev(values)
	return sample{mean, deviation}
}

func (r *Results) imbalance(setting Setting) sample {
	return r.sample(setting, func(o *Outcome) float64 { return o.Imbalance })
}

func (r *Results) moves(setting Setting) float64 {
	return r.sample(setting, func(o *Outcome) float64 { return float64(o.Moves) }).mean
}

func (s sample) String() string {
	if s.deviation == 0 {
		return page.Points(s.mean)
	}
	decimals := 0
	if _, fraction, found := strings.Cut(page.Points(s.mean), "."); found {
		decimals = len(fraction)
	}
	return page.Points(s.mean) + " ± " + page.Fixed(s.deviation, decimals)
}

// at places the sample in a chart.
func (s sample) at(x float64) page.Point { return page.Point{X: x, Y: s.mean, Spread: s.deviation} }

// percentOf scales the sample to a base of 100. Against a base of 0, every result counts as equal.
func (s sample) percentOf(base float64) sample {
	if AtMost(base, 0) {
		return sample{mean: 100}
	}
	return sample{100 * s.mean / base, 100 * s.deviation / base}
}

// below returns by how many percent value lies below base: a gain over a baseline, or a gap.
func below(value, base float64) float64 { return 100 - sample{mean: value}.percentOf(base).mean }

// method says how the runs were made.
func (r *Results) method() string {
	runs, hosts := map[string]bool{}, map[string]bool{}
	seeds, threads := 0, 0
	for _, outcomes := range r.outcomes {
		for _, outcome := range outcomes {
			runs[outcome.Key], hosts[outcome.Host] = true, true
			seeds, threads = max(seeds, len(outcomes)), outcome.Options.Threads
		}
	}
	return fmt.Sprintf("%s, each on %s, on %s. Figures are the mean ± the standard deviation over %s. sra %s, %s/%s.",
		page.Counted(len(runs), "run"), page.Counted(threads, "thread"), page.Counted(len(hosts), "host"),
		page.Counted(seeds, "seed"), planner.Version(), runtime.GOOS, runtime.GOARCH)
}

// violationNotes warns of the snapshots on which imbalance alone does not rank the solvers.
func (r *Results) violationNotes() []string {
	names := map[string]bool{}
	for setting, outcomes := range r.outcomes {
		if slices.ContainsFunc(outcomes, func(o *Outcome) bool { return !o.Severity.None() }) {
			names[setting.Subject.Name] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"Violations remain in some runs on " + strings.Join(slices.Sorted(maps.Keys(names)), ", ") +
		". Repair comes before balance, so a lower imbalance there need not be the better plan."}
}
