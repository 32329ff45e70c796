package importing

import (
	"math"

	"github.com/sra/sra/model"
)

const (
	// The tolerance is leastTolerance, in points of a node's processors, plus the sample's noise, plus
	// a share of the mean load. That share stands for the drift of real traffic and for pauses of
	// the node, which two samples cannot show.
	leastTolerance = 2
	noiseSigmas    = 2
	driftShare     = 0.1
	microsPerMilli = 1000
)

// Work is what a copy's counters gained between two samples. The zero value is unknown work, as of a
// copy that moved or restarted meanwhile.
type Work struct {
	Operations      int64
	Millis, Seconds float64 // that the operations took, and between the samples
}

// Known is false too if the counters have begun again, which would make a hot copy look idle.
func (w Work) Known() bool { return w.Seconds > 0 && w.Operations >= 0 && w.Millis >= 0 }

// rates sums some copies' work in milliseconds a second.
type rates struct{ mean, variance, count float64 }

func (w Work) rate() rates {
	r := rates{mean: w.Millis / w.Seconds, count: 1}
	if w.Millis > 0 {
		// Operations that come at random, and each take a random time; and a counter of whole milliseconds.
		r.variance = 2*r.mean*r.mean/float64(max(1, w.Operations)) + 1/(w.Seconds*w.Seconds)
	}
	return r
}

func (r rates) plus(other rates) rates {
	return rates{r.mean + other.mean, r.variance + other.variance, r.count + other.count}
}

func (r rates) average() rates {
	return rates{r.mean / max(1, r.count), r.variance / max(1, r.count), 1}
}

// MeasureLoad adds a resource of which each processor offers 1,000 ms a second, so that a nearly idle
// cluster is level, however its little work is spread.
func (b *Builder[N]) MeasureLoad(name string, processors func(N) int64, work func(model.ShardID) Work) {
	p := b.Problem
	demand, total := b.demands(work)
	if total.mean == 0 {
		b.Notes.Add("no load between the samples, so left out", name)
		return
	}
	capacity := func(m model.MachineID) int64 { return max(1, processors(b.Nodes[m])) * microsPerMilli * 1000 }
	b.Problem.AddResource(model.Resource{Name: name, Unit: "ms/s", Weight: 1, Decimals: 3}, capacity, func(s model.ShardID) int64 { return demand[s] })
	r, loads, nodes := len(p.Resources)-1, p.Loads(p.Homes()), 0.0
	for m, machine := range p.Machines {
		if machine.Serving() {
			nodes++
		}
		// The counters measure elapsed time, so they can pass the processors. Then those are no limit.
		if loads.Row(m)[r] > p.Capacity.Row(m)[r] {
			p.Resources[r].BalanceOnly = true
			b.Notes.Add(name+" takes more time than the processors have, so it includes waiting, and is balanced on a relative scale", machine.ID)
		}
	}
	points := microsPerMilli * model.NewMeasure(p).MeanPerUnit()[r] // of the mean node, per ms a second
	spread := noiseSigmas*math.Sqrt(total.variance/nodes) + driftShare*total.mean/nodes
	p.Resources[r].Tolerance = math.Ceil(10*(leastTolerance+spread*points)) / 10
}

// demands returns each shard's work in microseconds a second. Its index's copies stand in for a group
// that has no known work.
func (d *Draft) demands(workOf func(model.ShardID) Work) (demand []int64, total rates) {
	p := d.Problem
	groups, indexes := make([]rates, len(p.Groups)), map[string]rates{}
	for s, shard := range p.Shards {
		if work, index := workOf(model.ShardID(s)), d.IndexOf[s]; work.Known() {
			groups[shard.Group], indexes[index] = groups[shard.Group].plus(work.rate()), indexes[index].plus(work.rate())
		}
	}
	for s, shard := range p.Shards {
		work, index := workOf(model.ShardID(s)), d.IndexOf[s]
		r := indexes[index].average()
		if work.Known() {
			r = work.rate()
		} else {
			if groups[shard.Group].count > 0 {
				r = groups[shard.Group].average()
			}
			d.Notes.Add("load taken from other copies, as these were not in place for both samples", index)
		}
		demand, total = append(demand, int64(math.Round(r.mean*microsPerMilli))), total.plus(r)
	}
	return demand, total
}
