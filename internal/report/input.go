package report

import (
	"cmp"
	"slices"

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
	// data lists the resources that a move copies, which are the transient ones, or all if none is.
	// The one of which the largest share moves is first.
	data    []int
	network *model.Network
	pools   []*pool
	shown   []int // the resources that get a column or a line
	gauges  []int // the resources in the picture
}

func (in *Input) view() *view {
	p := in.Replay.Limits.Problem
	v := &view{Input: in, words: words{p, in.Replay.Limits.Measure}}
	copies := slices.ContainsFunc(p.Resources, func(r model.Resource) bool { return r.Transient })
	for r, resource := range p.Resources {
		if resource.Auxiliary() {
			continue
		}
		v.shown = append(v.shown, r)
		if resource.Transient || !copies {
			v.data = append(v.data, r)
		}
	}
	slices.SortStableFunc(v.data, func(a, b int) int { return cmp.Compare(v.shareMoved(b), v.shareMoved(a)) })
	v.data = first(v.data, mostResources)
	v.network = model.NewNetwork(p, &in.Metrics.Options.Timing)
	v.pools, v.gauges = v.sumUpPools(), v.pictured()
	v.shown = first(v.shown, mostResources)
	return v
}

// shareMoved returns what the plan moves of resource r, in percent of what all shards demand.
func (v *view) shareMoved(r int) float64 {
	resource := &v.Metrics.Resources[r]
	return resource.Share(resource.Moved)
}
