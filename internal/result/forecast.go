package result

import "cmp"

// Forecast is the hottest machine of one pool in one resource, over the horizon. It counts only the
// shards of the snapshot, and none that will be created.
type Forecast struct {
	Pool     string    `json:"pool"`
	Resource string    `json:"resource"`
	Without  Outlook   `json:"without_plan"`
	With     Outlook   `json:"with_plan"`
	Mean     []float64 `json:"mean"` // the pool's level, at the steps of a course
}

// Outlook is the future of one placement. Its own moment is the highest.
type Outlook struct {
	Moment
	// Course is the level of whichever machine is hottest, at even steps from the snapshot to the horizon.
	Course []float64 `json:"course"`
	// These are the first machine to pass each limit, if any does.
	PassesFillLimit *Moment `json:"passes_fill_limit,omitempty"`
	PassesCapacity  *Moment `json:"passes_capacity,omitempty"`
}

// Moment is the level of a machine, so long after the snapshot.
type Moment struct {
	Machine string  `json:"machine"`
	Percent float64 `json:"percent"`
	Seconds float64 `json:"seconds"`
}

// Passing returns the first limit that a machine passes, or nil.
func (o *Outlook) Passing() *Moment { return cmp.Or(o.PassesFillLimit, o.PassesCapacity) }

func (m *Metrics) addForecast(g *Gauges) {
	var sample func(float64, ...string)
	for _, f := range m.Forecast {
		passing := f.With.Passing()
		if passing == nil {
			continue
		}
		if sample == nil {
			sample = g.Gauge("sra_forecast_passes_limit_seconds", "How long after the snapshot a machine is expected to pass a limit, in spite of the plan.")
		}
		sample(passing.Seconds, "pool", f.Pool, "resource", f.Resource)
	}
}
