package execute

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

// schedule gives the tasks their needs and their order. The graph is derived afresh at each check:
// the one that was saved with the plan is safe only for the sizes of its day.
func (p *Plan) schedule(r *remainder, replay *constraints.Replay) {
	problem, recorded := r.peaks.problem, &p.result.Stored.Metrics.Options
	rules := p.rulesFor(problem)
	rules.Margin = !recorded.Pure
	r.network = model.NewNetwork(problem, &model.Timing{Bandwidth: recorded.Bandwidth, MaxPerNode: p.caps.PerNode, MaxConcurrent: p.caps.Total})
	s := schedule.New(context.Background(), constraints.NewLimits(problem, rules), &r.Rest, r.network)
	groups := map[string][]*task{}
	for row, t := range r.tasks {
		for _, need := range s.Waits(row) {
			t.needs = append(t.needs, r.tasks[need])
		}
		// A group keeps to its waves, which holds any rule on replicas that only the snapshot had.
		t.needs = append(t.needs, only(groups[t.Group], func(other *task) bool { return other.row.Wave < t.row.Wave })...)
		groups[t.Group] = append(groups[t.Group], t)
	}
	tight := map[string]bool{}
	for m, node := range r.cluster.Nodes {
		tight[node.ID] = replay.Peak.Row(m)[r.disk] > r.Problem.FillLimit.Row(m)[r.disk]
	}
	sendLargestLast(r.tasks, func(node string) bool { return tight[node] })
	byRow := slices.Clone(r.tasks)
	for i, row := range s.Order() {
		r.tasks[i] = byRow[row]
	}
	r.seconds = s.Duration
}
