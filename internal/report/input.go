package report

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

// Input is a verified plan, with its metrics and its diagnosis.
type Input struct {
	Metrics   *result.Metrics
	Plan      *model.Plan
	Replay    *constraints.Replay
	Limits    *constraints.Limits // by which the plan is judged: those of the replay, and the margin
	Breach    *constraints.Fault  // the arrival that passes the margin furthest, if any does
	Schedule  *schedule.Schedule  // nil if no bandwidth is known
	Diagnosis *diagnose.Diagnosis
}

// view is the input, with what several sections derive from it.
type view struct {
	*Input
	words
	network *model.Network
	pools   []*pool
	domain  string // that ends most machines' names, if one does
	shown   []int  // the resources that get a column or a line
	gauges  []int  // the resources in the picture
}

func (in *Input) view() *view {
	p := in.Replay.Limits.Problem
	v := &view{Input: in, words: words{p, in.Replay.Limits.Measure}}
	for r := range p.Resources {
		if !p.Resources[r].Auxiliary() {
			v.shown = append(v.shown, r)
		}
	}
	v.network = model.NewNetwork(p, &in.Metrics.Options.Timing)
	v.pools, v.gauges, v.domain = v.sumUpPools(), v.pictured(), commonDomain(p)
	v.shown = first(v.shown, mostResources)
	return v
}
