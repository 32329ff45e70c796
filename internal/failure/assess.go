package failure

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Outcome is what one loss does, at the moment of failure.
type Outcome struct {
	Lost   string `json:"lost"`
	Copies int    `json:"copies"` // on the lost machines
	// GroupsLost counts the groups with no copy left. A shard without a group is a group of one.
	GroupsLost int        `json:"groups_lost"`
	Examples   []string   `json:"examples,omitempty"` // the first few of those groups
	Hottest    []Survivor `json:"hottest"`            // per resource
	Overloads  bool       `json:"overloads"`          // some survivor is over its capacity
	Rebuild    *Rebuild   `json:"rebuild,omitempty"`
}

// Survives reports whether no group is lost and no survivor passes its capacity.
func (o *Outcome) Survives() bool { return o.GroupsLost == 0 && !o.Overloads }

// Survivor is the hottest machine in a resource after a loss.
type Survivor struct {
	Resource string  `json:"resource"`
	Machine  string  `json:"machine"` // "" if none is left
	Percent  float64 `json:"percent"` // of its whole capacity
	Before   float64 `json:"before"`  // the same, without the loss
	Lost     string  `json:"lost"`
	Over     bool    `json:"-"` // it is past its usable capacity
}

// Worst is the worst of some losses, in each respect.
type Worst struct {
	Survives   bool               `json:"survives"` // every one of them
	GroupsLost int                `json:"groups_lost"`
	Lost       string             `json:"groups_lost_with,omitempty"`     // the loss that takes them
	Unplaced   int                `json:"copies_without_place,omitempty"` // the most, where rebuilds were tried
	Peak       map[string]float64 `json:"peak"`                           // in percent, by resource
	Hottest    []Survivor         `json:"hottest"`                        // the machines at those peaks
}

// Assess tries each loss on the cluster in which shard s is on at[s]. With rebuild it also looks for
// places for the lost copies. It returns an error only if ctx ends.
func Assess(ctx context.Context, limits *constraints.Limits, at []model.MachineID, losses []Loss, rebuild bool) ([]Outcome, error) {
	c := newCluster(limits, at)
	if rebuild {
		return c.assess(ctx, losses, newRebuilder(c, losses))
	}
	return c.assess(ctx, losses, nil)
}

func (c *cluster) assess(ctx context.Context, losses []Loss, builder *rebuilder) ([]Outcome, error) {
	outcomes := make([]Outcome, len(losses))
	for i, loss := range losses {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.mark(loss, true)
		var recoverable []model.ShardID
		outcomes[i], recoverable = c.fail(loss)
		if builder != nil {
			outcomes[i].Rebuild = builder.rebuild(loss, recoverable)
		}
		c.mark(loss, false)
	}
	return outcomes, nil
}

// WorstOf sums up the outcomes of one call of Assess.
func WorstOf(outcomes []Outcome) Worst {
	worst := Worst{Survives: true, Peak: map[string]float64{}, Hottest: []Survivor{}}
	for i := range outcomes {
		outcome := &outcomes[i]
		worst.Survives = worst.Survives && outcome.Survives()
		if outcome.GroupsLost > worst.GroupsLost {
			worst.GroupsLost, worst.Lost = outcome.GroupsLost, outcome.Lost
		}
		if outcome.Rebuild != nil {
			worst.Unplaced = max(worst.Unplaced, outcome.Rebuild.Unplaced)
		}
		for r, survivor := range outcome.Hottest {
			if i == 0 {
				worst.Hottest = append(worst.Hottest, survivor)
			} else if survivor.Percent > worst.Hottest[r].Percent {
				worst.Hottest[r] = survivor
			}
		}
	}
	for _, survivor := range worst.Hottest {
		worst.Peak[survivor.Resource] = survivor.Percent
	}
	return worst
}

// ByInterest lists the resources, those in which a loss adds to the survivors' load first.
func ByInterest(p *model.Problem) (resources []int) {
	for _, wanted := range []bool{true, false} {
		for r := range p.Resources {
			if p.FailsOver(r) == wanted {
				resources = append(resources, r)
			}
		}
	}
	return resources
}

// AnyFailsOver reports whether a loss can add to a survivor's load at all.
func AnyFailsOver(p *model.Problem) bool { return p.FailsOver(ByInterest(p)[0]) }

// WorstFirst sorts outcomes, which have rebuilds, and returns them: by groups lost, overload, copies
// without a place, and the peak of the resource of most interest.
func WorstFirst(p *model.Problem, outcomes []Outcome) []Outcome {
	r := ByInterest(p)[0]
	rank := func(o *Outcome) [4]float64 {
		overloads := 0.0
		if o.Overloads {
			overloads = o.Hottest[r].Percent + 1
		}
		return [4]float64{float64(o.GroupsLost), overloads, float64(o.Rebuild.Unplaced), o.Hottest[r].Percent}
	}
	slices.SortStableFunc(outcomes, func(a, b Outcome) int {
		first, second := rank(&a), rank(&b)
		return slices.Compare(second[:], first[:])
	})
	return outcomes
}
