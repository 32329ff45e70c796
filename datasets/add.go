package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sra/sra/model"
)

// Addition asks for empty machines with the size, pool, labels and limits of an existing one.
type Addition struct {
	Like  string `json:"like"` // as Problem.SelectMachines takes it, and naming one machine
	Count int    `json:"count"`
	// Zone, if empty, puts each machine in the zone of its pool that has the fewest serving machines.
	Zone string `json:"zone,omitempty"`
	// ID is set in the additions that AddMachines returns, each of which is one machine. Such an
	// addition is passed over once the snapshot has that machine, or has lost the one that it is like.
	ID string `json:"machine_id,omitempty"`
}

// AddMachines returns a copy of p with more machines, named added-1, added-2 and so on, and an
// addition for each. The machines are renumbered. Its error is an *InputError.
func AddMachines(p *model.Problem, additions []Addition) (*model.Problem, []Addition, error) {
	q := *p
	q.Machines, q.Shards = slices.Clone(p.Machines), slices.Clone(p.Shards)
	q.Capacity, q.Reserved, q.FillLimit = p.Capacity.Clone(), p.Reserved.Clone(), p.FillLimit.Clone()
	a := adder{from: p, to: &q, numbers: map[string]model.MachineID{}, zones: map[model.PoolID]map[model.ZoneID]*poolZone{}}
	for m := range model.MachineID(len(p.Machines)) {
		a.count(m)
	}
	for _, addition := range additions {
		if err := a.add(addition); err != nil {
			return nil, nil, InputErrorf("--add: %v", err)
		}
	}
	sortMachines(&q)
	if err := q.Validate(); err != nil {
		return nil, nil, InputErrorf("--add: %v", err)
	}
	return &q, a.added, nil
}

type adder struct {
	from, to *model.Problem
	numbers  map[string]model.MachineID
	zones    map[model.PoolID]map[model.ZoneID]*poolZone
	lastName int // the number in the latest added-N
	added    []Addition
}

// poolZone is a pool's part of a zone.
type poolZone struct {
	serving int
	labels  []string // of one of its machines
}

func (a *adder) count(m model.MachineID) {
	machine := &a.to.Machines[m]
	a.numbers[machine.ID] = m
	if a.zones[machine.Pool] == nil {
		a.zones[machine.Pool] = map[model.ZoneID]*poolZone{}
	}
	zones := a.zones[machine.Pool]
	if zones[machine.Zone] == nil {
		zones[machine.Zone] = &poolZone{labels: machine.Labels}
	}
	if machine.Serving() {
		zones[machine.Zone].serving++
	}
}

func (a *adder) add(addition Addition) error {
	_, arrived := a.numbers[addition.ID]
	like, found := a.numbers[addition.Like]
	switch {
	case addition.ID != "" && (arrived || !found):
		return nil
	case addition.Count < 1 || addition.Count > MaxMachines-len(a.to.Machines):
		return fmt.Errorf("cannot add %d machines; a snapshot may have up to %d", addition.Count, MaxMachines)
	case !found:
		var err error
		like, err = a.from.SelectMachine(addition.Like)
		if err != nil {
			return err
		}
	}
	pattern := a.to.Machines[like]
	zone := model.ZoneID(slices.Index(a.from.Zones, addition.Zone))
	if addition.Zone != "" && zone < 0 {
		return fmt.Errorf("no machine is in the zone %q; %s", addition.Zone, a.from.SelectorHint("zone="))
	}
	for range addition.Count {
		if addition.Zone == "" {
			zone = a.smallestZone(&pattern)
		}
		machine := pattern
		machine.ID, machine.Zone, machine.Labels = cmp.Or(addition.ID, a.freeName()), zone, a.labelsIn(zone, &pattern)
		// It is the cluster's own, on a server of its own, and no one buys a machine to give it away.
		machine.State, machine.Borrowed, machine.Host, machine.Unreturnable = model.Active, false, "", true
		a.count(addLike(a.to, machine, a.to, int(like)))
		a.added = append(a.added, Addition{Like: pattern.ID, Count: 1, Zone: a.from.Zones[zone], ID: machine.ID})
	}
	return nil
}

func (a *adder) freeName() string {
	for {
		a.lastName++
		name := "added-" + strconv.Itoa(a.lastName)
		if _, taken := a.numbers[name]; !taken {
			return name
		}
	}
}

// smallestZone prefers the pattern's own zone among equals, and then the first.
func (a *adder) smallestZone(pattern *model.Machine) model.ZoneID {
	zones, smallest := a.zones[pattern.Pool], pattern.Zone
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		if zones[zone].serving < zones[smallest].serving {
			smallest = zone
		}
	}
	return smallest
}

// labelsIn returns the labels of a machine like the pattern in a zone. Those that name a zone, such as
// zone=a or zone!=a, come from a neighbour there.
func (a *adder) labelsIn(zone model.ZoneID, pattern *model.Machine) []string {
	if zone == pattern.Zone {
		return pattern.Labels
	}
	namesZone := func(label string) bool {
		return slices.ContainsFunc(a.from.Zones, func(name string) bool { return strings.HasSuffix(label, "="+name) })
	}
	labels := slices.DeleteFunc(slices.Clone(pattern.Labels), namesZone)
	if neighbour := a.zones[pattern.Pool][zone]; neighbour != nil {
		for _, label := range neighbour.labels {
			if namesZone(label) {
				labels = append(labels, label)
			}
		}
	}
	return sortedSet(labels)
}

// addMachines applies Source.Add, and leaves there the machines that it added.
func (r *reader) addMachines() {
	if len(r.source.Add) == 0 {
		return
	}
	larger, added, err := AddMachines(r.problem, r.source.Add)
	if err != nil {
		r.faults.addf("", "%v", err)
		return
	}
	grown := make([]bool, len(larger.Pools))
	for _, machine := range larger.Machines {
		if _, listed := r.machines[machine.ID]; !listed {
			grown[machine.Pool] = true
		}
	}
	r.problem, r.source.Add = larger, added
	r.forgetEvenCounts(grown)
}

// machinesToAdd counts the machines that the source asks for.
func (s *Source) machinesToAdd() (count float64) {
	for _, addition := range s.Add {
		count += float64(addition.Count)
	}
	return count
}
