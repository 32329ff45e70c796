package execute

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sra/sra/model"
)

// Placement is one consistent view of where the copies are.
type Placement struct {
	Members map[string]string // the names of the live nodes, by id
	Groups  map[string][]Copy
	Health  Health
	Frozen  string // says that an operator has stopped all allocation, as for a rolling restart; or ""
	// Restarting says that a node is marked for a restart, or that the cluster expects one back; or "".
	Restarting string
	Paused     bool // some run, live or not, has an Allocator's balancer paused
	// PausedSince is zero if the record of the pause does not say.
	PausedSince time.Time
}

// Copy is one of a group's copies. While it moves it is still one copy, with both nodes set.
type Copy struct {
	Node    string // that serves it, or ""
	Target  string // that is receiving it, or ""
	Primary bool   // other copies are read from this one
	Lost    string // why it has no node, unless that is because it is new

	Copied     int64  // bytes that have reached the target
	Phase      string // anything else that changes as the copy advances
	Unmeasured bool   // the engine did not say how far it has come
	Whole      bool   // the target has all the data, and waits to be Ready
	Ready      bool   // the target is whole and serves, so a Finisher may delete the source
	Failure    string // why it cannot succeed, if the engine would go on trying
}

func (c Copy) advancedFrom(earlier Copy) bool {
	earlier.Unmeasured = c.Unmeasured
	return c != earlier
}

// Health is the cluster's own, in rising order of trouble.
type Health int

// The levels of health.
const (
	Green  Health = iota
	Yellow        // some copy has no node
	Red           // some group cannot be served
)

func (h Health) String() string { return [...]string{"green", "yellow", "red"}[h] }

// Holds reports whether a copy is on the node, or on its way there.
func (p *Placement) Holds(node string) bool {
	for _, copies := range p.Groups {
		if slices.ContainsFunc(copies, func(c Copy) bool { return c.Node == node || c.Target == node }) {
			return true
		}
	}
	return false
}

// inFlight yields the cluster's own moves and recoveries too.
func (p *Placement) inFlight() iter.Seq2[Move, Copy] {
	return func(yield func(Move, Copy) bool) {
		for group, copies := range p.Groups {
			for _, c := range copies {
				if c.Target != "" && !yield(Move{group, c.Node, c.Target}, c) {
					return
				}
			}
		}
	}
}

// arriving returns the copy that is on its way to the move's target.
func (p *Placement) arriving(move Move) (Copy, bool) {
	return p.find(move.Group, func(c Copy) bool { return c.Target == move.To })
}

// restsOn reports whether a copy of the group is on the node, and not moving.
func (p *Placement) restsOn(group, node string) bool {
	_, found := p.find(group, func(c Copy) bool { return c.Node == node && c.Target == "" })
	return found
}

// sender returns the node from which a move is read.
func (p *Placement) sender(move Move) string {
	if primary, found := p.find(move.Group, func(c Copy) bool { return c.Primary && c.Node != "" }); found {
		return primary.Node
	}
	return move.From
}

func (p *Placement) find(group string, matches func(Copy) bool) (Copy, bool) {
	if i := slices.IndexFunc(p.Groups[group], matches); i >= 0 {
		return p.Groups[group][i], true
	}
	return Copy{}, false
}

// count returns how many copies of a group match.
func (p *Placement) count(group string, matches func(Copy) bool) int {
	return len(only(p.Groups[group], matches))
}

func isLost(c Copy) bool     { return c.Lost != "" }
func isHomeless(c Copy) bool { return c.Node == "" }

// exceeding lists, by name, the groups that have more matching copies than they had before.
func (p *Placement) exceeding(before *Placement, matches func(Copy) bool) (groups []string) {
	for group, copies := range p.Groups {
		if slices.ContainsFunc(copies, matches) && p.count(group, matches) > before.count(group, matches) {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return groups
}

// damageSince says which copy has been lost since before, or which group cannot be served.
func (p *Placement) damageSince(before *Placement) error {
	return p.damage(p.exceeding(before, isLost))
}

// harmSince is damageSince for the groups that had more copies serving. After a restart of its manager,
// a cluster counts as lost even the replicas that it has never placed.
func (p *Placement) harmSince(before *Placement) error {
	serves := func(c Copy) bool { return !isHomeless(c) }
	return p.damage(only(p.exceeding(before, isLost), func(group string) bool { return p.count(group, serves) < before.count(group, serves) }))
}

// damage says which group cannot be served, or else names the first of those that have lost a copy.
func (p *Placement) damage(groups []string) error {
	if p.Health == Red {
		for _, group := range p.exceeding(&Placement{}, isHomeless) {
			if _, led := p.find(group, func(c Copy) bool { return c.Primary && c.Node != "" }); !led {
				return fmt.Errorf("the cluster is red: shard %s has no primary", model.Printable(group))
			}
		}
		return errors.New("the cluster is red")
	}
	if len(groups) > 0 {
		lost, _ := p.find(groups[0], isLost)
		return fmt.Errorf("shard %s has lost a copy (%s)", model.Printable(groups[0]), lost.Lost)
	}
	return nil
}
