package model

import (
	"math"
	"strings"
	"testing"
)

func TestProblemValidate(t *testing.T) {
	sound := func() *Problem {
		p := NewProblem(Resource{Name: "disk", Weight: 1})
		p.AddMachine(Machine{ID: "A"}, 100)
		p.AddShard(Shard{ID: "a", Group: p.AddGroup(Group{Name: "g"})}, 500) // an overload is no error
		p.AddShard(Shard{ID: "b", Home: Unassigned}, 1)
		return p
	}
	if err := sound().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*Problem){
		"no resource":                func(p *Problem) { *p = Problem{} },
		"start from NewProblem":      func(p *Problem) { p.Zones = nil },
		"must be empty":              func(p *Problem) { p.Indexes[0].MaxPerMachine = 1 },
		"Demand has 2 amounts":       func(p *Problem) { p.AddShard(Shard{}) },
		"its weight is NaN":          func(p *Problem) { p.Resources[0].Weight = math.NaN() },
		"balance-only and transient": func(p *Problem) { p.Resources[0].BalanceOnly, p.Resources[0].Transient = true, true },
		"zone 1":                     func(p *Problem) { p.Machines[0].Zone = 1 },
		"borrowed and drained":       func(p *Problem) { p.Machines[0].Borrowed, p.Machines[0].State = true, Drain },
		"not sorted":                 func(p *Problem) { p.Machines[0].Labels = []string{"b", "a"} },
		"no count lies":              func(p *Problem) { p.Machines[0].Count = CountRange{Least: 2, Most: 1} },
		"reserves 101":               func(p *Problem) { p.Reserved.Values[0] = 101 },
		"fill limit":                 func(p *Problem) { p.FillLimit.Values[0] = -1 },
		"machine -2 does not exist":  func(p *Problem) { p.Shards[0].Home = -2 },
		"group 2":                    func(p *Problem) { p.Shards[0].Group = 2 },
		`demand of "disk" is -1`:     func(p *Problem) { p.Demand.Values[1] = -1 },
		"total demand":               func(p *Problem) { p.Demand.Values[0] = MaxTotal },
		"total capacity":             func(p *Problem) { p.AddMachine(Machine{}, math.MaxInt64) },
		"MaxPerZone is -1":           func(p *Problem) { p.Groups[1].MaxPerZone = -1 },
	} {
		p := sound()
		spoil(p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
