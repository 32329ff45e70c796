package model

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// foreseen returns one machine with shards that grow, shrink and leave, on whole hours.
func foreseen(rng *rand.Rand) *Problem {
	p := NewProblem(Resource{Name: "disk", Weight: 1, Transient: true})
	p.AddMachine(Machine{}, 1e8)
	hours := func() time.Duration { return time.Duration(rng.IntN(3)*rng.IntN(100)) * time.Hour }
	for range 1 + rng.IntN(12) {
		shard, demand := Shard{}, rng.Int64N(1e6)
		if rng.IntN(4) > 0 {
			shard.Forecast = &Forecast{Change: []int64{rng.Int64N(2e6) - demand}, GrowsFor: hours(), StaysFor: hours()}
		}
		p.AddShard(shard, demand)
	}
	return p
}

func TestCourseIsTheSumOfTheDemands(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		p := foreseen(rng)
		course, highest := p.Courses(p.Homes(), 0, DefaultHorizon)[0], 0.0
		for after := time.Second; after < DefaultHorizon; after += 30 * time.Minute {
			sum := 0.0
			for s := range ShardID(len(p.Shards)) {
				sum += float64(p.DemandAt(s, 0, after))
			}
			if math.Abs(course.At(after)-sum) > 20 {
				t.Fatalf("after %v the course has %.0f, and the shards %.0f", after, course.At(after), sum)
			}
			highest = max(highest, sum)
		}
		if course.Peak().Load < highest-20 {
			t.Fatalf("the peak is %.0f, below the load of %.0f", course.Peak().Load, highest)
		}
		limit := (course[0].Load + course.Peak().Load) / 2
		passing, passes := course.Passes(limit)
		if passes != (limit > course[0].Load) || passes && passing.After > time.Second && course.At(passing.After-time.Second) > limit {
			t.Fatalf("it passes %.0f at %v (%v): %v", limit, passing, passes, course)
		}
	}
}

// A demand that rises counts at its highest, for as long as the shard stays.
func TestSliceIsTheMeanOfItsHours(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		p := foreseen(rng)
		from := time.Duration(rng.IntN(2)) * Day
		for s := range ShardID(len(p.Shards)) {
			var sum, highest, hours float64
			for after := from + time.Hour - 1; after < from+2*Day; after += time.Hour {
				if !p.Shards[s].Forecast.Leaves(after) {
					demand := float64(p.DemandAt(s, 0, after))
					sum, highest, hours = sum+demand, max(highest, demand), hours+1
				}
			}
			if p.Shards[s].Forecast.ChangeOf(0) > 0 {
				sum = highest * hours
			}
			if got := p.demandOver(s, 0, from, from+2*Day, 0); math.Abs(float64(got)-sum/48) > 2 {
				t.Fatalf("%+v from %v has %d, want %.0f", p.Shards[s].Forecast, from, got, sum/48)
			}
		}
	}
}

func TestAheadSharesOutTheWeightAndLeavesTheProblemAlone(t *testing.T) {
	rng, options := rand.New(rand.NewPCG(3, 3)), DefaultOptions()
	for _, options.Horizon = range []time.Duration{1, time.Hour, Day, 2 * Day, 365 * Day} {
		p := foreseen(rng)
		q, weight := p.Ahead(&options), 0.0
		for _, resource := range q.Resources {
			weight += resource.Weight
		}
		if err := q.Validate(); err != nil || math.Abs(weight-1) > 1e-9 || p.Resources[0].Weight != 1 || q.Ahead(&options) != q {
			t.Errorf("over %v the resources are %+v (%v)", options.Horizon, q.Resources, err)
		}
	}
}
