package planner

import (
	"io"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// addForecasts lets half of the shards leave, and a quarter change.
func addForecasts(p *model.Problem, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 21))
	for s := range model.ShardID(len(p.Shards)) {
		if rng.IntN(2) == 0 {
			continue
		}
		f := &model.Forecast{StaysFor: time.Duration(rng.IntN(200)) * time.Hour}
		if rng.IntN(2) == 0 {
			f.GrowsFor = time.Duration(rng.IntN(30)) * time.Hour
			for r := range p.Resources {
				f.Change = append(f.Change, p.OwnDemand(s, r)*int64(rng.IntN(4)-1))
			}
		}
		p.Shards[s].Forecast = f
	}
}

// Whatever else is asked for, the plan verifies without the forecast, which adds no violation to the snapshot.
func TestAForecastGoesWithEveryOption(t *testing.T) {
	variants := []func(*Request){
		func(*Request) {},
		func(r *Request) { r.Options.Window = 30 * time.Second },
		func(r *Request) { r.Options.Survive = model.LoseMachine },
		func(r *Request) { r.Options.RepairOnly = true },
		func(r *Request) { r.Options.BalancePrimaries = r.Problem.Primaries() != nil },
		func(r *Request) { r.Algorithm = NLS },
		func(r *Request) { r.From = &solve(t, *r).Plan },
		func(r *Request) { r.Options.Resume = &solve(t, *r).Checkpoint },
	}
	const features = testcluster.All &^ testcluster.LoadedBorrowed
	moves := 0
	for seed := range uint64(6 * len(variants)) {
		p := testcluster.Random(seed, testcluster.Small, features.Some(seed))
		addForecasts(p, seed)
		request := Request{Problem: p, Options: quickOptions()}
		request.Options.Bandwidth.PerSecond = float64(p.Capacity.Values[0]+100) / 100
		variants[int(seed)%len(variants)](&request)
		outcome := solve(t, request)
		if _, err := constraints.Verify(p, request.Options.Rules, &outcome.Plan); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		if err := outcome.Review().WriteHTML(io.Discard); err != nil || len(outcome.Metrics.Forecast) == 0 {
			t.Errorf("seed %d: there is no report of the forecast (%v)", seed, err)
		}
		severity := func(q *model.Problem) model.Severity {
			return constraints.Severity(constraints.NewLimits(q, request.Options.PlanningRules()), q.Homes(), q.Kept(q.Borrowed()))
		}
		if ahead, now := severity(p.Ahead(&request.Options)), severity(p); !reflect.DeepEqual(ahead, now) {
			t.Errorf("seed %d: the forecast turns the violations %v into %v", seed, now, ahead)
		}
		moves += outcome.Plan.Moves()
	}
	if moves < 100 {
		t.Errorf("the plans have only %d moves", moves)
	}
}

func TestNoHorizonGivesThePlanOfNoForecast(t *testing.T) {
	request := Request{Problem: testcluster.Random(1, testcluster.Small, testcluster.Sound), Options: quickOptions()}
	without := solve(t, request)
	addForecasts(request.Problem, 1)
	request.Options.Horizon = 0
	if with := solve(t, request); !reflect.DeepEqual(with.Plan, without.Plan) || with.Plan.Moves() == 0 {
		t.Errorf("got %v, want %v", with.Plan, without.Plan)
	}
}
