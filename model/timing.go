package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// DefaultMaxPerNode is the number of recoveries that OpenSearch and Elasticsearch allow a node.
const DefaultMaxPerNode = 2

// Rate is what a machine can send in a second, and what it can receive. The zero value is unknown.
type Rate struct {
	PerSecond float64 `json:"per_second"`
	Bytes     bool    `json:"bytes,omitempty"` // it is in bytes, and not in the snapshot's own unit
}

// Timing says how fast shards are copied, and how long a plan may take.
type Timing struct {
	Bandwidth     Rate          `json:"bandwidth,omitzero"`       // of the machines that have none of their own
	Copied        string        `json:"copied,omitempty"`         // the resource that is a copy's size, or "" for the default
	MaxPerNode    int           `json:"max_per_node,omitempty"`   // copies in flight on a machine; 0 is DefaultMaxPerNode
	MaxConcurrent int           `json:"max_concurrent,omitempty"` // copies in flight in all; 0 is any number
	Window        time.Duration `json:"window_ns,omitempty"`      // within which the schedule must end; 0 is none

	// TrafficSeconds, unless 0, is how a solver is held to the window: no machine's own traffic may
	// take longer. A schedule also has idle time, so whoever schedules the plan sets this.
	TrafficSeconds float64 `json:"-"`
}

// Timed reports whether any bandwidth is known, so that a plan has a duration.
func (t *Timing) Timed(p *Problem) bool {
	return t.Bandwidth.PerSecond > 0 || slices.ContainsFunc(p.Machines, func(m Machine) bool { return m.Bandwidth.PerSecond > 0 })
}

// copied returns the resource that is a copy's size, and whether it is more than a guess.
func (t *Timing) copied(p *Problem) (r int, sure bool) {
	if r := p.ResourceNamed(cmp.Or(t.Copied, "disk")); r >= 0 {
		return r, true
	}
	transient := func(r Resource) bool { return r.Transient && r.Slice == nil }
	r = slices.IndexFunc(p.Resources, transient)
	return max(r, 0), t.Copied == "" && r >= 0 && !slices.ContainsFunc(p.Resources[r+1:], transient)
}

// Validate reports every setting that is out of range or does not suit p.
func (t *Timing) Validate(p *Problem) error {
	faults := []error{checkNumber("bandwidth", t.Bandwidth.PerSecond)}
	if t.MaxPerNode < 0 {
		faults = append(faults, fmt.Errorf("max-per-node is %d; give 1 or more", t.MaxPerNode))
	}
	if t.MaxConcurrent < 0 {
		faults = append(faults, fmt.Errorf("max-concurrent is %d; give 1 or more", t.MaxConcurrent))
	}
	if t.Window < 0 {
		faults = append(faults, fmt.Errorf("window is %v; give a positive duration", t.Window))
	}
	timed := t.Timed(p)
	if t.Window > 0 && !timed {
		faults = append(faults, errors.New("a window needs the speed of copying; give --bandwidth, such as 100mb/s, or the machines a bandwidth column"))
	}
	inBytes := t.Bandwidth.Bytes || slices.ContainsFunc(p.Machines, func(m Machine) bool { return m.Bandwidth.Bytes })
	switch r, sure := t.copied(p); {
	case !sure && t.Copied != "":
		faults = append(faults, checkByResource(p, "copied", map[string]float64{t.Copied: 0})...)
	case !sure && timed:
		faults = append(faults, errors.New("no resource is named disk or is the only transient one; name the size of a copy with --copied"))
	case inBytes && p.Resources[r].BytesPerUnit() == 0:
		faults = append(faults, fmt.Errorf("the bandwidth is in bytes, but the snapshot does not say what size one unit of %s is; "+
			"give a bare number of its units a second, or give it a unit in the resources table", p.ResourceName(r)))
	}
	return errors.Join(faults...)
}
