package advise

import (
	"maps"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// ResultFolder is where the plan of a Sizing goes, within the folder of the advice.
const ResultFolder = "result"

// Sizing asks how many machines a cluster needs: which can be retired, or how many more growth takes.
type Sizing struct {
	Problem *model.Problem
	// Job solves that problem. The result of each trial that succeeds replaces the last, so an interrupt
	// leaves the best so far.
	Job     planner.Job
	Survive string // a kind of loss that the cluster must survive, or ""
	Trials  int    // the most solves for each pool
	// Starting, if set, is told of each trial, with the machines that it retires or adds.
	Starting func(pool string, machines int)
}

// prepare sets the options of every trial, and returns the rules by which a machine is too full at the end.
//
// The least margin becomes a fill limit, of every resource that has a capacity and no limit of the user's.
// Left to itself the margin would rise as the cluster fills, and CPU could fill to the brim.
func (q *Sizing) prepare() model.Rules {
	p, options := q.Problem, &q.Job.Options
	options.NoExchange = true // or a borrowed machine might stay in place of one of the cluster's own
	if q.Survive != "" && !options.Pure {
		options.Survive = q.Survive
	}
	fixed := map[string]float64{}
	for _, resource := range p.Resources {
		if !resource.BalanceOnly {
			fixed[resource.Name] = constraints.LeastMargin
		}
	}
	maps.Copy(fixed, options.FillLimit)
	rules := options.Rules
	rules.FillLimit = maps.Clone(fixed)
	for i, own := range p.FillLimit.Values { // the snapshot's own limits need no other
		if name := p.Resources[i%len(p.Resources)].Name; own != model.NoLimit && options.FillLimit[name] == 0 {
			delete(fixed, name)
		}
	}
	options.FillLimit = fixed
	return rules
}

// highestLoads returns the most that each machine holds from the end of a plan to its horizon. Machines that
// hold today's shards are too few if those outgrow them by tonight.
func highestLoads(plan *planner.Result) model.Matrix {
	replay, horizon := plan.Replay, plan.Metrics.Options.Horizon
	loads := replay.After.Clone()
	for r := 0; r < loads.Width && horizon > 0; r++ {
		for m, course := range replay.Ending.Problem.Courses(replay.Placement, r, horizon) {
			loads.Row(m)[r] = max(loads.Row(m)[r], int64(course.Peak().Load))
		}
	}
	return loads
}

func (q *Sizing) announce(pool string, machines int) {
	if q.Starting != nil {
		q.Starting(pool, machines)
	}
}
