package opensearch

import (
	"maps"
	"testing"
)

func TestFiltersMatchAsTheClusterDoes(t *testing.T) {
	node := &Node{ID: "abc", Name: "d4 spare", IP: "10.0.0.4", Transport: "d4/10.1.0.4:9300", Attributes: map[string]string{"rack": "r1"}}
	cluster := &Cluster{}
	for _, test := range []struct {
		settings Flat
		want     bool
	}{
		{Flat{"require.rack": "r1"}, true},
		{Flat{"require.rack": "r1,r2"}, false}, // it needs both
		{Flat{"require.rack": "", "exclude.rack": " "}, true},
		{Flat{"require.tier": "*"}, false},
		{Flat{"exclude.tier": "*"}, true},
		{Flat{"include.rack": "r2", "include._name": "x, d*sp*"}, true}, // any value of any key
		{Flat{"include.rack": "r2"}, false},
		{Flat{"exclude._name": "d4*4 spare"}, true}, // the two ends may not overlap
		{Flat{"exclude._id": "ab*"}, true},          // an id takes no wildcard
		{Flat{"exclude._id": "x, abc"}, false},
		{Flat{"exclude._ip": "10.1.*"}, false},
		{Flat{"exclude._host_ip": "10.1.*"}, true},
	} {
		if got := cluster.readFilter(test.settings, "").Allows(node); got != test.want {
			t.Errorf("%v allows the node: %v", test.settings, got)
		}
	}
}

func TestWatermarks(t *testing.T) {
	const gib, low, high = 1 << 30, watermarkPrefix + "low", watermarkPrefix + "high"
	elastic := Flat{low: "85%", high: "90%", low + ".max_headroom": "200GB", high + ".max_headroom": "150GB"}
	for name, test := range map[string]struct {
		settings  Settings
		low, high int64 // GiB of 4,000
	}{
		"defaults":             {Settings{}, 3400, 3600},
		"ratios":               {Settings{Persistent: Flat{low: "0.5", high: "0.75"}}, 2000, 3000},
		"transient wins":       {Settings{Persistent: Flat{low: "10%"}, Transient: Flat{low: "50%"}}, 2000, 3600},
		"bytes are free space": {Settings{Persistent: Flat{low: "1000gb", high: "500gb"}}, 3000, 3500},
		"switched off":         {Settings{Persistent: Flat{AllocationPrefix + "disk.threshold_enabled": "false"}}, 4000, 4000},
		"default headroom":     {Settings{Defaults: elastic}, 3800, 3850},
		"a set watermark":      {Settings{Defaults: elastic, Persistent: Flat{low: "80%"}}, 3200, 3600},
		"a set headroom":       {Settings{Defaults: elastic, Persistent: Flat{low: "80%", low + ".max_headroom": "600gb"}}, 3400, 3600},
	} {
		l, h, err := test.settings.Watermarks()
		// A share may round a byte to the safe side.
		if gotLow, gotHigh := (l.Limit(4000*gib)+1)/gib, (h.Limit(4000*gib)+1)/gib; err != nil || gotLow != test.low || gotHigh != test.high {
			t.Errorf("%s: got %d and %d, %v", name, gotLow, gotHigh, err)
		}
	}
	if _, _, err := (&Settings{Persistent: Flat{low: "plenty"}}).Watermarks(); err == nil {
		t.Error("a watermark that is no number was accepted")
	}
}

func changed(t *testing.T, settings Settings, by func(*Settings) (Change, error)) Settings {
	t.Helper()
	change, err := by(&settings)
	if err != nil {
		t.Fatal(err)
	}
	return settings.With(change)
}

func TestPauseIsUndoneExactlyEvenAfterATakeover(t *testing.T) {
	for _, start := range []Settings{
		{},
		{Persistent: Flat{rebalanceKey: "primaries"}},
		{Persistent: Flat{rebalanceKey: "none"}, Transient: Flat{rebalanceKey: "all"}},
	} {
		paused := changed(t, start, func(s *Settings) (Change, error) { return s.Pause("crashed", nil) })
		paused = changed(t, paused, func(s *Settings) (Change, error) { return s.Pause("next", nil) })
		if on, _ := (&Cluster{Settings: paused}).BalancerOn(); paused.InForce()[rebalanceKey] != "none" || !on {
			t.Errorf("%v paused is %v; usually on: %v", start, paused, on)
		}
		if end := changed(t, paused, (*Settings).Resume); !maps.Equal(end.Persistent, start.Persistent) || !maps.Equal(end.Transient, start.Transient) {
			t.Errorf("%v came back as %v", start, end)
		}
	}
}

func TestResumeKeepsWhatAnOperatorSetMeanwhile(t *testing.T) {
	paused := changed(t, Settings{}, func(s *Settings) (Change, error) { return s.Pause("run", nil) })
	paused.Persistent[rebalanceKey] = "replicas"
	if end := changed(t, paused, (*Settings).Resume); !maps.Equal(end.Persistent, Flat{rebalanceKey: "replicas"}) {
		t.Errorf("got %v", end.Persistent)
	}
}

func TestExcludeAddsToEveryLayerThatCounts(t *testing.T) {
	start := Settings{Defaults: Flat{excludeIDKey: "file"}, Transient: Flat{excludeIDKey: "old, new"}}
	if end := start.With(start.Exclude([]string{"new"})); end.Persistent[excludeIDKey] != "file,new" || end.Transient[excludeIDKey] != "old,new" {
		t.Errorf("got %v", end)
	}
}
