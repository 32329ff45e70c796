package datasets

import (
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/exp/stats"

	"github.com/sra/sra/model"
)

const (
	// noiseSigmas is the tolerance, in standard deviations of a machine's change between two snapshots.
	noiseSigmas = 3
	// realChange is how many times the median change a machine's must be to count as real, and not as
	// noise. For normal noise that is about five standard deviations.
	realChange = 7.5
)

// measureTolerances sets the tolerance of each resource for which the user gave none, and adds it to
// the source: a result records that, so verify needs no earlier snapshot.
func (r *reader) measureTolerances() {
	p, source := r.problem, &r.source
	if source.Previous == "" || source.isRecorded("previous") {
		return
	}
	// The load table is of today alone, so it shows no noise.
	balanceOnly := slices.DeleteFunc(slices.Clone(source.BalanceOnly), r.loaded.isNew)
	earlier, err := Read(Source{
		Dir: source.Previous, Rename: source.Rename, BalanceOnly: balanceOnly, AsWritten: source.AsWritten,
		NoConflicts: true, Recorded: func(string) bool { return true },
	})
	if err != nil {
		r.faults.addf("", "--previous: %v", err)
		return
	}
	pairs := commonShards(p, earlier.Problem)
	if len(pairs) == 0 {
		r.faults.addf("", "--previous: %q has no placed shard with an id of this snapshot; name an earlier snapshot of the same cluster", source.Previous)
		return
	}
	tolerances, measure := map[string]float64{}, model.NewMeasure(p)
	maps.Copy(tolerances, source.Tolerance)
	for i := range p.Resources {
		resource := &p.Resources[i]
		then := earlier.Problem.ResourceNamed(resource.Name)
		if then < 0 || r.gaveTolerance(resource) || r.loaded.of(resource.Name) != nil {
			continue
		}
		noise := machineNoise(measure, p, earlier.Problem, pairs, i, then)
		if points := math.Round(100*noiseSigmas*noise) / 100; points > max(resource.Tolerance, model.DefaultTolerance) {
			resource.Tolerance, tolerances[resource.Name] = points, points
		}
	}
	source.Tolerance = tolerances
}

// gaveTolerance does not count a tolerance that an import guessed, or that an earlier run left.
func (r *reader) gaveTolerance(resource *model.Resource) bool {
	for name := range r.source.Tolerance {
		if ResourceName(name) == resource.Name {
			return true
		}
	}
	return resource.Tolerance > 0 && !r.resources.writtenBySRA()
}

// shardPair is one shard in two snapshots.
type shardPair struct{ now, then int }

// commonShards pairs the shards that are on a machine in both problems, which are sorted.
func commonShards(now, then *model.Problem) (pairs []shardPair) {
	for s, t := 0, 0; s < len(now.Shards) && t < len(then.Shards); {
		order := strings.Compare(now.Shards[s].ID, then.Shards[t].ID)
		if order == 0 && now.Shards[s].Home != model.Unassigned && then.Shards[t].Home != model.Unassigned {
			pairs = append(pairs, shardPair{s, t})
		}
		if order <= 0 {
			s++
		}
		if order >= 0 {
			t++
		}
	}
	return pairs
}

// machineNoise returns the standard deviation of a machine's change in resource r, in points, in the
// pool where it is highest. Both loads are summed over the shards that the machine holds now, so a
// move is no change.
func machineNoise(measure *model.Measure, p, earlier *model.Problem, pairs []shardPair, r, earlierR int) float64 {
	now, then := make([]float64, len(p.Machines)), make([]float64, len(p.Machines))
	for _, pair := range pairs {
		if grew(p, earlier, pair, r, earlierR) {
			continue
		}
		m := p.Shards[pair.now].Home
		now[m] += measure.Utilization(m, r, p.Demand.Row(pair.now)[r])
		then[m] += measure.Utilization(m, r, earlier.Demand.Row(pair.then)[earlierR])
	}
	pools := make([][]int, len(p.Pools))
	for m := range p.Machines {
		if pool := p.Machines[m].Pool; then[m] > 0 {
			pools[pool] = append(pools[pool], m)
		}
	}
	noise := 0.0
	for _, machines := range pools {
		if len(machines) > 1 {
			noise = max(noise, deviationOfChanges(machines, now, then))
		}
	}
	return noise
}

// grew reports whether a shard's change in resource r is its course of life, and no noise: it was or is
// being written. The earlier snapshot may have no forecast, but a size does not double by chance.
func grew(p, earlier *model.Problem, pair shardPair, r, earlierR int) bool {
	now, then := p.Shards[pair.now].Forecast, earlier.Shards[pair.then].Forecast
	if now.ChangeOf(r) != 0 || then.ChangeOf(earlierR) != 0 {
		return true
	}
	size, earlierSize := p.Resources[r].Value(p.Demand.Row(pair.now)[r]), earlier.Resources[earlierR].Value(earlier.Demand.Row(pair.then)[earlierR])
	return now != nil && p.Resources[r].Transient && size > 2*earlierSize
}

// deviationOfChanges leaves out the growth that the machines share, which absorbs a change of unit
// too, and the few changes that dwarf the rest: a tolerance must not hide a new hot spot.
func deviationOfChanges(machines []int, now, then []float64) float64 {
	ratios, changes, sizes := make([]float64, len(machines)), make([]float64, len(machines)), make([]float64, len(machines))
	for i, m := range machines {
		ratios[i] = now[m] / then[m]
	}
	growth := stats.Median(ratios)
	for i, m := range machines {
		changes[i] = now[m] - float64(growth*then[m])
		sizes[i] = math.Abs(changes[i])
	}
	most := realChange * stats.Median(sizes)
	_, deviation := stats.MeanAndStdDev(slices.DeleteFunc(changes, func(change float64) bool { return math.Abs(change) > most }))
	return deviation
}
