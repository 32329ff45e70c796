package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// Status is a plan compared with its cluster.
type Status struct {
	Cluster     string    `json:"cluster"`
	Health      string    `json:"health"`
	Paused      bool      `json:"balancer_paused"` // by a run that is under way, or that has not finished
	PausedSince time.Time `json:"balancer_paused_since,omitzero"`
	Resuming    bool      `json:"resuming"`   // an earlier run has sent moves and did not finish
	Moves       int       `json:"moves"`      // of the whole plan
	Done        int       `json:"moves_done"` // or no longer needed
	Running     int       `json:"moves_running"`
	Corrective  int       `json:"detours"` // among Left: they fetch planned copies that the cluster has put elsewhere
	Left        []Step    `json:"left"`    // running or still to be sent
	BytesLeft   int64     `json:"bytes_left"`
	Dropped     []Dropped `json:"dropped"`         // not among Left
	Promotions  int       `json:"promotions_left"` // at most: a primary that moves may or may not keep its role
	// SecondsLeft is at the cluster's limit on recoveries, and 0 if that is unknown.
	SecondsLeft float64  `json:"seconds_left,omitempty"`
	Admit       []string `json:"nodes_to_admit"` // borrowed, and excluded so far
	Exclude     []string `json:"nodes_to_exclude"`
	Released    []string `json:"nodes_released"` // can be given back, or have been
	Runnable    bool     `json:"runnable"`
	// Obstacle says why the rest cannot run. It is a *StaleError unless an operator can lift it.
	Obstacle error `json:"-"`
	// Passing is true if a run would wait for the obstacle to pass, as for a node that is restarting.
	Passing bool `json:"-"`

	// Allocates is true if the driver is an Allocator, and so pauses a balancer and excludes nodes.
	Allocates bool `json:"-"`
	Caps      Caps `json:"-"`

	rest     *remainder
	stranded bool // a move of any plan waits for a run to end it
}

// Step is a move for people to read.
type Step struct {
	Wave  int    `json:"wave"`
	Shard string `json:"shard"`
	From  string `json:"from"`
	To    string `json:"to"`
	Bytes int64  `json:"bytes"`
}

// inspect reads the cluster. Another than the plan's is a *datasets.InputError.
func (p *Plan) inspect(ctx context.Context, driver Driver) (*Cluster, error) {
	cluster, err := driver.Inspect(ctx, View{Borrowed: p.borrowed})
	if err != nil {
		return nil, err
	}
	if cluster.ID != p.origin.ClusterID && (cluster.Is == nil || !cluster.Is(p.origin.ClusterID)) {
		return nil, datasets.InputErrorf("the plan is for another cluster: it was made for %q (%s), and the URL leads to %q (%s)",
			p.origin.ClusterName, model.Printable(p.origin.ClusterID), cluster.Name, model.Printable(cluster.ID))
	}
	return cluster, nil
}

// Status checks the privileges that a run needs, and compares the plan with the cluster. It changes nothing.
func (p *Plan) Status(ctx context.Context, driver Driver) (*Status, error) {
	if p.origin.ClusterID == "" {
		return nil, datasets.InputErrorf("the plan's snapshot was made from text that names no cluster and none of its rules; " +
			"import from the cluster itself and solve that --from this result, or take the moves from --print")
	}
	if _, promotes := driver.(Promoter); p.promotes && !promotes {
		return nil, datasets.InputErrorf("the plan has promotions, which this engine cannot make; solve again with --no-promotions")
	}
	if err := driver.Preflight(ctx); err != nil {
		return nil, err
	}
	cluster, err := p.inspect(ctx, driver)
	if err != nil {
		return nil, err
	}
	allocator, allocates := driver.(Allocator)
	s := &Status{
		Cluster: cluster.Name, Health: cluster.Placement.Health.String(), Resuming: p.marker.begun(),
		Paused: cluster.Placement.Paused, PausedSince: cluster.Placement.PausedSince,
		Moves: len(p.moves), Left: []Step{}, Dropped: []Dropped{}, Exclude: []string{}, Released: []string{}, Allocates: allocates, Caps: p.caps,
	}
	rest := p.locate(cluster, p.result.Plan, s.Resuming)
	s.Done, s.Running, s.Corrective = rest.Done+rest.Gone, rest.Running, len(rest.Corrective)
	s.stranded = cluster.Placement.anyNeedsRun(driver)
	s.Passing, s.Obstacle = p.obstacleIn(cluster)
	if s.Obstacle == nil {
		rest, s.Obstacle = p.check(cluster, p.result.Plan, record{}, s.Resuming, false)
		s.Dropped = append(s.Dropped, rest.dropped...)
	}
	if s.Obstacle == nil && len(s.Dropped) > 0 && len(rest.tasks) == 0 && !s.Resuming {
		s.Obstacle = nothingLeft(s.Dropped)
	}
	s.rest, s.BytesLeft, s.Runnable = rest, rest.bytes, s.Obstacle == nil
	for _, t := range rest.tasks {
		s.Left = append(s.Left, Step{t.row.Wave, t.Group, p.name(t.From), p.name(t.To), t.bytes})
	}
	s.Admit, s.Promotions = p.names(p.toAdmit(rest)), len(p.promotionsLeft(driver, cluster.Placement))
	if rest.network != nil && rest.network.Timed {
		s.SecondsLeft = rest.seconds
	}
	p.findReleased(ctx, s, allocator)
	return s, nil
}

// obstacleIn says what keeps any plan from starting, and whether that looks like part of a restart.
func (p *Plan) obstacleIn(cluster *Cluster) (passing bool, obstacle error) {
	now := cluster.Placement
	if outage := p.outageIn(now, cluster); outage != nil {
		return now.Frozen == "", outage
	}
	for move := range now.inFlight() {
		if c, _ := now.arriving(move); move.From == "" && isLost(c) {
			return true, fmt.Errorf("shard %s is recovering", model.Printable(move.Group))
		}
	}
	return false, now.damageSince(now)
}

// toAdmit lists the borrowed nodes that are excluded, and are to receive a copy.
func (p *Plan) toAdmit(rest *remainder) []string {
	return only(p.borrowed, func(node string) bool {
		return rest.cluster.node(node).Excluded && slices.ContainsFunc(rest.tasks, func(t *task) bool { return t.To == node })
	})
}

// Idle is the outcome of a run that was not needed, or could not start.
func (s *Status) Idle() *Outcome {
	return &Outcome{Dropped: s.Dropped, Released: s.Released, Finished: s.Finished(), MovesLeft: len(s.Left), BytesLeft: s.BytesLeft, Paused: s.Paused}
}

// Finished reports whether a run would have nothing to do.
func (s *Status) Finished() bool {
	return len(s.Left)+len(s.Exclude)+s.Promotions == 0 && !s.Paused && !s.Resuming && !s.stranded && s.Obstacle == nil
}

// findReleased sorts the emptied nodes. The allocator is nil for an engine that excludes no node.
func (p *Plan) findReleased(ctx context.Context, s *Status, allocator Allocator) {
	cluster := s.rest.cluster
	for _, node := range p.emptied {
		_, present := cluster.Placement.Members[node]
		awaited := slices.ContainsFunc(s.rest.tasks, func(t *task) bool { return t.To == node })
		switch {
		case !present && (awaited || len(cluster.Placement.exceeding(&Placement{}, isLost)) > 0): // it may only be down, with those copies on its disk
		case present && (awaited || cluster.Placement.Holds(node) || allocator != nil && !shutOut(ctx, allocator, cluster, node)):
			s.Exclude = append(s.Exclude, p.name(node))
		case !cluster.node(node).Votes:
			s.Released = append(s.Released, p.name(node))
		}
	}
}
