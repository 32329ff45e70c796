package planner

import (
	"context"
	"errors"
	"time"

	"github.com/sra/sra/model"
)

const (
	// mostSearches is how often the search runs, unless no plan has fitted by then.
	mostSearches = 4
	// closeEnough is how near the window a plan must end, or two times for traffic must be, to stop sooner.
	closeEnough = 0.95
	// aim is the share of the window at which the next search aims.
	aim = 0.97
	// A plan that overruns by at most fewLate loses so little to a cut that more traffic is worth a try.
	fewLate = 1.2
	// A plan that overruns by longChains waits too much from wave to wave. Fewer waves cost less of the
	// gain than less traffic would, so the next search has fewWaves, and fewWavesTraffic of the window.
	longChains, fewWaves, fewWavesTraffic = 1.25, 2, 0.8
)

// searchWindow returns the best plan whose schedule ends within the window. A solver bounds only each
// machine's own traffic, and machines also wait for each other. So where a plan overruns, it searches
// again with less time for traffic, and closes in on the most that fits. With none, nothing is copied.
func (r *Request) searchWindow(ctx context.Context, solve solver, options model.Options) (*Result, error) {
	var best *Result
	window, deadline := options.Window.Seconds(), time.Now().Add(options.TimeLimit)
	fits, overruns := 0.0, window // the most time for traffic that has fitted, and the least that has not
	options.TrafficSeconds = window
	for searches := 1; ; searches++ {
		if options.TimeLimit > 0 {
			options.TimeLimit = max(time.Until(deadline)/time.Duration(max(1, mostSearches-searches+1)), time.Millisecond)
		}
		found, err := r.search(ctx, solve, options)
		if best != nil && errors.Is(err, model.ErrQuota) {
			return best, nil // so little traffic cannot pay the quota
		} else if err != nil {
			return nil, err
		}
		options.Resume = nil // a checkpoint's plan may have too much traffic for the next search
		length := found.Schedule.Duration / window
		fitting := r.cutToWindow(found)
		if fitting != nil && (best == nil || fitting.better(best)) {
			best = fitting
		}
		if length <= 1 || fitting != nil && length <= fewLate && searches > 1 {
			fits = options.TrafficSeconds
		} else {
			overruns = min(options.TrafficSeconds, found.Schedule.Bottleneck.Seconds)
		}
		spent := searches >= mostSearches || ctx.Err() != nil
		switch {
		case best != nil && spent, fits >= closeEnough*overruns && length <= 1, closeEnough <= length && length <= 1:
			best.searched = found.searched
			return best, nil
		case fits > 0:
			options.TrafficSeconds = (fits + overruns) / 2
		case spent:
			options.TrafficSeconds = overruns / length / 2
		case length > longChains && found.Metrics.Waves > fewWaves && len(found.Replay.ViolationsBefore) == 0:
			options.Waves, options.TrafficSeconds = fewWaves, fewWavesTraffic*overruns
		default:
			options.TrafficSeconds = aim * overruns / length
		}
	}
}

// cutToWindow leaves out the moves that end too late, which are often very few. It returns nil if the
// rest is no valid plan.
func (r *Request) cutToWindow(found *Result) *Result {
	window := r.Options.Window.Seconds()
	if found.Schedule.Duration <= window {
		return found
	}
	solution := *found.Solution
	limits, network := r.scheduling(&solution.Plan)
	plan, timed := found.Schedule.Cut(limits, &solution.Plan, network, window)
	plan.Promotions = solution.Plan.PromotionsAfter(0)
	solution.Plan, solution.Curve = plan, nil
	cut, err := r.verify(&solution, timed)
	if err != nil {
		return nil
	}
	return cut
}

func (r *Result) better(other *Result) bool {
	if order := r.Replay.SeverityAfter.Compare(&other.Replay.SeverityAfter); order != 0 {
		return order < 0
	}
	return r.Metrics.Cost < other.Metrics.Cost
}
