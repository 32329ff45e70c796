package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Status is a plan compared with its cluster.
type Status struct {
	Cluster    string `json:"cluster"`
	Health     string `json:"health"`
	Paused     bool   `json:"balancer_paused"` // by a run that is under way, or that has not finished
	Resuming   bool   `json:"resuming"`        // an earlier run has sent moves and did not finish
	Moves      int    `json:"moves"`           // of the whole plan
	Done       int    `json:"moves_done"`      // or no longer needed
	Running    int    `json:"moves_running"`
	Corrective int    `json:"detours"` // among Left: they fetch planned copies that the cluster has put elsewhere
	Left       []Step `json:"left"`    // running or still to be sent
	BytesLeft  int64  `json:"bytes_left"`
	Promotions int    `json:"promotions_left"` // at most: a primary that moves may or may not keep its role
	// SecondsLeft is at the cluster's limit on recoveries, and 0 if that is unknown.
	SecondsLeft float64  `json:"seconds_left,omitempty"`
	Admit       []string `json:"nodes_to_admit"` // borrowed, and excluded so far
	Exclude     []string `json:"nodes_to_exclude"`
	Released    []string `json:"nodes_released"` // can be given back, or have been
	Runnable    bool     `json:"runnable"`
	// Obstacle says why the rest cannot run. It is a *StaleError unless an operator can lift it.
	Obstacle error `json:"-"`

	// Allocates is true if the driver is an Allocator, and so pauses a balancer and excludes nodes.
	Allocates bool `json:"-"`
	Caps      Caps `json:"-"`

	rest  *remainder
	admit []string
}

// Step is a move for people to read.
type Step struct {
	Wave  int    `json:"wave"`
	Shard string `json:"shard"`
	From  string `json:"from"`
	To    string `json:"to"`
	Bytes int64  `json:"bytes"`
}

// Status reads the cluster, and changes nothing. Another cluster is a *datasets.InputError.
func (p *Plan) Status(ctx context.Context, driver Driver) (*Status, error) {
	if p.origin.ClusterID == "" {
		return nil, datasets.InputErrorf("the plan's snapshot was made from text that names no cluster and none of its rules; " +
			"import from the cluster itself, or take the moves from --print")
	}
	if _, promotes := driver.(Promoter); p.promotes && !promotes {
		return nil, datasets.InputErrorf("the plan has promotions, which this engine cannot make; solve again with --no-promotions")
	}
	cluster, err := driver.Inspect(ctx, View{Borrowed: p.borrowed})
	if err != nil {
		return nil, err
	}
	if cluster.ID != p.origin.ClusterID && (cluster.Is == nil || !cluster.Is(p.origin.ClusterID)) {
		return nil, datasets.InputErrorf("the plan is for another cluster: it was made for %q (%s), and the URL leads to %q (%s)",
			p.origin.ClusterName, model.Printable(p.origin.ClusterID), cluster.Name, model.Printable(cluster.ID))
	}
	s := &Status{
		Cluster: cluster.Name, Health: cluster.Placement.Health.String(), Paused: cluster.Placement.Paused, Resuming: p.marker.begun(),
		Moves: len(p.moves), Left: []Step{}, Exclude: []string{}, Released: []string{},
	}
	rest := p.locate(cluster, p.result.Plan, s.Resuming)
	s.rest, s.Done, s.Running, s.Corrective, s.BytesLeft = rest, rest.Done+rest.Gone, rest.Running, len(rest.Corrective), rest.bytes
	for _, t := range rest.tasks {
		s.Left = append(s.Left, Step{t.row.Wave, t.Group, p.name(t.From), p.name(t.To), t.bytes})
	}
	s.admit = only(p.borrowed, func(node string) bool {
		return cluster.node(node).Excluded && slices.ContainsFunc(rest.tasks, func(t *task) bool { return t.To == node })
	})
	s.Admit, s.Promotions = p.names(s.admit), len(p.promotionsLeft(driver, cluster.Placement))
	s.Obstacle = p.missingNodes(cluster)
	if s.Obstacle == nil {
		s.Obstacle = p.verify(rest)
	}
	s.Runnable = s.Obstacle == nil
	if rest.network != nil && rest.network.Timed {
		s.SecondsLeft = rest.seconds
	}
	allocator, _ := driver.(Allocator)
	s.Allocates, s.Caps = allocator != nil, p.caps
	p.findReleased(ctx, s, allocator)
	return s, nil
}

// Finished reports whether a run would have nothing to do.
func (s *Status) Finished() bool {
	return len(s.Left)+len(s.Exclude)+s.Promotions == 0 && !s.Paused && !s.Resuming && s.Obstacle == nil
}

// node returns the zero Node for one that is absent.
func (c *Cluster) node(id string) Node {
	if i := slices.IndexFunc(c.Nodes, func(node Node) bool { return node.ID == id }); i >= 0 {
		return c.Nodes[i]
	}
	return Node{}
}

const missingShown = 10

func (p *Plan) missingNodes(cluster *Cluster) error {
	var missing []error
	for _, node := range p.kept {
		if _, present := cluster.Placement.Members[node]; !present && len(missing) < missingShown {
			missing = append(missing, fmt.Errorf("node %s is not in the cluster", p.name(node)))
		}
	}
	if len(missing) > 0 {
		return &StaleError{errors.Join(missing...)}
	}
	return nil
}

// findReleased sorts the emptied nodes. The allocator is nil for an engine that excludes no node.
func (p *Plan) findReleased(ctx context.Context, s *Status, allocator Allocator) {
	cluster := s.rest.cluster
	for _, node := range p.emptied {
		_, present := cluster.Placement.Members[node]
		awaited := slices.ContainsFunc(s.rest.tasks, func(t *task) bool { return t.To == node })
		switch {
		case !present && (awaited || cluster.Placement.anyLost()): // it may only be down, with those copies on its disk
		case present && (awaited || cluster.Placement.Holds(node) || allocator != nil && !shutOut(ctx, allocator, cluster, node)):
			s.Exclude = append(s.Exclude, p.name(node))
		case !cluster.node(node).Votes:
			s.Released = append(s.Released, p.name(node))
		}
	}
}

// shutOut reports whether the cluster's settings exclude a node, and the cluster has confirmed it.
func shutOut(ctx context.Context, allocator Allocator, cluster *Cluster, node string) bool {
	if !cluster.node(node).Excluded {
		return false
	}
	refuses, _ := allocator.Refuses(ctx, node) // if it cannot be asked, it has confirmed nothing
	return refuses
}
