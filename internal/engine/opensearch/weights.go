package opensearch

import "fmt"

// The balancer's default weights of each copy on a node, and of each copy of the index that it is balancing.
const (
	CopyWeight  = 0.45
	IndexWeight = 0.55
)

// The settings of the further weights, which Elasticsearch has from 8.6.
const (
	BalancePrefix  = AllocationPrefix + "balance."
	DiskWeightKey  = BalancePrefix + "disk_usage"
	WriteWeightKey = BalancePrefix + "write_load"
)

// Weights are what a copy weighs beyond its count. They are 0 for a balancer that only counts.
type Weights struct{ PerByte, PerWriteLoad float64 }

// DefaultWeights are Elasticsearch's: 50 GB weigh about as much as two copies.
func DefaultWeights() Weights { return Weights{PerByte: 2e-11, PerWriteLoad: 10} }

// Weights returns those that the settings give.
func (f Flat) Weights() Weights { return Weights{f.Number(DiskWeightKey), f.Number(WriteWeightKey)} }

// Set sets them.
func (w Weights) Set(settings Flat) {
	settings[DiskWeightKey], settings[WriteWeightKey] = fmt.Sprint(w.PerByte), fmt.Sprint(w.PerWriteLoad)
}

// Of returns the weight of that many bytes and that much forecast write load.
func (w Weights) Of(bytes int64, writeLoad float64) float64 {
	return float64(w.PerByte*float64(bytes)) + float64(w.PerWriteLoad*writeLoad)
}
