package model

import (
	"errors"
	"fmt"
	"slices"
)

// The kinds of loss: all the machines of one such failure domain fail together.
const (
	LoseMachine = "machine"
	LoseHost    = "host"
	LoseZone    = "zone"
)

// FailsOver reports whether a loss can add to a survivor's load in resource r.
func (p *Problem) FailsOver(r int) bool {
	for i := r; i < len(p.PrimaryDemand.Values); i += len(p.Resources) {
		if p.PrimaryDemand.Values[i] > 0 {
			return true
		}
	}
	return p.Resources[r].Failover
}

// TakenOver returns the demand in resource r that each surviving copy of a group takes from its lost
// ones. The engine may promote any of them, so each counts a lost primary's role in full.
func (p *Problem) TakenOver(lost []ShardID, survivors, r int) float64 {
	var all, role int64
	for _, s := range lost {
		all += p.Demand.Row(int(s))[r]
		if p.Shards[s].Primary && p.RoleDemand(s) != nil {
			role = p.RoleDemand(s)[r]
		}
	}
	if !p.Resources[r].Failover {
		return float64(role)
	}
	return float64(role) + float64(all-role)/float64(survivors)
}

func (o *Options) validateSurvive(p *Problem) error {
	switch {
	case o.Survive == "":
		return nil
	case !slices.Contains([]string{LoseMachine, LoseHost, LoseZone}, o.Survive):
		return fmt.Errorf("survive is %q; give %s, %s or %s", o.Survive, LoseMachine, LoseHost, LoseZone)
	case o.Pure:
		return errors.New("pure minimises the imbalance alone, and survive adds to that; give one of them")
	case o.Survive == LoseZone && len(p.Zones) < 2:
		return errors.New("survive is zone, but the snapshot has fewer than two; give the machines a zone column, or survive a machine")
	}
	return nil
}
