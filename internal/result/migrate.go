package result

import (
	"github.com/sra/sra/model"
)

// migrate brings a checkpoint of an earlier format up to date, for a run with these options. Version 2
// lacks only the promotions: the planner chooses those again, and leaves out any move that they leave no room for.
func (stored *checkpointJSON) migrate(now *model.Options) {
	if stored.FormatVersion < 3 {
		stored.Search.Horizon = now.Horizon // no snapshot had a forecast then
	}
	if stored.FormatVersion > 1 {
		return
	}
	// The command line that made a checkpoint of version 1 must resume it. The file does not tell a
	// default of its release from a value that was typed, so such a value matches both.
	const waves, minGain = 1, 0.05
	was, defaults := &stored.Search, model.DefaultOptions()
	if was.Waves == waves && now.Waves == defaults.Waves {
		was.Waves = now.Waves
	}
	if was.MinGain == minGain && now.MinGain == defaults.MinGain {
		was.MinGain = now.MinGain
	}
	was.Timing = defaults.Timing
}

// migrate brings the metrics of an earlier format up to date, so that their plan verifies as it did.
func (m *Metrics) migrate() {
	m.Options.OfUsable = m.FormatVersion < 2
}
