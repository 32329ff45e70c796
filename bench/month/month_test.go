package month

import "testing"

func runAll(t *testing.T, scenario Scenario) (none, still, ahead Outcome) {
	t.Helper()
	jobs, outcomes := Jobs(), []*Outcome{&none, nil, &still, &ahead}
	for i, outcome := range outcomes {
		if outcome == nil {
			continue
		}
		var err error
		*outcome, err = Run(t.Context(), scenario, jobs[i], 1)
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("no job %.1f, no forecast %.1f, forecast %.1f", none, still, ahead)
	return none, still, ahead
}

func TestForecastCoolsTheHotTierForLittleCopying(t *testing.T) {
	none, still, ahead := runAll(t, Scenario{Nodes: 9, HotDays: 7, KeptDays: 14, Days: 10, Every: 24})
	if ahead.Copied > still.Copied/2 || ahead.HotDisk > 0.6*none.HotDisk || ahead.Writes > 0.6*none.Writes {
		t.Error("the forecast should halve the copying, and take 40% off the excess of the hot disks and the writes")
	}
}

// An archive's warm tier has nothing to foresee, so it must be balanced much as without a forecast.
func TestArchiveIsBalancedAsItStands(t *testing.T) {
	_, still, ahead := runAll(t, Scenario{Nodes: 6, HotDays: 3, KeptDays: 30, Archive: true, Days: 8, Every: 24})
	if ahead.Copied > still.Copied || ahead.HotDisk > still.HotDisk || ahead.WarmDisk > still.WarmDisk+0.3 {
		t.Error("the forecast made it worse")
	}
}
