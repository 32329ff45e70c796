package result

import (
	"io"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/sra/sra/constraints"
)

// Gauges is the content of a PrometheusFile.
type Gauges []*dto.MetricFamily

// Gauge adds the gauge of that name, and returns the function that gives it a sample. A sample's
// labels alternate between name and value.
func (g *Gauges) Gauge(name, help string) (sample func(value float64, labels ...string)) {
	family := &dto.MetricFamily{Name: &name, Help: &help, Type: dto.MetricType_GAUGE.Enum()}
	*g = append(*g, family)
	return func(value float64, labels ...string) {
		metric := &dto.Metric{Gauge: &dto.Gauge{Value: &value}}
		for pair := range slices.Chunk(labels, 2) {
			metric.Label = append(metric.Label, &dto.LabelPair{Name: &pair[0], Value: new(strings.ToValidUTF8(pair[1], "\uFFFD"))})
		}
		family.Metric = append(family.Metric, metric)
	}
}

// Write writes the text format that node_exporter's textfile collector reads. Every gauge needs a sample.
func (g Gauges) Write(w io.Writer) error {
	for _, family := range g {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// WritePrometheus writes the content of PrometheusFile.
func (m *Metrics) WritePrometheus(w io.Writer) error { return m.Gauges().Write(w) }

// Gauges returns the figures of a plan that are worth a graph or an alert.
func (m *Metrics) Gauges() (g Gauges) {
	info := g.Gauge("sra_info", "The build and solver that made the plan, and why the search stopped.")
	info(1, "version", m.Version, "algorithm", m.Algorithm, "stopped", string(m.Stopped))
	g.Gauge("sra_last_run_timestamp_seconds", "When the plan was made, in Unix time.")(float64(m.Finished.Unix()))
	g.Gauge("sra_run_duration_seconds", "Wall-clock time of the run, up to the writing of its files.")(m.Seconds.Total)
	g.Gauge("sra_machines", "Machines in the snapshot, without the borrowed ones.")(float64(m.Machines))
	g.Gauge("sra_shards", "Shards in the snapshot.")(float64(m.Shards))
	g.Gauge("sra_borrowed_machines", "Machines borrowed, and so to be returned.")(float64(len(m.BorrowedMachines)))
	g.Gauge("sra_moves", "Moves in the plan.")(float64(m.Moves))
	g.Gauge("sra_waves", "Waves in the plan.")(float64(m.Waves))
	g.Gauge("sra_promotions", "Promotions in the plan.")(float64(m.Promotions))
	if m.DurationSeconds != nil {
		g.Gauge("sra_plan_duration_seconds", "How long the plan's copies take at the given bandwidth.")(*m.DurationSeconds)
	}

	imbalance := g.Gauge("sra_imbalance_points", "Weighted distance of the machines from the target, in percentage points.")
	imbalance(m.ImbalanceBefore, "stage", "before")
	imbalance(m.ImbalanceAfter, "stage", "after")
	if m.LowerBound != nil {
		g.Gauge("sra_lower_bound_points", "An imbalance that no plan can beat.")(*m.LowerBound)
	}
	violations := g.Gauge("sra_violations", "Broken rules.")
	violations(float64(constraints.CountViolations(m.ViolationsBefore)), "stage", "before")
	violations(float64(constraints.CountViolations(m.Violations)), "stage", "after")
	g.Gauge("sra_within_limits", "1 if the margin holds and no machine is left over its limits.")(map[bool]float64{true: 1}[m.WithinLimits])

	mean := g.Gauge("sra_mean_utilization_ratio", "Mean utilization of the kept machines; 1 is full.")
	peak := g.Gauge("sra_peak_utilization_ratio", "Utilization of the fullest machine; 1 is full.")
	moved := g.Gauge("sra_moved", "Demand that the moves carry, in the snapshot's unit.")
	for _, r := range m.Resources {
		mean(r.MeanBefore/100, "resource", r.Name, "stage", "before")
		mean(r.MeanAfter/100, "resource", r.Name, "stage", "after")
		peak(r.PeakBefore/100, "resource", r.Name, "stage", "before")
		peak(r.PeakDuring/100, "resource", r.Name, "stage", "during")
		peak(r.PeakAfter/100, "resource", r.Name, "stage", "after")
		moved(r.Moved, "resource", r.Name)
	}
	m.addForecast(&g)
	return g
}
