package execute

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sra/sra/model"
)

// Driver is one engine's way to read a cluster and to move a copy. It may also be a [Finisher], a
// [Promoter] or an [Allocator]. It is called from one goroutine.
type Driver interface {
	// Preflight tries every privilege that a run needs, and changes nothing. Its error names all that
	// are missing.
	Preflight(ctx context.Context) error
	// Inspect describes the cluster with today's sizes and rules. It changes nothing.
	Inspect(ctx context.Context, view View) (*Cluster, error)
	// Poll says where the copies are. It is called often, and changes nothing.
	Poll(ctx context.Context) (*Placement, error)
	// Start begins a move, which every later Placement must show until it ends. If the cluster
	// objects, or it is unknown whether the move began, the error is a *Refusal.
	Start(ctx context.Context, move Move) error
	// Cancel gives up a move in flight and leaves the copy at its source. It must never remove a
	// group's last good copy.
	Cancel(ctx context.Context, move Move) error
}

// Finisher is a driver whose moves do not end by themselves: its engine adds a copy, and deletes
// the old one only when it is told to.
type Finisher interface {
	// Finish deletes the source of a move whose copy is Ready. It is called at each poll until the
	// move has ended, and again by a later run, so it must be safe to repeat.
	Finish(ctx context.Context, move Move) error
}

// Promoter is a driver whose engine can safely hand the role of primary to another copy.
type Promoter interface {
	// Promote returns once the group's copy on the node is its primary, or the group is gone.
	Promote(ctx context.Context, group, node string) error
}

// Allocator is a driver whose cluster places and balances copies by itself. It records what it must
// undo in the cluster, where a run on another machine finds it after a crash.
type Allocator interface {
	// Weigh returns the *Refusal that Start would, and changes nothing.
	Weigh(ctx context.Context, move Move) error
	// Pause stops the balancer, and takes over an earlier run's pause. From then on, Poll fails if
	// the pause is taken over in turn.
	Pause(ctx context.Context) error
	// Admit lifts the exclusion of the needed nodes. It may lift that of other borrowed ones too.
	Admit(ctx context.Context, needed, borrowed []string) error
	// Resume ends this driver's pause, if it holds one, and excludes again the admitted nodes that
	// are empty. Its error tells the operator how to end the pause by hand.
	Resume(ctx context.Context) error
	// Exclude keeps copies off the nodes, which are empty, and leaves other exclusions in force.
	Exclude(ctx context.Context, nodes []string) error
	// Refuses reports whether the cluster itself shows that it places no copy on the node. What its
	// settings list is no proof.
	Refuses(ctx context.Context, node string) (bool, error)
}

// ErrTakenOver is how an Allocator reports that its pause has passed to another run.
var ErrTakenOver = errors.New("another run has taken over the cluster, or has aborted this one")

// Move takes a group's copy from one node to another. With no source it places an unassigned copy.
type Move struct{ Group, From, To string }

// View says how Inspect is to describe the nodes that it names.
type View struct {
	Borrowed []string // as if they had been admitted
	// Drain are to be emptied. The problem will then be solved, so it has all of an import's rules,
	// and each copy in flight is pinned.
	Drain []string
}

// Cluster is what Inspect finds.
type Cluster struct {
	ID, Name string
	// Is, unless it is nil, says whether another ID was this cluster's, for an engine that has no lasting one.
	Is        func(id string) bool
	Placement *Placement
	// Problem has the group names of an import, and sizes in bytes under the resource "disk". Unless
	// the view drains a node, it has only the rules that carry over exactly, and each copy in flight
	// is still at its source.
	Problem  *model.Problem
	InFlight []model.Move
	Nodes    []Node // of each of the problem's machines
	// Balancing is true if the cluster moves copies by itself when it is not paused.
	Balancing bool
	// Lag is how long the cluster may take to notice that room has been freed.
	Lag time.Duration
	// Forbids, unless it is nil, says why an operator's setting, such as a freeze, rules a move out.
	// A *Refusal costs the plan only the moves of that group, and any other error the whole plan.
	Forbids func(Move) error
}

// Node is a node that can hold copies.
type Node struct {
	ID       string
	Excluded bool // by the cluster's settings, whatever the view
	Votes    bool // stopping it could cost the cluster its quorum
}

// Refusal says why a move has not started. Unless Retry or Wait is set, the move is dropped.
type Refusal struct {
	Reason string
	// Retry marks a reason that may pass by itself within the cluster's Lag.
	Retry bool
	// Wait names work that must not be disturbed, such as "a backup". It may take any time.
	Wait string
}

func (r *Refusal) Error() string { return r.Reason }

// node returns the zero Node for one that is absent.
func (c *Cluster) node(id string) Node {
	if i := slices.IndexFunc(c.Nodes, func(node Node) bool { return node.ID == id }); i >= 0 {
		return c.Nodes[i]
	}
	return Node{}
}

// machines gives the problem's machine for each node.
func (c *Cluster) machines() map[string]model.MachineID {
	machines := make(map[string]model.MachineID, len(c.Nodes))
	for m, node := range c.Nodes {
		machines[node.ID] = model.MachineID(m)
	}
	return machines
}
