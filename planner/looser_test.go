package planner

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

var looserCases = flag.Int("looser", 5, "clusters on which a looser request must not cost more")

// mostDearer is the share by which more freedom may raise the cost of a plan. A search has that much luck.
const mostDearer = 0.03

func solveBare(t *testing.T, p *model.Problem, options model.Options) *Result {
	t.Helper()
	outcome, err := Request{Problem: p, Options: options, Bare: true}.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// drawRequest returns a cluster of 10 to 60 machines with 5 to 100 shards each, and options for it.
func drawRequest(t *testing.T, rng *rand.Rand) (datasets.Recipe, *model.Problem, model.Options) {
	t.Helper()
	names := []string{"logs", "tenants", "catalog", "c1", "c4", "c5", "c8"}
	recipe := datasets.Recipe{Name: names[rng.IntN(len(names))], Machines: 10 + rng.IntN(51), Zones: 1 + 2*rng.IntN(2), Seed: rng.Uint64N(1000)}
	recipe.Shards = int(float64(recipe.Machines) * 5 * math.Pow(20, rng.Float64()))
	recipe.Lasting = slices.Contains(names[:3], recipe.Name) && rng.IntN(3) == 0
	recipe.ExchangeablePercent = float64(5 * rng.IntN(2))
	p, err := datasets.Generate(recipe)
	if err != nil {
		t.Fatal(err)
	}
	options := model.DefaultOptions()
	options.Seed, options.Threads, options.Bandwidth.PerSecond = rng.Uint64N(1000), 1, 100
	options.MinGain = []float64{0.5, 0.5, 0.25, 1}[rng.IntN(4)]
	return recipe, p, options
}

// tightenings take some freedom from the options that gave a plan. The share lies between 0.5 and 1.5.
var tightenings = []struct {
	name  string
	apply func(options *model.Options, loose *Result, share float64)
}{
	{"waves", func(o *model.Options, _ *Result, share float64) { o.Waves = 1 + int(share) }},
	{"budget", func(o *model.Options, loose *Result, share float64) {
		o.MaxMoves = int(share * float64(loose.Plan.Moves()))
	}},
	{"window", func(o *model.Options, loose *Result, share float64) {
		o.Window = time.Second + time.Duration(share*loose.Schedule.Duration*float64(time.Second))
	}},
	{"effort", func(o *model.Options, _ *Result, share float64) { o.Effort = share / 2 }},
	{"borrowed", func(o *model.Options, _ *Result, _ float64) { o.NoExchange = true }},
}

func TestLooserIsNeverWorseAndAResultStays(t *testing.T) {
	for seed := range uint64(*looserCases) {
		tightening := tightenings[int(seed)%len(tightenings)]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			recipe, p, options := drawRequest(t, rng)
			if tightening.name == "borrowed" && len(p.Borrowed()) == 0 {
				p = datasets.Borrow(p, 1+len(p.Machines)/20)
			}
			loose := solveBare(t, p, options)
			if again := solveBare(t, settled(p, &loose.Plan), options); again.Plan.Moves() > 0 {
				t.Errorf("%v: after %d moves, a second plan makes %d more", recipe, loose.Plan.Moves(), again.Plan.Moves())
			}
			tightening.apply(&options, loose, 0.5+rng.Float64())
			tight := solveBare(t, p, options)
			if loose.Metrics.Cost > (1+mostDearer)*tight.Metrics.Cost {
				t.Errorf("%v, seed %d, min-gain %v: the plan costs %.1f, and %.1f with less %s",
					recipe, options.Seed, options.MinGain, loose.Metrics.Cost, tight.Metrics.Cost, tightening.name)
			}
		})
	}
}

// settled returns the cluster that a plan leaves, without the machines that it returns.
func settled(p *model.Problem, plan *model.Plan) *model.Problem {
	after := p.After(plan)
	q, places := *after, make([]model.MachineID, len(p.Machines))
	q.Machines, q.Capacity.Values, q.Reserved.Values, q.FillLimit.Values = nil, nil, nil, nil
	for m, machine := range p.Machines {
		if !slices.Contains(plan.Returned, model.MachineID(m)) {
			machine.Borrowed = false
			places[m] = q.AddMachine(machine, p.Capacity.Row(m)...)
		}
	}
	for s := range q.Shards {
		q.Shards[s].Home = places[q.Shards[s].Home]
	}
	return &q
}
