package datasets

import (
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// AfterDir is the folder of a result that holds the snapshot after its plan.
const AfterDir = "after"

// BeginResult opens the folder of a result; call it before the search. It returns an *InputError
// if dir cannot be written, is anything but an untouched earlier result, or holds a path that the
// run uses, such as those of Source.Paths or a checkpoint.
func BeginResult(dir string, used ...string) (*Stage, error) { return begin(dir, "result", used) }

// WriteResultTables writes the plan, any promotions, the utilization, after/ and any origin.json into dir, which
// is that of a Stage. It takes the replay, so a plan that has not passed Verify cannot be written.
func WriteResultTables(dir string, snapshot *Snapshot, plan *model.Plan, replay *constraints.Replay, format Format) error {
	var group errgroup.Group
	group.Go(func() error { return writeAfter(filepath.Join(dir, AfterDir), snapshot, replay, format) })
	group.Go(func() error { return writePlan(dir, snapshot.Problem, plan, format) })
	group.Go(func() error { return writePromotions(dir, snapshot.Problem, plan, format) })
	group.Go(func() error { return writeUtilization(dir, snapshot.Problem, replay, format) })
	group.Go(func() error { return writeOrigin(dir, snapshot) })
	return group.Wait()
}

func shardCounts(p *model.Problem, at []model.MachineID) []int64 {
	counts := make([]int64, len(p.Machines))
	for _, m := range at {
		if m != model.Unassigned {
			counts[m]++
		}
	}
	return counts
}

// writeAfter lists the borrowed machines that were kept among the cluster's own.
func writeAfter(dir string, snapshot *Snapshot, replay *constraints.Replay, format Format) error {
	var own []model.MachineID
	for m, shards := range shardCounts(snapshot.Problem, replay.Placement) {
		if replay.Kept[m] || shards > 0 {
			own = append(own, model.MachineID(m))
		}
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	after := *snapshot
	after.Problem = replay.Ending.Problem
	return writeCluster(dir, after.withAllPools(), format, own, replay.Placement)
}

func writeUtilization(dir string, p *model.Problem, replay *constraints.Replay, format Format) error {
	before, after := shardCounts(p, p.Homes()), shardCounts(p, replay.Placement)
	l := layout{rows: len(p.Machines)}
	l.add(
		table.Output{Name: "machine_id", Text: func(m int) string { return p.Machines[m].ID }},
		table.Output{Name: "role", Text: func(m int) string {
			if p.Machines[m].Borrowed {
				return "exchangeable"
			}
			return "leaf"
		}},
		table.Output{Name: "state", Text: func(m int) string { return p.Machines[m].State.String() }},
		table.Output{Name: "returned", Bool: func(m int) bool { return !replay.Kept[m] && p.Machines[m].State != model.Drain }},
	)
	l.optionalText("zone", func(m int) string { return p.Zones[p.Machines[m].Zone] })
	l.optionalText("pool", func(m int) string { return p.Pools[p.Machines[m].Pool] })
	l.add(
		table.Output{Name: "shard_count_start", Int: func(m int) int64 { return before[m] }},
		table.Output{Name: "shard_count_end", Int: func(m int) int64 { return after[m] }},
	)
	measure := replay.Limits.Measure
	for r, resource := range p.Resources {
		percent := func(when string, loads model.Matrix) table.Output {
			return table.Output{Name: when + resource.Name, Float: func(m int) float64 {
				if measure.PerUnit(model.MachineID(m))[r] == 0 && loads.Row(m)[r] > 0 {
					return math.NaN() // no share of no capacity
				}
				return measure.Percent(model.MachineID(m), r, loads.Row(m)[r])
			}}
		}
		l.add(percent("before_", replay.Before), percent("peak_", replay.Peak), percent("after_", replay.After))
	}
	return writeTable(dir, "utilization", format, l.rows, l.columns)
}
