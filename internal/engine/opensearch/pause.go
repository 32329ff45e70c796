package opensearch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	rebalanceKey      = "cluster.routing.rebalance.enable"
	indexRebalanceKey = "index.routing.rebalance.enable"
	concurrencyKey    = AllocationPrefix + "cluster_concurrent_rebalance"
	// PauseKey holds a Pause as JSON, among the cluster's user-defined metadata.
	PauseKey = "cluster.metadata.sra_pause"
)

// pausing returns the settings that stop the balancer. An index can override the first, but not
// the second. Neither holds back an explicit move, a new index or a lost replica.
func pausing() Flat {
	return Flat{rebalanceKey: "none", concurrencyKey: "0"}
}

// Pause records how to undo a pause of the balancer. It is written in the same update as the pause
// itself, so that after a crash any later run, from any machine, finds both or neither.
type Pause struct {
	Owner  string    `json:"owner"`          // the run in charge
	Since  time.Time `json:"since,omitzero"` // when the first of the runs paused the balancer
	Undo   Change    `json:"undo"`
	Lifted []Lifted  `json:"lifted,omitempty"`
}

// Lifted is an item that a run took out of an exclusion, to admit borrowed nodes.
type Lifted struct {
	Key       string   `json:"key"`
	Item      string   `json:"item"`
	Transient bool     `json:"transient,omitempty"`
	Nodes     []string `json:"nodes"` // the ids of those that it covers
}

func (p *Pause) writeTo(change Change) error {
	record, err := json.Marshal(p)
	change.Persistent[PauseKey] = new(string(record))
	return err
}

// Paused returns the record of a pause, or nil.
func (s *Settings) Paused() (*Pause, error) {
	if s.Persistent[PauseKey] == "" {
		return nil, nil
	}
	var pause Pause
	if err := json.Unmarshal([]byte(s.Persistent[PauseKey]), &pause); err != nil {
		return nil, fmt.Errorf("the setting %s is damaged; check %s, then remove the former: %w", PauseKey, rebalanceKey, err)
	}
	return &pause, nil
}

// Resume returns the change that ends a pause. A setting that has been changed since then stays.
func (s *Settings) Resume() (Change, error) {
	change := NewChange()
	pause, err := s.Paused()
	if pause == nil {
		return change, err
	}
	change.Persistent[PauseKey] = nil
	for key, paused := range pausing() {
		if before, changed := pause.Undo.Persistent[key]; changed && s.Persistent[key] == paused {
			change.Persistent[key] = before
		}
		if before, changed := pause.Undo.Transient[key]; changed && s.Transient[key] == paused {
			change.Transient[key] = before
		}
	}
	return change, nil
}

// Pause returns the change that stops the balancer for owner. It takes over an earlier pause.
// It leaves the reserved settings alone; see CheckPause.
func (s *Settings) Pause(owner string, reserved []string) (Change, error) {
	change, err := s.Resume()
	if err != nil {
		return change, err
	}
	usual, undo := s.With(change), NewChange()
	stopped := false
	for key, paused := range pausing() {
		if slices.Contains(reserved, key) {
			stopped = stopped || usual.InForce()[key] == paused
			continue
		}
		stopped = true
		if before, hides := usual.Transient[key]; hides {
			change.Transient[key], undo.Transient[key] = &paused, &before
		}
		change.Persistent[key], undo.Persistent[key] = &paused, nil
		if before, set := usual.Persistent[key]; set {
			undo.Persistent[key] = &before
		}
	}
	if !stopped {
		return change, fmt.Errorf("the balancer cannot be paused: a file of settings, such as a StackConfigPolicy, reserves both %s; take one out of it",
			strings.Join(slices.Sorted(maps.Keys(pausing())), " and "))
	}
	pause := Pause{Owner: owner, Since: time.Now().UTC().Truncate(time.Second), Undo: undo}
	if earlier, _ := s.Paused(); earlier != nil { // Resume has read it
		pause.Lifted, pause.Since = earlier.Lifted, cmp.Or(earlier.Since, pause.Since)
	}
	return change, pause.writeTo(change)
}

// RecordAdmission adds to an admission the record of what it lifts. The cluster must be paused.
func (c *Cluster) RecordAdmission(pause Pause, admission Change) error {
	after := c.Settings.With(admission)
	note := func(key string, before, after []string, transient bool) {
		for _, item := range before {
			if slices.Contains(after, item) {
				continue
			}
			lifted := Lifted{Key: key, Item: item, Transient: transient}
			for _, node := range c.Nodes {
				if node.Matches(strings.TrimPrefix(key, excludePrefix), item) {
					lifted.Nodes = append(lifted.Nodes, node.ID)
				}
			}
			pause.Lifted = append(pause.Lifted, lifted)
		}
	}
	for key := range admission.Persistent {
		note(key, c.Settings.lasting(key), after.lasting(key), false)
	}
	for key := range admission.Transient {
		note(key, c.Settings.Transient.List(key), after.Transient.List(key), true)
	}
	return pause.writeTo(admission)
}

// PutBack adds to change the lifted items whose nodes are all empty. Excluding a node that holds
// copies would make the cluster drain it.
func (s *Settings) PutBack(change Change, lifted []Lifted, holds func(node string) bool) {
	for _, entry := range lifted {
		switch now := s.With(change); {
		case slices.ContainsFunc(entry.Nodes, holds):
		case entry.Transient:
			change.Transient[entry.Key] = new(strings.Join(union(now.InForce().List(entry.Key), []string{entry.Item}), ","))
		default:
			change.Persistent[entry.Key] = new(strings.Join(union(now.lasting(entry.Key), []string{entry.Item}), ","))
		}
	}
}

// BalancerOn reports whether the cluster evens out shard counts by itself when it is not paused.
func (c *Cluster) BalancerOn() (bool, error) {
	change, err := c.Settings.Resume()
	usual := c.Settings.With(change)
	settings := usual.InForce()
	on := settings[rebalanceKey] != "none" || c.selfBalanced() != ""
	return on && settings[concurrencyKey] != "0", err
}

// selfBalanced returns the first index whose own setting turns the balancer on, or "".
func (c *Cluster) selfBalanced() string {
	for _, name := range slices.Sorted(maps.Keys(c.Indexes)) {
		if index := c.Indexes[name]; index != nil && cmp.Or(index.Settings[indexRebalanceKey], "none") != "none" {
			return name
		}
	}
	return ""
}

// CheckPause fails if a pause without the reserved settings would not hold for every index.
func (c *Cluster) CheckPause(reserved []string) error {
	if name := c.selfBalanced(); name != "" && slices.Contains(reserved, concurrencyKey) && c.Settings.InForce()[concurrencyKey] != "0" {
		return fmt.Errorf("the balancer cannot be paused: a file of settings, such as a StackConfigPolicy, reserves %s, and the index %q sets %s; remove one of the two",
			concurrencyKey, name, indexRebalanceKey)
	}
	return nil
}
