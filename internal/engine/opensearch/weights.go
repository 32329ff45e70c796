package opensearch

import (
	"fmt"
)

// The settings of the balancer's weights. Elasticsearch has the last two from 8.6.
const (
	BalancePrefix  = AllocationPrefix + "balance."
	DiskWeightKey  = BalancePrefix + "disk_usage"
	WriteWeightKey = BalancePrefix + "write_load"
)

// Weights are what a copy adds to its node in the eyes of the balancer.
type Weights struct {
	PerCopy      float64
	PerIndexCopy float64 // on top of that, for a copy of the index that is being balanced
	// These are 0 for a balancer that only counts.
	PerByte, PerWriteLoad float64
}

// DefaultWeights are Elasticsearch's: 50 GB weigh about as much as two copies.
func DefaultWeights() Weights {
	return Weights{PerCopy: 0.45, PerIndexCopy: 0.55, PerByte: 2e-11, PerWriteLoad: 10}
}

// Weights returns those that the settings give.
func (f Flat) Weights() Weights {
	w := DefaultWeights()
	w.PerByte, w.PerWriteLoad = f.Number(DiskWeightKey), f.Number(WriteWeightKey)
	if f[BalancePrefix+"shard"] != "" {
		w.PerCopy = f.Number(BalancePrefix + "shard")
	}
	if f[BalancePrefix+"index"] != "" {
		w.PerIndexCopy = f.Number(BalancePrefix + "index")
	}
	return w
}

// Set sets those of bytes and of write load.
func (w Weights) Set(settings Flat) {
	settings[DiskWeightKey], settings[WriteWeightKey] = fmt.Sprint(w.PerByte), fmt.Sprint(w.PerWriteLoad)
}

// Of returns the weight of that many bytes and that much forecast write load.
func (w Weights) Of(bytes int64, writeLoad float64) float64 {
	return float64(w.PerByte*float64(bytes)) + float64(w.PerWriteLoad*writeLoad)
}

// WriteLoad returns what the balancer expects of each copy of the index. A setting can overrule its forecast.
func (i *Index) WriteLoad() float64 {
	const override = "index.override_write_load_forecast"
	if i.Settings[override] != "" {
		return i.Settings.Number(override)
	}
	return i.WriteLoadForecast
}
