package execute

import (
	"fmt"
	"iter"
	"slices"
)

// Placement is one consistent view of where the copies are.
type Placement struct {
	Members map[string]Member // the live nodes, by id
	Groups  map[string][]Copy
	Health  Health
	Paused  bool // some run, live or not, has an Allocator's balancer paused
	// Unmeasured is true if the engine did not say how far the copies in flight have come.
	Unmeasured bool
}

// Member is a live node.
type Member struct {
	Name    string
	Process string // changes when the node restarts; "" if that cannot be told
}

// Copy is one of a group's copies. While it moves it is still one copy, with both nodes set.
type Copy struct {
	Node    string // that serves it, or ""
	Target  string // that is receiving it, or ""
	Primary bool   // other copies are read from this one
	Lost    string // why it has no node, unless that is because it is new

	Copied  int64  // bytes that have reached the target
	Phase   string // anything else that changes as the copy advances
	Ready   bool   // the target is whole and serves, so a Finisher may delete the source
	Failure string // why it cannot succeed, if the engine would go on trying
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

func (p *Placement) lost(group string) (count int, reason string) {
	for _, c := range p.Groups[group] {
		if c.Lost != "" {
			count, reason = count+1, c.Lost
		}
	}
	return count, reason
}

func (p *Placement) anyLost() bool {
	for group := range p.Groups {
		if count, _ := p.lost(group); count > 0 {
			return true
		}
	}
	return false
}

// damageSince compares the placement with the cluster that a run began with.
func (p *Placement) damageSince(start *Cluster) error {
	for _, node := range start.Nodes {
		before := start.Placement.Members[node.ID]
		switch member, present := p.Members[node.ID]; {
		case !present:
			return fmt.Errorf("node %q has left the cluster", before.Name)
		case member.Process != before.Process:
			return fmt.Errorf("node %q has left the cluster and come back", before.Name)
		}
	}
	for group := range p.Groups {
		before, _ := start.Placement.lost(group)
		if count, reason := p.lost(group); count > before {
			return fmt.Errorf("the cluster's health fell: shard %s lost a copy (%s), and the cluster is %s", group, reason, p.Health)
		}
	}
	if p.Health == Red && start.Placement.Health != Red {
		return fmt.Errorf("the cluster's health fell from %s to red", start.Placement.Health)
	}
	return nil
}
